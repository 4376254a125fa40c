/* Shortens a block's steps without changing when its results are ready. */
#pragma once

#include "pipeline/plan.h"

/* Returns the new end. */
Step *merge_steps(Step *first, Step *end, const BlockPlan *plan);
