#include "pipeline/scheduler.h"

Time scheduler_room(Scheduler *scheduler, Time now)
{
    uint64_t present = tick_of(now), tick = scheduler->tick;
    uint32_t held = scheduler->held;
    for (;; tick++) {
        held -= scheduler->freed[tick % TICKS];
        scheduler->freed[tick % TICKS] = 0;
        if (!held || (tick >= present && held <= SCHEDULER_SIZE))
            break;
    }
    scheduler->held = held;
    scheduler->tick = GREATER(tick, present);
    return later(now, tick << TICK_SHIFT);
}
