#include "pipeline/core.h"

#include "base/alloc.h"

enum { FIRST_RECORDS = 1 << 14 };

const char *pipeline_version(void)
{
    return "2";
}

Chip *chip_new(const Cpu *cpu)
{
    Chip *chip = mem_alloc(sizeof *chip);
    chip->cpu = cpu;
    shared_memory_init(&chip->memory, cpu);
    return chip;
}

void chip_free(Chip *chip)
{
    arena_release(&chip->plans);
    list_release(&chip->holding);
    shared_memory_release(&chip->memory);
    mem_free(chip);
}

void chip_empty(Chip *chip)
{
    last_level_empty(&chip->memory.l3);
}

/* In micro-ops. A core without an op cache uses the same stamps to skip most look-ups in its
 * instruction cache: what it ran within the last half cacheful is taken to hit. */
static uint32_t op_cache_capacity(const Cpu *cpu)
{
    const FrontEndDescription *front_end = &cpu->front_end;
    return front_end->op_cache_entries ? front_end->op_cache_entries * front_end->entry_ops
                                       : (uint32_t)(cpu->l1i.size / sizeof(uint32_t) / 2);
}

Core *core_new(Chip *chip)
{
    const Cpu *cpu = chip->cpu;
    Core *core = mem_alloc(sizeof *core);
    core->chip = chip;
    core->cpu = cpu;
    core->redirected = core->fetched = core->dispatched = EPOCH;
    core->settled = core->retired = EPOCH + RETIRE_DEPTH;
    core->queue_time = cpu->front_end.queue_ops * CYCLE / cpu->back_end.dispatch_width;
    core->window_size = (uint64_t)cpu->back_end.window << WINDOW_SHIFT;
    core->op_cache = recency_new(op_cache_capacity(cpu));
    core->scheduler.tick = tick_of(EPOCH);
    core->stores.description = cpu->load_store;
    core->stores.next_full = UINT64_MAX;
    branches_init(&core->branches, &cpu->branches);
    memory_init(&core->memory, cpu, &chip->memory);
    return core;
}

void core_free(Core *core)
{
    if (core->chip->running == core)
        core->chip->running = NULL;
    mem_free(core->records);
    branches_release(&core->branches);
    memory_release(&core->memory);
    mem_free(core);
}

void core_empty(Core *core)
{
    recency_empty(&core->op_cache);
    memory_empty(&core->memory);
}

/* Only the records in use are copied, so that a thread which runs little code touches few pages. */
static void add_records(Core *core)
{
    uint32_t count = GREATER(2 * core->chip->plan_count, FIRST_RECORDS);
    BlockRecord *records = mem_alloc(count * sizeof *records);
    for (uint32_t number = 0; number < core->record_count; number++)
        if (core->records[number].in_op_cache)
            records[number] = core->records[number];
    mem_free(core->records);
    core->records = records;
    core->record_count = count;
}

void core_resume(Core *core)
{
    Chip *chip = core->chip;
    Core *paused = chip->running;
    if (paused == core)
        return;
    if (paused && paused->record_count < chip->plan_count)
        add_records(paused);
    for (size_t index = 0; index < chip->holding.count; index++) {
        BlockPlan *plan = chip->holding.items[index];
        if (paused)
            paused->records[plan->number] = plan->record;
        plan->record = (BlockRecord){0};
        plan->holds_record = false;
    }
    chip->holding.count = 0;
    chip->running = core;
}

void core_fetch_record(Core *core, BlockPlan *plan)
{
    plan->holds_record = true;
    list_append(&core->chip->holding, plan);
    if (plan->number < core->record_count)
        plan->record = core->records[plan->number];
}

CoreCounters core_counters(const Core *core)
{
    return core->memory.counters;
}
