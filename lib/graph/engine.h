/* Replays a trace of block records: counts them, simulates them and follows the call graph.
 *
 * Generated code appends records (see record.h) and notes first-level misses (see accesses.h). That
 * keeps translations short, and lets the logic be C that can be tested without Valgrind. */
#pragma once

#include "graph/accesses.h"
#include "graph/graph.h"
#include "sim/callgrind_predictor.h"

struct Engine {
    EventSet events;
    Code code;
    Graph graph;
    Hierarchy caches; /* with GROUP_CACHE */
    Misses misses;
    CallgrindPredictor predictor;
    Chip *chip; /* with GROUP_MODEL */
    Thread *running;
    uint64_t blocks_run, instructions_run; /* collected or not */
    uint64_t blocks_at_write_back;
    /* Where counts go while collection is off. */
    Costs unused_clock;
    uint64_t unused_counters[MAX_BLOCK_INSTRUCTIONS * COUNTERS_PER_INSTRUCTION];
};

typedef struct {
    unsigned groups;
    const Cpu *cpu;
    unsigned alignment_shift; /* of instructions */
    HierarchyOptions caches;  /* but for the eviction handler */
    GraphOptions graph;       /* but for the events and the code */
} EngineOptions;

Engine *engine_new(const EngineOptions *options);
void engine_free(Engine *engine);

Thread *engine_start_thread(Engine *engine);
void engine_end_thread(Engine *engine, Thread *thread);

/* The trace has room for one more record after `end`, and may have a fault mark there. */
void engine_replay(Engine *engine, Thread *thread, uint64_t *trace, uint64_t *end);

/* Charges a finished system call to the instruction that made it. Times are in the events' units.
 */
void engine_count_system_call(Engine *engine, Thread *thread, uint64_t time, uint64_t cpu_time);

/* For a switch of instrumentation: ends all calls, resets collection and empties the caches. */
void engine_restart(Engine *engine);

/* Charges the use of the cache lines that are still resident. */
void engine_report_line_use(Engine *engine, Thread *thread);
