#include "pipeline/run_rare.h"

/* Holds retirement back until `time`, and charges the wait to an instruction of the running block.
 */
static ALWAYS_INLINE void wait_until(Core *core, Time time, unsigned instruction, Cause cause)
{
    const Run *run = &core->run;
    Time wait = later(time, core->retired) - core->retired;
    run->waits[wait_offset(run->plan->instruction_count, cause, instruction)] += wait;
    core->waited[cause] += wait;
    core->retired += wait;
}

static unsigned last_instruction(const Core *core)
{
    return core->run.plan->instruction_count - 1U;
}

static ALWAYS_INLINE void delay_dispatch(Core *core, Time time, unsigned instruction, Cause cause)
{
    core->dispatched = later(core->dispatched, time);
    wait_until(core, time + RETIRE_DEPTH, instruction, cause);
}

/* When the block's lines are in the instruction cache. The predictor runs ahead and asks for them
 * early, unless it has only just been set right. */
static Time code_arrival(Core *core, const BlockPlan *plan, Time wanted)
{
    Time requested = later(core->redirected, wanted - core->cpu->front_end.run_ahead), arrival = 0;
    uint64_t line = (plan->end - plan->size) >> LINE_SHIFT;
    do
        arrival = later(arrival, memory_fetch_code(&core->memory, line, requested));
    while (++line << LINE_SHIFT < plan->end);
    return arrival;
}

void run_fetch_slowly(Core *core)
{
    BlockPlan *plan = core->run.plan;
    const FrontEndDescription *front_end = &core->cpu->front_end;
    if (unlikely(!plan->holds_record))
        core_fetch_record(core, plan);
    /* A taken branch ends its entry, which leaves half of that unused on average. */
    bool has_been_taken = plan->record.branch.in_first;
    uint32_t size = plan->op_cache_use + has_been_taken * front_end->entry_ops / 2;
    if (!recency_touch(&core->op_cache, &plan->record.in_op_cache, size) &&
        front_end->op_cache_entries) {
        core->fetch_work += plan->fetch_work;
        return;
    }
    uint32_t reading = (uint32_t)core->fetch_work;
    if (!reading) /* a taken branch may land in the midst of a window */
        reading = plan->window_offset;
    core->fetched += (Time)(reading / FETCH_CYCLE) * CYCLE;
    core->fetched = later(core->fetched, core->dispatched - core->queue_time);
    core->fetched =
        later(core->fetched, code_arrival(core, plan, core->fetched) + front_end->decode_depth);
    reading = reading % FETCH_CYCLE + plan->decode_time;
    core->fetch_work = fetch_work(reading, 0, 0);
    Time decoded = core->fetched + (Time)reading * CYCLE / FETCH_CYCLE;
    delay_dispatch(core, later(core->fetched, decoded - useful_work_of(plan->progress)), 0,
                   CAUSE_FRONT_END);
}

static Time address_time(const Core *core, const Step *step)
{
    return later(later(core->ready[step->sources[0]], core->ready[step->sources[1]]),
                 core->dispatched);
}

/* A page fault is taken when the instruction is the oldest, and nothing overlaps it. */
static ALWAYS_INLINE Time access_or_fault(Core *core, const MemoryAccess *access,
                                          unsigned instruction)
{
    Time arrival = memory_access(&core->memory, access);
    if (unlikely(core->memory.has_faulted)) {
        core->memory.has_faulted = false;
        if (core->cpu->translation.page_fault)
            delay_dispatch(core, core->retired + core->cpu->translation.page_fault, instruction,
                           CAUSE_MEMORY);
    }
    return arrival;
}

static ALWAYS_INLINE Time access_memory(Core *core, const Step *step, bool stores, Time issued)
{
    MemoryAccess access = {
        .address = core->run.addresses[step->access],
        .site = site_of(core->run.plan, step),
        .stores = stores,
        .dispatched = core->dispatched,
        .issued = issued,
    };
    return access_or_fault(core, &access, step->charge);
}

Time run_load_slowly(Core *core, const Step *step, Time unhindered)
{
    Time arrival = access_memory(core, step, false, unhindered - step->load_latency);
    if (arrival <= unhindered)
        return unhindered;
    wait_until(core, arrival, step->charge, CAUSE_MEMORY);
    return arrival;
}

void run_store_slowly(Core *core, const Step *step)
{
    Time arrival = access_memory(core, step, true, address_time(core, step));
    if (arrival > core->retired && !core->memory.always_hits)
        store_queue_add_miss(&core->stores, arrival);
}

void run_await_store_queue(Core *core, const Step *step)
{
    delay_dispatch(core, store_queue_room(&core->stores), step->charge, CAUSE_MEMORY);
}

