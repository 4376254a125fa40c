/* What the replay does for timelines and branch logs. Both need the pipeline model. */
#pragma once

#include "graph/frames.h"

/* Moves what the thread has cost since the last call into its timeline's open interval. */
void recording_charge(Thread *thread);
void recording_close_interval(Thread *thread);

/* Collection may have been switched, and `next` is about to run. */
void recording_resume(Thread *thread, const Block *next);

static ALWAYS_INLINE bool recording_interval_is_full(const Thread *thread)
{
    return thread->timeline && thread->timeline->remaining <= 0;
}

/* For a block that was collected. */
static ALWAYS_INLINE void recording_count_block(const Graph *graph, Thread *thread,
                                                const Stop *stop, const ModelStop *model,
                                                bool mispredicted)
{
    if (graph->options.collect_branches)
        branch_log_follow(&thread->ledger->branches, &thread->branch_run, stop, mispredicted);
    if (thread->timeline)
        timeline_count_block(thread->timeline, model);
}

/* The instructions ran in the thread's current context. Its key spares a chase of pointers. */
static ALWAYS_INLINE void recording_count_function(Thread *thread, uint32_t key,
                                                   uint64_t instructions)
{
    Timeline *timeline = thread->timeline;
    if (!timeline || !thread->collecting || !instructions)
        return;
    if (unlikely(key >= timeline->context_capacity || !timeline->by_context[key]))
        timeline_add_context(timeline, thread_context(thread));
    timeline->by_context[key] += instructions;
}

static ALWAYS_INLINE void recording_count_transfer(Thread *thread, Transfer transfer)
{
    if (thread->timeline && thread->collecting) {
        thread->timeline->open.signals[SIGNAL_CALLS] += transfer == TRANSFER_CALL;
        thread->timeline->open.signals[SIGNAL_RETURNS] += transfer == TRANSFER_RETURN;
    }
}
