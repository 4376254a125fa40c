/* The schedulers: micro-ops that wait for their operands hold entries, and dispatch stops when none
 * is left. All of a core's schedulers count as one, of which each step takes its share. */
#pragma once

#include "base/compiler.h"
#include "pipeline/plan.h"

enum {
    SCHEDULER_SIZE = 1024,
    TICK_SHIFT = 9, /* entries are freed in ticks of 5.12 cycles */
    TICKS = 512,    /* a longer wait wraps round, and so ends early */
};

typedef struct {
    uint32_t held; /* with what has been freed since `tick` */
    uint64_t tick;
    uint32_t freed[TICKS];
} Scheduler;

static ALWAYS_INLINE uint64_t tick_of(Time time)
{
    return (time + (1 << TICK_SHIFT) / 2) >> TICK_SHIFT;
}

static ALWAYS_INLINE void scheduler_hold(Scheduler *scheduler, uint32_t share, Time until)
{
    scheduler->held += share;
    scheduler->freed[tick_of(until) % TICKS] += share;
}

static ALWAYS_INLINE bool scheduler_may_be_full(const Scheduler *scheduler)
{
    return scheduler->held > SCHEDULER_SIZE;
}

/* The first time from `now` on at which there is room. */
Time scheduler_room(Scheduler *scheduler, Time now);
