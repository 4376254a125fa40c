#include "pipeline/plan_scheduler.h"

#include "pipeline/ports.h"
#include "pipeline/scheduler.h"

static uint32_t part_of(uint32_t micro_ops, uint32_t entries)
{
    return entries ? (micro_ops * SCHEDULER_SIZE + entries / 2) / entries : 0;
}

static bool operates(const Renamed *renamed)
{
    for (unsigned use = 0; use < renamed->cost->use_count; use++)
        if (renamed->cost->uses[use].stage == STAGE_OPERATE)
            return true;
    return false;
}

static uint32_t own_share(const BackEndDescription *back_end, const Renamed *renamed)
{
    const Instruction *instruction = &renamed->instruction;
    if (renamed->is_eliminated)
        return 0;
    uint32_t operations = operates(renamed) ? renamed->slots : 0;
    if (instruction->traits & TRAIT_VECTOR)
        return part_of(operations + !!instruction->store_size, back_end->vector_scheduler);
    return part_of(operations, back_end->scheduler) +
           part_of(instruction->load_size || instruction->store_size, back_end->access_scheduler);
}

/* Where each port has its own queue, the block may fill one of those first. */
static uint32_t share_of_fullest_queue(const BackEndDescription *back_end, const Renamed *renamed,
                                       const Renamed *end)
{
    PortLoad load;
    load.count = 0;
    for (; renamed < end; renamed++) {
        if (renamed->is_eliminated || renamed->is_fused ||
            renamed->instruction.traits & TRAIT_VECTOR)
            continue;
        for (unsigned use = 0; use < renamed->cost->use_count; use++)
            if (renamed->cost->uses[use].stage == STAGE_OPERATE) {
                port_load_add(&load, renamed->cost->uses[use].ports, CYCLE, 0);
                break;
            }
    }
    PortBound fullest = {0};
    port_bounds(&load, 0, &fullest, 1);
    return part_of(fullest.time, back_end->port_scheduler * CYCLE);
}

void plan_scheduler(const BackEndDescription *back_end, const Renamed *renamed, unsigned count,
                    uint16_t *shares)
{
    uint32_t total = 0;
    for (unsigned index = 0; index < count; index++)
        total += shares[index] = (uint16_t)own_share(back_end, &renamed[index]);
    uint32_t needed = share_of_fullest_queue(back_end, renamed, renamed + count);
    for (unsigned index = 0; index < count && total && needed > total; index++)
        shares[index] = (uint16_t)(shares[index] * needed / total);
}

static bool is_timed(const Step *step)
{
    return step->kind == STEP_COMPUTE || step->kind == STEP_COMPUTE_THREE ||
           step->kind == STEP_LOAD;
}

static bool feeds(const Step *step, const Renamed *reader)
{
    return step->target == reader->instruction.base || step->target == reader->instruction.index ||
           lists_register(&reader->inputs, step->target);
}

void assign_share(const Renamed *renamed, uint32_t share, Step *first, Step *own, Step *end)
{
    Step *holder = own < end && is_timed(own) ? own : NULL;
    while (!holder && own-- > first)
        if (is_timed(own) && feeds(own, renamed))
            holder = own;
    if (holder)
        holder->share = (uint8_t)LESSER(holder->share + share, UINT8_MAX);
}
