/* How long a block takes to dispatch when nothing holds it up. */
#pragma once

#include "pipeline/rename.h"

/* Returns how much longer it takes if it ends in a taken branch. */
uint16_t plan_dispatch(const BackEndDescription *back_end, const Renamed *renamed, unsigned count,
                       FixedCost *costs);
