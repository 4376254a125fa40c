/* The out-of-order model behind Cy. A block is planned once and run many times. */
#pragma once

#include "cpu/cpu.h"

/* Why cycles were spent. The causes sum to Cy. */
typedef enum {
    CAUSE_USEFUL_WORK,
    CAUSE_DEPENDENCES, /* and ports */
    CAUSE_FRONT_END,
    CAUSE_MISPREDICTION,
    CAUSE_MEMORY,
    CAUSE_COUNT
} Cause;

/* What the cores share: the CPU's description and its last-level cache. */
typedef struct Chip Chip;
/* One thread's pipeline, predictors, TLBs and private caches. */
typedef struct Core Core;
typedef struct BlockPlan BlockPlan;

enum { NO_ADDRESS = -1, MAX_BLOCK_INSTRUCTIONS = 100 };

typedef struct {
    uint64_t address;
    const uint8_t *bytes; /* read during planning only */
    uint32_t length;
    /* The instruction's data addresses are `access_count` entries of a run's `addresses` from
     * `first_access` on, in program order. A read and a write of one place are one entry. A load
     * whose result is dead has none. A masked-off lane holds NO_ADDRESS. */
    uint32_t first_access;
    uint32_t access_count;
    /* If `operand_bits` is not 0, entry `operand` holds a prefetch's address, or the magnitude of a
     * quotient of that width. */
    uint32_t operand;
    uint32_t operand_bits;
} BlockInstruction;

/* Changes whenever the model gives other figures. Holds no spaces. */
const char *pipeline_version(void);

Chip *chip_new(const Cpu *cpu);
void chip_free(Chip *chip);
/* Empties the shared cache. */
void chip_empty(Chip *chip);

Core *core_new(Chip *chip);
void core_free(Core *core);
/* Empties the core's caches and TLBs. */
void core_empty(Core *core);

/* Running totals. The misses are those of the first level. */
typedef struct {
    uint64_t icache_misses, itlb_misses, mispredictions, dcache_misses, dtlb_misses, micro_ops;
} CoreCounters;

CoreCounters core_counters(const Core *core);

/* From 1 to MAX_BLOCK_INSTRUCTIONS instructions, consecutive in memory. The plan lasts as long
 * as the chip. */
BlockPlan *pipeline_plan(Chip *chip, const BlockInstruction *instructions, unsigned count);

/* For the first `count` instructions alone, as when the next faults. They have only fixed costs. */
BlockPlan *pipeline_plan_part(Chip *chip, const BlockPlan *whole, unsigned count);

/* What each execution of an instruction costs at least, in hundredths of a cycle. */
typedef struct {
    uint16_t useful;
    uint16_t contention; /* for ports; part of CAUSE_DEPENDENCES */
} FixedCost;

FixedCost pipeline_fixed_cost(const BlockPlan *plan, unsigned index);

/* A block has a counter for each instruction and each cause but useful work, for its waits beyond
 * its fixed cost. Runs are given the address of the first instruction's CAUSE_DEPENDENCES.
 * The rarer causes lie below it, so that the counters in common use are close together. */
enum { COUNTERS_PER_INSTRUCTION = CAUSE_COUNT - 1 };

static inline int wait_offset(unsigned instruction_count, Cause cause, unsigned index)
{
    return (int)index - (int)((cause - CAUSE_DEPENDENCES) * instruction_count);
}

static inline unsigned waits_start(unsigned instruction_count)
{
    return (COUNTERS_PER_INSTRUCTION - 1) * instruction_count;
}

/* Runs the block, after which control went to `next_address`. A rep string instruction ends its
 * block, and runs once for each element with its own address next, then once more to finish.
 *
 * Adds hundredths of a cycle to `waits`, and the same and the fixed costs to `by_cause`. Returns
 * whether the last instruction was a mispredicted branch. run.h has the same in parts, for a caller
 * with many blocks. */
bool pipeline_run(Core *core, BlockPlan *plan, const uint64_t *addresses, uint64_t next_address,
                  uint64_t *waits, uint64_t *by_cause);
