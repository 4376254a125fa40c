/* The program's code as the profiler knows it: blocks, and the functions that they belong to.
 * Everything here is worked out at translation time and outlives the translation. */
#pragma once

#include "base/names.h"
#include "base/pair.h"
#include "cpu/price.h"
#include "graph/record.h"
#include "pipeline/pipeline.h"
#include "profile/events.h"
#include "sim/callgrind_predictor.h"
#include "sim/hierarchy.h"

typedef struct Arc Arc;
typedef struct Block Block;
typedef struct Tally Tally;

/* One mapping of an executable or library. */
typedef struct {
    Name *path;
    uint64_t bias; /* run-time address less ELF address */
    bool is_known;
} Object;

enum {
    TRIGGER_DUMP_BEFORE = 1,
    TRIGGER_ZERO_BEFORE = 2,
    TRIGGER_DUMP_AFTER = 4,
    TRIGGER_TOGGLE = 8
};

typedef struct {
    uint32_t index;     /* dense */
    uint32_t max_level; /* recursion levels told apart; 0 skips the function */
    uint32_t callers;   /* callers told apart */
    uint8_t triggers;
    bool pops_on_jump; /* the lazy-binding resolver, which its tail call replaces */
    uint16_t toggle_count;
    const uint16_t *toggles; /* the numbers of the toggle patterns that it matches */
    Name *name, *file, *object;
} Function;

typedef struct {
    uint32_t ct, cl;
    uint32_t file; /* a Name's index */
    uint32_t line;
    uint16_t offset;        /* from the block's address */
    uint16_t fetch_counter; /* 0 if its fetch cannot miss */
    uint8_t length;
    uint8_t same_line; /* with a fetch counter: how many after it have none */
    uint8_t match;     /* Match */
    uint8_t locks;     /* Ge events */
} CodeInstruction;

/* A data access. Its counters are the Outcomes from L1_MISS on. With line use, the four use
 * events follow two such counters. A guarded access counts the times that it was masked off in the
 * counter before them. */
typedef struct {
    uint16_t size;
    uint16_t counter;
    uint8_t kind; /* AccessKind */
    uint8_t instruction;
    bool guarded;
} Access;

enum { USE_COUNTERS_START = 2 };

/* A point at which a block can be left. Its count is the tally's counter `index`. */
typedef struct {
    Block *block;
    uint64_t target; /* 0 if it is computed */
    uint32_t number; /* in Code.stops */
    uint16_t accesses;
    uint16_t addresses;      /* in its record: those of its accesses and operands, or none */
    uint16_t last_byte;      /* offset from the block's address */
    uint16_t branch_counter; /* for mispredictions of the last branch passed or taken */
    uint8_t instructions;
    uint8_t index;
    uint8_t transfer;     /* Transfer */
    uint8_t taken_branch; /* a BranchKind, with CodeOptions.marks_branches */
    uint8_t locks;
    bool has_target : 1;         /* in its record */
    bool sets_stack_pointer : 1; /* to a value not derived from itself */
    bool is_conditional : 1;     /* counts as Bc */
    bool is_inverted : 1;        /* leaving here is the branch's not-taken side */
    bool is_indirect : 1;        /* counts as Bi */
    bool is_system_call : 1;
    bool repeats : 1; /* one more element of a rep string instruction */
    Block *jumps_to;  /* a direct jump's target, if jumps are collected */
} Stop;

/* Of all that ran up to a stop. One vector addition adds them all. */
typedef struct {
    uint32_t ct, cl;
    uint16_t instructions, conditionals, reads, writes;
} QuickSums;

enum {
    QUICK_HAS_CONDITIONAL = 1,
    QUICK_EARLIER_BRANCHES = 2, /* than the one in `branch` */
    QUICK_IS_INDIRECT = 4,
    QUICK_SETS_STACK_POINTER = 8,
    QUICK_IS_ENTRY = 16,
    QUICK_HAS_LOCKS = 32,
};

/* All that the replay usually needs of a stop, in one line of the host's cache.
 *
 * It holds the counts for two contexts: the last to run it at the first level of recursion, and the
 * last at any deeper one. See counts.h. */
typedef struct {
    _Alignas(64) QuickSums sums;
    uint32_t keys[2]; /* Context.key, or 0 */
    uint32_t counts[2];
    uint32_t mispredictions[2];
    uint32_t address; /* the low half of the block's */
    uint16_t region;
    uint8_t flags;
    Arc *arc; /* the last that left here; never NULL */
    PredictorStep branch;
} QuickStop;

_Static_assert(sizeof(QuickStop) == 64, "one cache line");

/* The tallies whose counts a QuickStop holds. */
typedef struct {
    Tally *by_way[2];
} Claims;

/* With the pipeline model, this stands in for one way of a QuickStop, which only transfers and the
 * other simulators then read. */
typedef struct {
    _Alignas(QuickStop) QuickSums sums;
    uint32_t key, count;
    BlockPlan *plan;
    uint64_t target;    /* 0 if it is computed */
    uint64_t *waits[2]; /* by whether collection is on: in no tally, or in the claim's */
    uint32_t address;   /* the low half of the block's */
} ModelStop;

_Static_assert(sizeof(ModelStop) == sizeof(QuickStop), "one offset finds both");

