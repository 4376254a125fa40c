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

static ALWAYS_INLINE void run_extras(Loop *loop, const QuickStop *quick, const uint64_t *record,
                                     unsigned mode)
{
    Engine *engine = loop->engine;
    if (unlikely(quick->flags & QUICK_HAS_LOCKS))
        loop->clock[engine->events.slot[EVENT_GE]] += stop_of(loop, *record)->locks;
    if ((mode & WITH_CACHES) && (engine->events.groups & GROUP_CACHE_USE))
        accesses_replay(engine, stop_of(loop, *record), tally_of(loop, *record), record);
}

static ALWAYS_INLINE void claim(const Loop *loop, const uint64_t *record)
{
    counts_claim(&loop->engine->code, stop_of(loop, *record), thread_context(loop->thread));
}

static ALWAYS_INLINE void add_sums(Loop *loop, const QuickSums *sums)
{
    loop->sums += *(const Words *)sums;
    loop->blocks++;
}

/* Without the model, does what is the same for records with and without a transfer. */
static ALWAYS_INLINE void run_record(Loop *loop, QuickStop *quick, const uint64_t *record,
                                     unsigned mode)
{
    size_t way = loop->key % 2;
    if (unlikely(quick->keys[way] != loop->key))
        claim(loop, record);
    quick->counts[way] += loop->collecting;
    add_sums(loop, &quick->sums);
    if (mode & WITH_EXTRAS)
        run_extras(loop, quick, record, mode);
}
