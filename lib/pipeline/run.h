/* The hot loop: a planned block goes through the front end, the back end and the predictors.
 *
 * It is inline, so that a caller with many blocks keeps the dispatch and retirement clocks in
 * registers. They go back to the core around each rare case. */
#pragma once

#include "pipeline/run_rare.h"

typedef struct {
    Core *core;
    Time dispatched, retired;
} Pipeline;

static ALWAYS_INLINE Pipeline pipeline_open(Core *core)
{
    return (Pipeline){core, core->dispatched, core->retired};
}

static ALWAYS_INLINE void pipeline_close(const Pipeline *pipeline)
{
    pipeline->core->dispatched = pipeline->dispatched;
    pipeline->core->retired = pipeline->retired;
}

/* The time since the last call, of a closed pipeline. Whatever has no other cause is a dependence.
 */
static ALWAYS_INLINE void pipeline_settle(Core *core, Time by_cause[CAUSE_COUNT])
{
    Time explained = by_cause[CAUSE_USEFUL_WORK] = useful_work_of(core->progress);
    core->progress -= explained;
#pragma GCC unroll 3
    for (Cause cause = CAUSE_FRONT_END; cause < CAUSE_COUNT; cause++) {
        explained += by_cause[cause] = core->waited[cause];
        core->waited[cause] = 0;
    }
    by_cause[CAUSE_DEPENDENCES] = core->retired - core->settled - explained;
    core->settled = core->retired;
}

#define RARELY(statement)                                                                          \
    do {                                                                                           \
        pipeline_close(pipeline);                                                                  \
        statement;                                                                                 \
        *pipeline = (Pipeline){core, core->dispatched, core->retired};                             \
    } while (0)

static ALWAYS_INLINE Time *window_cell(Core *core, uint64_t progress)
{
    return &core->window[(progress >> WINDOW_SHIFT) / WINDOW_CELL];
}

/* A group is dispatched when the one a window earlier has retired. */
static ALWAYS_INLINE void start_group(Pipeline *pipeline, uint64_t progress, Time duration)
{
    Core *core = pipeline->core;
    if (unlikely(scheduler_may_be_full(&core->scheduler)))
        pipeline->dispatched = scheduler_room(&core->scheduler, pipeline->dispatched);
    uint64_t before = core->progress;
    *window_cell(core, before + core->window_size) = pipeline->retired;
    core->progress = progress += before;
    pipeline->dispatched = later(pipeline->dispatched, *window_cell(core, progress)) + duration;
    pipeline->retired += duration;
}

static ALWAYS_INLINE Time source_time(const Pipeline *pipeline, const Step *step, unsigned source)
{
    return pipeline->core->ready[step->sources[source]];
}

static ALWAYS_INLINE Time issue_time(const Pipeline *pipeline, const Step *step)
{
    return later(later(source_time(pipeline, step, 1), pipeline->dispatched),
                 source_time(pipeline, step, 0));
}

/* Most stores have retired by the time that they are read, so that is tested first. */
static ALWAYS_INLINE bool is_in_flight(const RecentStore *store, uint64_t address, Time now)
{
    return unlikely(store->retired > now) && store->address == (uint32_t)address;
}

static ALWAYS_INLINE Time forwarded(Core *core, Step *load, uint64_t address, Time issued,
                                    Time loaded)
{
    const RecentStore *store = recent_store(&core->stores, address);
    if (!is_in_flight(store, address, issued))
        return loaded;
    if (load->forward && later(store->addressed, store->ready) > issued)
        store_queue_overtaken(&core->stores, store, load, site_of(core->run.plan, load));
    if (load->size <= store->size && load->forward != FORWARD_IF_PREDICTED)
        return later(loaded, store->ready + load->forward);
    if (load->size <= store->size && store->ready + core->stores.description.forward <= loaded)
        return loaded;
    return store_queue_forward(&core->stores, store, load, site_of(core->run.plan, load), loaded);
}

static ALWAYS_INLINE Time second_word_forwarded(Core *core, const uint64_t *addresses,
                                                const Step *load, Time issued, Time loaded)
{
    uint64_t address = addresses[load->access] + PAIR_SIZE / 2;
    const RecentStore *store = recent_store(&core->stores, address);
    if (!is_in_flight(store, address, issued) || store->is_second_word)
        return loaded;
    return store_queue_forward(&core->stores, store, load, 0, loaded);
}

