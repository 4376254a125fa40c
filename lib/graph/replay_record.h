/* What the replay counts and simulates for one record. For replay.c alone. */
#pragma once

#include "graph/counts.h"
#include "graph/replay_state.h"

/* The conditional branches before the stop's last branch. Returns the new history. */
static NEVER_INLINE unsigned predict_earlier(Engine *engine, const Stop *stop, Tally *tally,
                                             unsigned history)
{
    const Block *block = stop->block;
    Thread *thread = engine->running;
    for (unsigned i = 0; block->miss_counters + i < stop->branch_counter; i++) {
        const Stop *passed = &block->stops[i];
        if (!passed->is_conditional)
            continue;
        PredictorStep step =
            predictor_step(stop_branch_site(&engine->code, passed), passed->is_inverted);
        unsigned missed =
            predict_conditional(&engine->predictor, &history, &step) & thread->collecting;
        tally->counters[block->miss_counters + i] += missed;
        thread->clock[engine->events.slot[EVENT_BCM]] += missed;
    }
    return history;
}

static ALWAYS_INLINE void run_conditional_branches(Loop *loop, QuickStop *quick,
                                                   const uint64_t *record)
{
    if (unlikely(quick->flags & QUICK_EARLIER_BRANCHES))
        loop->history = predict_earlier(loop->engine, stop_of(loop, *record),
                                        tally_of(loop, *record), loop->history);
    unsigned missed =
        predict_conditional(&loop->engine->predictor, &loop->history, &quick->branch) &
        loop->collecting;
    quick->mispredictions[loop->key % 2] += missed;
    loop->mispredictions += missed;
}

/* For a record that ends at `next`. Returns the mispredictions to count. */
static ALWAYS_INLINE unsigned run_indirect_branch(Loop *loop, const QuickStop *quick,
                                                  const uint64_t *next, unsigned mode)
{
    unsigned missed = predict_indirect(&loop->engine->predictor, &quick->branch, next[-2]);
    add_pair(loop, branch_slots(mode), (Pair){1, missed});
    return missed & loop->collecting;
}

/* For a record that ends at `next`, with a transfer. */
static ALWAYS_INLINE void run_transfer_branches(Loop *loop, QuickStop *quick,
                                                const uint64_t *record, const uint64_t *next,
                                                unsigned mode)
{
    if (unlikely(quick->flags & QUICK_HAS_CONDITIONAL))
        run_conditional_branches(loop, quick, record);
    if (quick->flags & QUICK_IS_INDIRECT)
        quick->mispredictions[loop->key % 2] += run_indirect_branch(loop, quick, next, mode);
}

static ALWAYS_INLINE unsigned record_words(const Loop *loop, const uint64_t *record, unsigned mode)
{
    if ((mode & MAY_HOLD_ADDRESSES) && unlikely(!header_words(*record)))
        return stop_record_words(stop_of(loop, *record));
    return header_words(*record);
}

/* Code that misses the modelled op cache is likely to miss the host's caches too. Past the trace's
 * end lie stale words, so only what cannot fault is read. */
static ALWAYS_INLINE void prepare_next_records(const Loop *loop, const uint64_t *record)
{
    record += header_words(*record);
    if (record >= loop->trace_end)
        return;
    const ModelStop *next = model_of(loop, quick_of(loop, *record));
    __builtin_prefetch(&next->plan->record);
    __builtin_prefetch(next->plan->steps);
    __builtin_prefetch(next->waits[loop->waits_way]);
    const QuickStop *later = quick_of(loop, (uint32_t)record[header_words(*record)]);
    __builtin_prefetch(later);
    __builtin_prefetch(model_of(loop, later));
}

/* Returns whether the block ended in a mispredicted branch. */
static ALWAYS_INLINE bool run_model(Loop *loop, Pipeline *pipeline, const QuickStop *quick,
                                    const uint64_t *record, unsigned mode)
{
    const ModelStop *model = model_of(loop, quick);
    Run run = {model->plan, record + 1, model->waits[loop->waits_way]};
    if (unlikely(pipeline_is_cold(pipeline, run.plan)))
        prepare_next_records(loop, record);
    pipeline_run_body(pipeline, run);
    if (mode & WITH_RECORDING)
        pipeline_count_micro_ops(pipeline, run.plan);
    uint64_t target = model->target;
    if (run.plan->ending != BRANCH_CONDITIONAL && !target)
        target = record[record_words(loop, record, mode) - 2];
    return pipeline_run_ending(pipeline, run, target);
}

static ALWAYS_INLINE void run_extras(Loop *loop, const QuickStop *quick, const uint64_t *record,
                                     unsigned mode)
{
    Engine *engine = loop->engine;
    if (unlikely(quick->flags & QUICK_HAS_LOCKS))
        loop->clock[engine->events.slot[EVENT_GE]] += stop_of(loop, *record)->locks;
    if ((mode & WITH_CACHES) && (engine->events.groups & GROUP_CACHE_USE))
        accesses_replay(engine, stop_of(loop, *record), tally_of(loop, *record), record);
}

/* Does what is the same for records with and without a transfer. */
static ALWAYS_INLINE void run_record(Loop *loop, Pipeline *pipeline, QuickStop *quick,
                                     const uint64_t *record, unsigned mode)
{
    size_t way = mode & WITH_MODEL ? loop->way : loop->key % 2;
    if (unlikely(quick->keys[way] != loop->key))
        counts_claim(&loop->engine->code, stop_of(loop, *record), thread_context(loop->thread));
    quick->counts[way] += loop->collecting;
    if ((mode & WITH_RECORDING) && unlikely(recording_interval_is_full(loop->thread))) {
        pipeline_close(pipeline);
        flush(loop, mode);
        recording_close_interval(loop->thread);
    }
    loop->sums += *(const Words *)&quick->sums;
    loop->blocks++;
    bool mispredicted = (mode & WITH_MODEL) && run_model(loop, pipeline, quick, record, mode);
    if ((mode & WITH_RECORDING) && loop->collecting)
        recording_count_block(&loop->engine->graph, loop->thread, stop_of(loop, *record), quick,
                              mispredicted);
    if (mode & WITH_EXTRAS)
        run_extras(loop, quick, record, mode);
}
