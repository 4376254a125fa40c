/* A thread's costs in intervals of equally many instructions, with the code that ran in each.
 *
 * Instructions and cycles are read at the same point, the end of a block, and both count only
 * while collection is on. Size is bounded: when the intervals run out, neighbours are joined and
 * the length doubles. */
#pragma once

#include "graph/code.h"
#include "profile/recording_format.h"

typedef struct Context Context;

enum { TIMELINE_MAX_INTERVALS = 1024, INTERVAL_FUNCTIONS = 8 };

typedef struct {
    const Function *function; /* NULL in an unused entry */
    uint64_t instructions;
} FunctionRun;

typedef struct {
    Costs costs;
    uint64_t signals[SIGNAL_COUNT];
    FunctionRun functions[INTERVAL_FUNCTIONS]; /* those that ran most, the greatest first */
    uint16_t code[CODE_BUCKETS];               /* parts of WHOLE_SHARE */
} Interval;

typedef struct {
    int64_t remaining;           /* instructions until the open interval ends */
    uint64_t code[CODE_BUCKETS]; /* the open interval's instructions */
    Interval open;               /* its costs and signals */
    uint64_t *by_context;        /* its instructions, by context key */
    size_t context_capacity;
    List contexts_run;

    const EventSet *events;
    unsigned thread_number; /* 0 if it is shared */
    unsigned users;         /* live threads */
    uint64_t first_length, length;
    List intervals;
} Timeline;

/* The timeline in `timelines` for a new thread. Past a limit, threads share one. */
Timeline *timelines_join(List *timelines, const EventSet *events, unsigned thread_number,
                         uint64_t length);
/* The thread has ended, and all its costs are in the open interval. */
void timelines_leave(Timeline *timeline);
/* Empties them all, and drops those of ended threads. */
void timelines_clear(List *timelines);

/* Ends the open interval, unless it is empty. */
void timeline_close_interval(Timeline *timeline);

/* Readies the open interval's count for a context. */
void timeline_add_context(Timeline *timeline, const Context *context);

static ALWAYS_INLINE void timeline_count_block(Timeline *timeline, const ModelStop *model)
{
    uint64_t instructions = model->sums.instructions;
    timeline->code[(model->address >> 2) % CODE_BUCKETS] += instructions;
    timeline->remaining -= (int64_t)instructions;
}