/* When the load has its data. It is ready at `issued`, and goes at `released`. */
static ALWAYS_INLINE Time load(Pipeline *pipeline, const uint64_t *addresses, Step *step,
                               Time issued, Time released)
{
    Core *core = pipeline->core;
    uint64_t address = addresses[step->access];
    Time time = released + step->load_latency;
    const TimedLine *line = memory_quick_hit(&core->memory, address, pipeline->dispatched);
    if (likely(line)) {
        time = later(time, line->arrival);
    } else {
        RARELY(time = run_load_slowly(core, step, time));
        address = addresses[step->access];
    }
    return forwarded(core, step, address, issued, time);
}

static ALWAYS_INLINE void store(Pipeline *pipeline, const uint64_t *addresses, const Step *step)
{
    Core *core = pipeline->core;
    uint64_t address = addresses[step->access];
    RecentStore recent = {
        .address = (uint32_t)address,
        .addressed = issue_time(pipeline, step),
        .ready = later(source_time(pipeline, step, 2), pipeline->dispatched),
        .retired = pipeline->retired,
        .number = (uint16_t)++core->stores.count,
        .size = step->size,
    };
    *recent_store(&core->stores, address) = recent;
    core->stores.addressed = later(core->stores.addressed, recent.addressed);
    if (unlikely(step->size == PAIR_SIZE)) {
        recent.address += PAIR_SIZE / 2;
        recent.size = PAIR_SIZE / 2;
        recent.is_second_word = true;
        *recent_store(&core->stores, recent.address) = recent;
    }
    if (unlikely(!memory_quick_hit(&core->memory, address, pipeline->dispatched)))
        RARELY(run_store_slowly(core, step));
    if (unlikely(core->stores.count >= core->stores.next_full))
        RARELY(run_await_store_queue(core, step));
}

/* A step that is late at the head of the window is charged for the wait. One that is done within
 * RETIRE_DEPTH is never late, and leaves the scheduler too soon to matter. */
static ALWAYS_INLINE void complete(Pipeline *pipeline, const Step *step, Time start)
{
    Time done = start + step->latency;
    pipeline->core->ready[step->target] = done;
    if (likely(done <= pipeline->dispatched + RETIRE_DEPTH))
        return;
    scheduler_hold(&pipeline->core->scheduler, step->share, start);
    Time retired = later(done, pipeline->retired);
    pipeline->core->run.waits[step->charge] += retired - pipeline->retired;
    pipeline->retired = retired;
}

static ALWAYS_INLINE void run_step(Pipeline *pipeline, const uint64_t *addresses, Step *step)
{
    Core *core = pipeline->core;
    uint8_t kind = step->kind;
    if (kind & STEP_PLAIN_LOAD) {
        Time issued = later(source_time(pipeline, step, 0), pipeline->dispatched);
        complete(pipeline, step, load(pipeline, addresses, step, issued, issued));
    } else if (kind == STEP_COMPUTE) {
        complete(pipeline, step, issue_time(pipeline, step));
    } else if (kind & STEP_COPY) {
        core->ready[step->target] = source_time(pipeline, step, 0);
    } else if (kind & STEP_STORE) {
        store(pipeline, addresses, step);
    } else if (kind & STEP_STACK) {
        Time *word = pushed_word(&core->stores, addresses[step->access]);
        if (kind == STEP_PUSH)
            *word = source_time(pipeline, step, 2);
        else
            core->ready[step->target] = *word + step->forward;
    } else if (likely(kind & STEP_LOAD)) {
        Time issued = issue_time(pipeline, step), released = issued;
        if (unlikely(kind & STEP_WARY))
            released = later(
                issued, store_queue_release(&core->stores, step, site_of(core->run.plan, step)));
        Time loaded = load(pipeline, addresses, step, issued, released);
        if (unlikely(step->size == PAIR_SIZE))
            loaded = second_word_forwarded(core, addresses, step, issued, loaded);
        complete(pipeline, step, later(loaded, source_time(pipeline, step, 2)));
    } else if (kind & STEP_GROUP) {
        start_group(pipeline, (uint64_t)step->group.window_use << WINDOW_SHIFT,
                    step->group.dispatch_time);
    } else if (likely(kind & STEP_COMPUTE_THREE)) {
        complete(pipeline, step, later(issue_time(pipeline, step), source_time(pipeline, step, 2)));
    } else {
        RARELY(run_special_step(core, step));
    }
}

static ALWAYS_INLINE bool pipeline_is_cold(const Pipeline *pipeline, const BlockPlan *plan)
{
    return !recency_is_young(&pipeline->core->op_cache, plan->record.in_op_cache);
}

