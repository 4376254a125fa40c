/* What the core's renamer makes of a block, and which of its results can matter. */
#pragma once

#include "cpu/cost.h"
#include "pipeline/plan.h"

typedef struct {
    Instruction instruction;
    const BlockInstruction *source;
    const Cost *cost;
    RegisterList inputs;  /* of the operation, with carry among the flags */
    RegisterList outputs; /* likewise, without those that nothing can read */
    uint32_t latency;     /* of the operation */
    uint8_t index;        /* in the block */
    uint8_t slots;        /* dispatch slots */
    bool is_eliminated;   /* needs no port */
    bool is_fused;        /* shares the slot and the port of the branch that follows */
} Renamed;

/* Fills `renamed`, and the operands and latency of the branch that ends the block, if one does. */
void rename_block(const Cpu *cpu, const BlockInstruction *instructions, unsigned count,
                  Renamed *renamed, PlannedBranch *branch);

/* Whether an indirect branch takes its target from memory, into REGISTER_TEMPORARY. */
static inline bool loads_its_target(const Renamed *branch)
{
    return branch->instruction.load_size && branch->instruction.branch != BRANCH_RETURN &&
           branch->source->access_count;
}

static inline bool is_vector_register(Register name)
{
    return name >= REGISTER_VECTOR && name < REGISTER_FLAGS;
}

bool lists_register(const RegisterList *list, Register wanted);

/* Adds the register, unless it is there already or is REGISTER_NONE. */
void list_register(RegisterList *list, Register name);
