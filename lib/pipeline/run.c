#include "pipeline/run.h"

bool pipeline_run(Core *core, BlockPlan *plan, const uint64_t *addresses, uint64_t next_address,
                  uint64_t *waits, uint64_t *by_cause)
{
    core_resume(core);
    Pipeline pipeline = pipeline_open(core);
    Run run = {.plan = plan, .addresses = addresses};
    run.waits = waits;
    pipeline_run_body(&pipeline, run);
    bool mispredicted = pipeline_run_ending(&pipeline, next_address);
    pipeline_count_micro_ops(&pipeline, plan);
    pipeline_close(&pipeline);
    Time spent[CAUSE_COUNT];
    pipeline_settle(core, spent);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        by_cause[cause] += spent[cause];
    return mispredicted;
}