/* All of the block but its ending. */
static ALWAYS_INLINE void pipeline_run_body(Pipeline *pipeline, Run run)
{
    Core *core = pipeline->core;
    BlockPlan *plan = run.plan;
    core->run = run;
    if (likely(!pipeline_is_cold(pipeline, plan)))
        core->fetch_work += plan->fetch_work;
    else
        RARELY(run_fetch_slowly(core));
    start_group(pipeline, plan->progress, plan->dispatch_time);
    const Step *end = steps_end(plan);
    for (Step *step = plan->steps; step != end; step++)
        run_step(pipeline, run.addresses, step);
}

/* Fetch goes on at the target, once it has read what came before, and the predictor has walked
 * there a line a cycle. */
static ALWAYS_INLINE void fetch_target(Pipeline *pipeline, Run run)
{
    Core *core = pipeline->core;
    FetchWork work = core->fetch_work + run.plan->branch.taken_work;
    core->fetch_work = 0;
    uint32_t reading = (uint32_t)work / FETCH_CYCLE * 2;
    uint32_t predicting =
        GREATER((uint16_t)(work >> FETCH_WALK_SHIFT), work >> FETCH_BRANCHES_SHIFT);
    Time fetched = core->fetched + (Time)GREATER(reading, predicting) * (CYCLE / 2);
    core->fetched = later(fetched, pipeline->dispatched - core->queue_time);
    pipeline->dispatched = later(pipeline->dispatched + run.plan->taken_gap, fetched);
    Time retired = later(pipeline->dispatched + RETIRE_DEPTH, pipeline->retired);
    Time wait = retired - pipeline->retired;
    pipeline->retired = retired;
    core->waited[CAUSE_FRONT_END] += wait;
    run.waits[wait_offset(1, CAUSE_FRONT_END, 0)] += wait; /* the last one's, of any count */
}

/* These return false if the branch goes wrong. */

static ALWAYS_INLINE bool take(Pipeline *pipeline, Run run, uint64_t target, bool is_right,
                               bool is_direct)
{
    Core *core = pipeline->core;
    BranchRecord *record = &run.plan->record.branch;
    record_taken(&core->branches, &run.plan->branch, target);
    if (unlikely(!recency_is_young(&core->branches.first_targets, record->in_first)) &&
        !run_find_target(core, record, is_direct))
        return false;
    if (unlikely(!is_right))
        return false;
    fetch_target(pipeline, run);
    return true;
}

static ALWAYS_INLINE bool fall_through(Core *core, BlockPlan *plan)
{
    return plan->record.branch.habit == NEVER_TAKEN || run_fall_through(core, plan);
}

static ALWAYS_INLINE bool take_conditional(Pipeline *pipeline, Run run, uint64_t target)
{
    if (run.plan->record.branch.habit == ALWAYS_TAKEN)
        return take(pipeline, run, target, true, false);
    return take(pipeline, run, target, run_take_conditional(pipeline->core, run.plan), false);
}

static ALWAYS_INLINE bool take_other(Pipeline *pipeline, Run run, uint64_t target)
{
    Core *core = pipeline->core;
    BlockPlan *plan = run.plan;
    if (plan->ending == BRANCH_CALL || plan->ending == BRANCH_INDIRECT_CALL)
        push_return(&core->branches, plan->end);
    if (plan->ending == BRANCH_RETURN ? pop_return(&core->branches, target)
                                      : plan->ending == BRANCH_CALL || plan->ending == BRANCH_JUMP)
        return take(pipeline, run, target, true, true);
    if (plan->ending == ENDING_REPEATED_STRING)
        RARELY(run_string(core, target == plan->end));
    else if (plan->ending != BRANCH_NONE)
        return take(pipeline, run, target, run_take_indirect(core, plan, target), false);
    return true;
}

/* Of the block whose body ran last. Returns whether it ends in a mispredicted branch. */
static ALWAYS_INLINE bool pipeline_run_ending(Pipeline *pipeline, uint64_t target)
{
    Core *core = pipeline->core;
    Run run = core->run;
    bool is_right;
    if (unlikely(run.plan->ending != BRANCH_CONDITIONAL))
        is_right = take_other(pipeline, run, target);
    else if (target == run.plan->end)
        is_right = fall_through(core, run.plan);
    else
        is_right = take_conditional(pipeline, run, target);
    if (unlikely(!is_right))
        RARELY(run_redirect(core));
    core->previous = run.plan;
    return !is_right;
}

/* Micro-ops are counted only for those who ask. */
static ALWAYS_INLINE void pipeline_count_micro_ops(const Pipeline *pipeline, const BlockPlan *plan)
{
    pipeline->core->memory.counters.micro_ops += plan->micro_ops;
}
