#include "graph/engine.h"

#include "base/alloc.h"
#include "graph/frames.h"
#include "graph/recording.h"
#include "graph/switches.h"

static void charge_line_use(void *listener, Loader loader, bool last_level, unsigned access_cost,
                            unsigned lost_bytes)
{
    Engine *engine = listener;
    Tally *tally = loader.owner;
    if (!tally || !engine->running->collecting)
        return;
    unsigned first = last_level ? 2 : 0;
    uint64_t *clock = &engine->running->clock[engine->events.slot[EVENT_ACCOST1]];
    tally_keep_listed(tally);
    tally->counters[loader.index + first] += access_cost;
    tally->counters[loader.index + first + 1] += lost_bytes;
    clock[first] += access_cost;
    clock[first + 1] += lost_bytes;
}

Engine *engine_new(const EngineOptions *options)
{
    Engine *engine = mem_alloc(sizeof *engine);
    engine->events = events_of_groups(options->groups);
    if (options->groups & GROUP_CACHE) {
        HierarchyOptions caches = options->caches;
        caches.on_eviction = options->groups & GROUP_CACHE_USE ? charge_line_use : NULL;
        caches.listener = engine;
        hierarchy_init(&engine->caches, &caches);
    }
    if (options->groups & GROUP_MODEL)
        engine->chip = chip_new(options->cpu);
    engine->code.options = (CodeOptions){
        .events = &engine->events,
        .cpu = options->cpu,
        .chip = engine->chip,
        .unused_waits = engine->unused_counters + waits_start(MAX_BLOCK_INSTRUCTIONS),
        .fetch_line_shift = engine->caches.caches[CACHE_I1].line_shift,
        .alignment_shift = options->alignment_shift,
        .marks_branches = options->graph.collect_branches,
    };
    GraphOptions graph = options->graph;
    graph.events = &engine->events;
    graph.code = &engine->code;
    graph_init(&engine->graph, &graph);
    return engine;
}

void engine_free(Engine *engine)
{
    while (engine->graph.threads.count)
        engine_end_thread(engine, engine->graph.threads.items[0]);
    graph_release(&engine->graph);
    code_release(&engine->code);
    hierarchy_release(&engine->caches);
    mem_free(engine->misses.first);
    if (engine->chip)
        chip_free(engine->chip);
    mem_free(engine);
}

Thread *engine_start_thread(Engine *engine)
{
    Thread *thread = graph_start_thread(&engine->graph);
    if (engine->chip)
        thread->core = core_new(engine->chip);
    return thread;
}

void engine_end_thread(Engine *engine, Thread *thread)
{
    recording_charge(thread);
    Core *core = thread->core; /* ending the thread's calls may dump, which reads its counters */
    graph_end_thread(&engine->graph, thread);
    if (core)
        core_free(core);
}

void engine_count_system_call(Engine *engine, Thread *thread, uint64_t time, uint64_t cpu_time)
{
    const Stop *stop = thread->pending.stop;
    if (!thread->collecting || !stop || !stop->is_system_call)
        return;
    Tally *tally = ledger_tally(thread_context(thread), stop->block);
    const uint64_t amounts[] = {1, time, cpu_time};
    for (unsigned i = 0; i < COUNT_OF(amounts); i++) {
        tally->counters[tally->block->system_call_counters + i] += amounts[i];
        thread->clock[engine->events.slot[EVENT_SYSCOUNT + i]] += amounts[i];
    }
}

void engine_restart(Engine *engine)
{
    Graph *graph = &engine->graph;
    for (size_t i = 0; i < graph->threads.count; i++) {
        Thread *thread = graph->threads.items[i];
        frames_unwind_all(graph, thread);
        thread->collecting = graph->options.collect_at_start;
        if (thread->core)
            core_empty(thread->core);
    }
    switches_forget_parked(graph);
    if (engine->events.groups & GROUP_CACHE)
        hierarchy_empty(&engine->caches);
    if (engine->chip)
        chip_empty(engine->chip);
}

void engine_report_line_use(Engine *engine, Thread *thread)
{
    engine->running = thread;
    hierarchy_report_use(&engine->caches);
}
