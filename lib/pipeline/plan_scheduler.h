/* How much of the schedulers each instruction of a block holds while it waits. */
#pragma once

#include "pipeline/rename.h"

/* In parts of SCHEDULER_SIZE. */
void plan_scheduler(const BackEndDescription *back_end, const Renamed *renamed, unsigned count,
                    uint16_t *shares);

/* Gives an instruction's share to the step at whose start it is free: the first of its own steps,
 * from `own` to `end`, or else the last earlier one that it waits for. */
void assign_share(const Renamed *renamed, uint32_t share, Step *first, Step *own, Step *end);
