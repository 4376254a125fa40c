/* The replay's inner loop with the pipeline model. For replay.c alone. */
#pragma once

#include "graph/replay_record.h"

/* A record's plan is looked up while the record before it runs, since all of the model's work hangs
 * on it. The word at the trace's end names stop 0 for that. */
static ALWAYS_INLINE void look_ahead(Loop *loop, const uint64_t *record)
{
    loop->next_plan = model_at(loop->first_way, *record)->plan;
}

/* Code that misses the modelled op cache is likely to miss the host's caches too. This asks for
 * what the next record will touch, and for the stops of the two after it. */
static ALWAYS_INLINE void prepare_cold_code(const Loop *loop, const uint64_t *next)
{
    enum { HOST_LINE = 64, PLAN_LINES = 4, LATER_STOPS = 2 };
#pragma GCC unroll 4
    for (size_t line = 0; line < PLAN_LINES; line++)
        __builtin_prefetch((const char *)loop->next_plan + line * HOST_LINE);
    const uint64_t *waits = model_at(loop->running_way, *next)->waits[true];
    if (waits) {
        __builtin_prefetch(waits);
        __builtin_prefetch(waits - (HOST_LINE / sizeof *waits - 1)); /* the front end's */
    }
    __builtin_prefetch(quick_of(loop, *next));
#pragma GCC unroll 2
    for (unsigned later = 0; later < LATER_STOPS; later++) {
        next += header_words(*next);
        __builtin_prefetch(model_at(loop->first_way, *next));
    }
}

static ALWAYS_INLINE Run count_run(Loop *loop, Pipeline *pipeline, ModelStop *stop,
                                   const uint64_t *record, unsigned mode)
{
    if (unlikely(stop->key != loop->key))
        claim(loop, record);
    uint32_t collecting = loop->collecting;
    stop->count += collecting;
    if ((mode & WITH_RECORDING) && unlikely(recording_interval_is_full(loop->thread))) {
        pipeline_close(pipeline);
        flush(loop, mode);
        recording_close_interval(loop->thread);
    }
    add_sums(loop, &stop->sums);
    return (Run){loop->next_plan, record + 1, stop->waits[collecting]};
}

/* run_to_transfer, with the model. */
static ALWAYS_INLINE Reached model_to_transfer(Loop *loop, const uint64_t *record,
                                               const uint64_t *end, unsigned mode)
{
    loop->running_way = loop->engine->code.model_stops[loop->key % 2];
    Pipeline pipeline = pipeline_open(loop->core);
    for (;;) {
        const uint64_t *next = record + record_words(loop, record, mode);
        ModelStop *stop = model_at(loop->running_way, *record);
        Run run = count_run(loop, &pipeline, stop, record, mode);
        look_ahead(loop, next);
        if (unlikely(pipeline_is_cold(&pipeline, run.plan)))
            prepare_cold_code(loop, next);
        pipeline_run_body(&pipeline, run);
        uint64_t target = stop->target;
        if (run.plan->ending != BRANCH_CONDITIONAL && !target)
            target = next[-2];
        bool mispredicted = pipeline_run_ending(&pipeline, target);

        QuickStop *quick = quick_of(loop, *record);
        if (mode & WITH_RECORDING)
            pipeline_count_micro_ops(&pipeline, run.plan);
        if ((mode & WITH_RECORDING) && loop->collecting)
            recording_count_block(&loop->engine->graph, loop->thread, stop_of(loop, *record), stop,
                                  mispredicted);
        if (mode & WITH_EXTRAS)
            run_extras(loop, quick, record, mode);
        bool transfers = header_transfer(*record) != TRANSFER_NONE;
        if ((mode & WITH_BRANCHES) && transfers)
            run_transfer_branches(loop, quick, record, next, mode);
        else if (mode & WITH_BRANCHES)
            run_conditional_branches(loop, quick, record);
        if (transfers || unlikely(next >= end)) {
            pipeline_close(&pipeline);
            return (Reached){record, next};
        }
        record = next;
    }
}