struct Block {
    uint64_t address;
    CodeInstruction *instructions;
    Access *accesses;
    BlockPlan *plan;
    const Object *object;
    Function *function; /* NULL until somebody asks */
    Tally *first_tally;
    uint32_t number;     /* in Code.blocks */
    uint32_t per_repeat; /* Ct and Cl of a repeating stop's last instruction */
    uint16_t region;     /* differs between objects, and between kinds of section */
    uint16_t counter_count;
    uint16_t miss_counters; /* one for each stop: its mispredictions */
    uint16_t system_call_counters;
    uint16_t waits; /* the counter that wait_offset starts from */
    uint16_t access_count;
    uint16_t length; /* bytes */
    uint8_t instruction_count;
    uint8_t operand_count;
    uint8_t stop_count;
    bool is_entry; /* a symbol starts here */
    bool is_plt;
    Stop stops[]; /* numbered consecutively */
};

typedef struct {
    const EventSet *events;
    const Cpu *cpu;            /* with GROUP_COSTS */
    Chip *chip;                /* with GROUP_MODEL */
    uint64_t *unused_waits;    /* likewise */
    unsigned fetch_line_shift; /* with GROUP_CACHE */
    unsigned alignment_shift;  /* of instructions */
    bool marks_branches;
} CodeOptions;

/* Zeroed, with its options set, is empty. */
typedef struct {
    CodeOptions options;
    List blocks, stops;
    QuickStop *quick_stops;    /* by stop number; they move when a block with exits is added */
    Claims *claims;            /* likewise */
    ModelStop *model_stops[2]; /* likewise, with GROUP_MODEL; by way, the second once claimed */
    size_t quick_capacity;
    unsigned largest_sum; /* of the 16-bit ones in any QuickSums */
    void *quick_memory;
    List counting; /* the stops whose QuickStop has a key */
    Map by_identity;
    Map cut_stops; /* by fault mark */
    Arena memory;
} Code;

enum { MAX_BLOCK_EXITS = 255, MAX_BLOCK_ACCESSES = 4096 };

typedef struct {
    uint64_t target;
    uint16_t accesses;
    uint8_t instructions;
    Transfer transfer;
    bool is_conditional;
    bool is_system_call;
    bool sets_stack_pointer;
} DraftExit;

/* A value for the pipeline model: see BlockInstruction. In a record, these follow the addresses. */
typedef struct {
    uint8_t instruction, bits;
} DraftOperand;

/* A block as the instrumenter finds it. Of an instruction it sets offset, length and locks. */
typedef struct {
    uint64_t address;
    const uint8_t *bytes;
    const Object *object;
    uint64_t origin; /* tells apart what else may differ when the same bytes come back */
    uint16_t region;
    bool is_entry, is_plt;
    unsigned instruction_count, access_count, operand_count, exit_count;
    CodeInstruction instructions[MAX_BLOCK_INSTRUCTIONS];
    Access accesses[MAX_BLOCK_ACCESSES];
    DraftOperand operands[MAX_BLOCK_INSTRUCTIONS];
    DraftExit exits[MAX_BLOCK_EXITS];
} BlockDraft;

/* The block of an equal draft, or NULL. Only address, bytes, origin and the counts are compared. */
Block *code_find(const Code *code, const BlockDraft *draft);

/* NULL if there would be more than MAX_STOPS. */
Block *code_add(Code *code, const BlockDraft *draft);

/* The stop for a block that faulted at this mark. NULL if it is no mark, or past MAX_STOPS. */
const Stop *code_cut_stop(Code *code, uint64_t mark);

void code_release(Code *code);

static inline bool records_hold_addresses(const EventSet *events)
{
    return events->groups & (GROUP_MODEL | GROUP_CACHE_USE);
}

/* The block that a fault mark names. NULL if the word is no mark. */
static inline const Block *code_marked_block(const Code *code, uint64_t word)
{
    bool is_mark = is_fault_mark(word) && mark_block(word) < code->blocks.count;
    return is_mark ? code->blocks.items[mark_block(word)] : NULL;
}

static inline Stop *code_stop(const Code *code, uint64_t header)
{
    return code->stops.items[header_stop(header)];
}

/* The stop's tally for the context with this key, if that was the last to run it. */
static inline Tally *code_claim(const Code *code, uint32_t stop, uint32_t key)
{
    return code->claims[stop].by_way[key % 2];
}

static inline uint64_t block_instruction_address(const Block *block, unsigned index)
{
    return block->address + block->instructions[index].offset;
}

/* The address after the stop's last instruction. */
static inline uint64_t stop_end(const Stop *stop)
{
    return stop->block->address + stop->last_byte + 1;
}

static inline unsigned stop_record_words(const Stop *stop)
{
    return 1U + stop->addresses + stop->has_target + (stop->transfer >= TRANSFER_INDIRECT_JUMP);
}

static inline uint64_t stop_header(const Stop *stop)
{
    return record_header(stop->number, stop_record_words(stop), stop->transfer);
}

/* The site that the predictors know the stop's own exit by. */
static inline uint16_t stop_branch_site(const Code *code, const Stop *stop)
{
    return (uint16_t)(block_instruction_address(stop->block, stop->instructions - 1U) >>
                      code->options.alignment_shift);
}
