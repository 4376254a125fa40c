#include "pipeline/plan_dispatch.h"

#include "base/compiler.h"

/* In hundredths of a micro-op. An access that shares an operation's slot counts half. A micro-op
 * that has only one port counts once more, since others are sent there too. */
static uint32_t issue_work(const BackEndDescription *back_end, const Renamed *renamed)
{
    const Cost *cost = renamed->cost;
    if (renamed->is_eliminated || renamed->is_fused)
        return 0;
    if (renamed->instruction.traits & TRAIT_STACK && !renamed->instruction.branch &&
        back_end->stack_width)
        return back_end->issue_width * CYCLE / back_end->stack_width;
    if (renamed->instruction.traits & TRAIT_VECTOR) /* it has schedulers of its own */
        return renamed->instruction.load_size || renamed->instruction.store_size ? CYCLE : 0;
    uint32_t operations = 0;
    for (const PortUse *use = cost->uses; use < cost->uses + cost->use_count; use++) {
        bool has_one_port = !(use->ports & (use->ports - 1));
        if (use->stage == STAGE_OPERATE)
            operations +=
                has_one_port ? 2 * CYCLE : LESSER(use->busy, GREATER(renamed->slots, 1) * CYCLE);
    }
    uint32_t accesses = !!renamed->instruction.load_size + !!renamed->instruction.store_size;
    return operations ? operations + accesses * CYCLE / 2 : CYCLE;
}

static uint32_t divided(uint32_t work, uint32_t width)
{
    return (work + width / 2) / width;
}

static bool has_vector_work(const Renamed *renamed, unsigned count)
{
    for (unsigned index = 0; index < count; index++)
        if (renamed[index].instruction.traits & TRAIT_VECTOR)
            return true;
    return false;
}

/* Running sums are rounded, so that three thirds of a cycle make a whole. */
uint16_t plan_dispatch(const BackEndDescription *back_end, const Renamed *renamed, unsigned count,
                       FixedCost *costs)
{
    uint32_t slots = 0, useful = 0, work = 0;
    for (unsigned index = 0; index < count; index++) {
        slots += renamed[index].slots;
        uint32_t total = divided(slots * CYCLE, back_end->dispatch_width);
        costs[index] = (FixedCost){.useful = (uint16_t)(total - useful)};
        useful = total;
        work += issue_work(back_end, &renamed[index]);
    }
    if (!back_end->issue_width || !work)
        return 0;
    uint32_t issuing = GREATER(divided(work, back_end->issue_width), useful);
    for (uint32_t index = 0, so_far = 0, shared = 0; index < count && issuing > useful; index++) {
        so_far += issue_work(back_end, &renamed[index]);
        uint32_t total = (issuing - useful) * so_far / work;
        costs[index].contention = (uint16_t)(total - shared);
        shared = total;
    }
    if (has_vector_work(renamed, count)) /* which fills the gap */
        return 0;
    uint32_t if_taken = divided(work + back_end->taken_slots * CYCLE, back_end->issue_width);
    return (uint16_t)(GREATER(if_taken, issuing) - issuing);
}
