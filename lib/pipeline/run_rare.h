/* What the hot loop in run.h calls out for: its rare cases, and the predictors. */
#pragma once

#include "pipeline/core.h"

static ALWAYS_INLINE uint32_t site_of(const BlockPlan *plan, const Step *step)
{
    return (uint32_t)plan->end - plan->size + step->charge;
}

/* These work on the core's own clocks and its `run`. */

/* The block is not young in the op cache. */
void run_fetch_slowly(Core *core);
/* Each asks a predictor, and returns whether that was right. */
bool run_fall_through(Core *core, BlockPlan *plan);
bool run_take_conditional(Core *core, BlockPlan *plan);
bool run_take_indirect(Core *core, BlockPlan *plan, uint64_t target);
/* The taken branch is not young in the first target buffer. Returns false if that makes it go
 * wrong. */
bool run_find_target(Core *core, BranchRecord *record, bool is_direct);
/* An access that memory_quick_hit did not find. A load's returns when its data is there. */
Time run_load_slowly(Core *core, const Step *step, Time unhindered);
void run_store_slowly(Core *core, const Step *step);
void run_special_step(Core *core, const Step *step);
/* The store queue may be full. */
void run_await_store_queue(Core *core, const Step *step);
/* The block's branch went wrong. */
void run_redirect(Core *core);
/* One element of a rep string instruction, or its end. */
void run_string(Core *core, bool finishes);