static void keep_order(Core *core, const Step *step)
{
    const LoadStoreDescription *unit = &core->stores.description;
    Time start = later(later(core->dispatched, core->ready[step->sources[2]]), core->ordered);
    if (step->special == SPECIAL_ATOMIC) {
        Time owned = access_memory(core, step, true, address_time(core, step)) - unit->latency;
        if (owned > start)
            wait_until(core, owned, step->charge, CAUSE_MEMORY);
        start = later(start, owned);
    }
    bool drains = step->special == SPECIAL_SERIALIZE || unit->atomics_drain;
    if (drains)
        start = later(start, later(core->retired - RETIRE_DEPTH, core->stores.last_arrival));
    core->ready[step->target] = core->ordered = start + step->latency;
    if (drains)
        delay_dispatch(core, core->ordered, step->charge, CAUSE_DEPENDENCES);
    else
        wait_until(core, core->ordered, step->charge, CAUSE_DEPENDENCES);
}

static void finish_quotient(Core *core, const Step *step)
{
    uint32_t further_bits = 63 - (uint32_t)__builtin_clzll(core->run.addresses[step->access] | 1);
    Time done = core->ready[step->sources[0]] +
                (Time)(further_bits / core->cpu->back_end.quotient_bits) * CYCLE;
    core->ready[step->target] = done;
    wait_until(core, done, step->charge, CAUSE_DEPENDENCES);
}

void run_special_step(Core *core, const Step *step)
{
    if (step->special == SPECIAL_PREFETCH)
        access_memory(core, step, false, address_time(core, step));
    else if (step->special == SPECIAL_QUOTIENT)
        finish_quotient(core, step);
    else
        keep_order(core, step);
}

static ALWAYS_INLINE bool decide(Core *core, BlockPlan *plan, bool taken)
{
    Verdict verdict =
        predict_direction(&core->branches, &plan->record.branch, &plan->branch, taken);
    if (verdict == PREDICTED_LATE)
        core->fetched += core->branches.description.history_bubble;
    return verdict != MISPREDICTED;
}

bool run_fall_through(Core *core, BlockPlan *plan)
{
    return decide(core, plan, false);
}

bool run_take_conditional(Core *core, BlockPlan *plan)
{
    return decide(core, plan, true);
}

bool run_take_indirect(Core *core, BlockPlan *plan, uint64_t target)
{
    const BranchDescription *description = &core->branches.description;
    Verdict verdict = predict_target(&core->branches, &plan->record.branch, &plan->branch, target);
    /* The look-up overlaps the extra time that a call takes. */
    if (verdict == PREDICTED_LATE)
        core->fetched +=
            GREATER(description->taken + description->indirect_bubble, plan->branch.taken_time) -
            plan->branch.taken_time;
    return verdict != MISPREDICTED;
}

bool run_find_target(Core *core, BranchRecord *record, bool is_direct)
{
    Branches *branches = &core->branches;
    bool was_dropped = recency_touch(&branches->all_targets, &record->in_last, 1);
    if (!recency_touch(&branches->first_targets, &record->in_first, 1))
        return true;
    if (!was_dropped) {
        core->fetched += branches->description.second_bubble;
        return true;
    }
    core->redirected = core->fetched += branches->description.decode_bubble;
    return is_direct;
}

void run_redirect(Core *core)
{
    const PlannedBranch *branch = &core->run.plan->branch;
    BranchOperands operands = branch->operands;
    if (branch->shares_operands && core->previous && core->previous->ending == BRANCH_CONDITIONAL)
        operands = core->previous->branch.operands;
    Time issued =
        later(later(core->ready[operands.first], core->ready[operands.second]), core->dispatched);
    core->redirected = core->fetched =
        issued + branch->latency + core->branches.description.penalty;
    core->fetch_work = 0;
    core->memory.counters.mispredictions++;
    delay_dispatch(core, core->fetched, last_instruction(core), CAUSE_MISPREDICTION);
}

void run_string(Core *core, bool finishes)
{
    const Register count_register = REGISTER_GENERAL + 1; /* rcx */
    const PlannedString *string = &core->run.plan->string;
    unsigned instruction = last_instruction(core);
    bool starts = !core->is_repeating;
    core->is_repeating = !finishes;
    if (starts)
        delay_dispatch(core,
                       later(core->dispatched, core->ready[count_register]) + string->start_up,
                       instruction, CAUSE_DEPENDENCES);
    if (finishes)
        return;
    delay_dispatch(core, core->dispatched + string->per_element, instruction, CAUSE_DEPENDENCES);
    for (unsigned index = 0; index < string->access_count; index++) {
        uint64_t address = core->run.addresses[string->first_access + index];
        if (!starts && address % (1 << LINE_SHIFT) >= string->element_size)
            continue;
        MemoryAccess access = {
            .address = address,
            .site = (uint32_t)core->run.plan->end + index,
            .stores = string->stores && index + 1 == string->access_count,
            .dispatched = core->dispatched,
            .issued = core->dispatched,
        };
        wait_until(core, access_or_fault(core, &access, instruction), instruction, CAUSE_MEMORY);
    }
}
