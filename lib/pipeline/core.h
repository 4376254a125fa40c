/* The state of a chip and its cores. Outside this folder, only run.h gives access to it. */
#pragma once

#include "base/arena.h"
#include "base/list.h"
#include "pipeline/branches.h"
#include "pipeline/load_store.h"
#include "pipeline/memory.h"
#include "pipeline/ports.h"
#include "pipeline/scheduler.h"

enum {
    WINDOW_CELLS = (1 << (64 - WINDOW_SHIFT)) / WINDOW_CELL,
    /* The stages between dispatch and retirement. Latency that fits in them makes nothing wait. */
    RETIRE_DEPTH = 10 * CYCLE,
};

struct Chip {
    const Cpu *cpu;
    Arena plans; /* packed, to spare the host's caches */
    uint32_t plan_count;
    PortSets port_sets;
    SharedMemory memory;
    Core *running;
    List holding; /* the plans that hold its records */
};

/* One run of a block. */
typedef struct {
    BlockPlan *plan;
    const uint64_t *addresses;
    uint64_t *waits; /* see wait_offset */
} Run;

/* Time advances by instruction, never by cycle: each stage has a clock that says when it was done
 * with the last instruction. Cy is the advance of `retired`. */
struct Core {
    Time ready[REGISTER_LIMIT];
    Time window[WINDOW_CELLS]; /* when each cell is free */
    Run run;                   /* the latest */
    Time dispatched, retired;  /* in a rare case, and between runs */
    uint64_t progress;         /* see WINDOW_SHIFT */
    Time settled;              /* `retired` at the last pipeline_settle */
    Time waited[CAUSE_COUNT];  /* since then, but for useful work and dependences */
    uint64_t window_size;      /* likewise shifted */
    Time fetched;              /* when fetch reached the target of the last taken branch */
    Time queue_time;           /* how far `fetched` can be ahead of dispatch */
    FetchWork fetch_work;      /* since `fetched` */

    uint32_t record_count;
    BlockRecord *records; /* by plan number, while another core runs */
    Chip *chip;

    Recency op_cache;
    const BlockPlan *previous; /* or NULL */
    bool is_repeating;         /* in the midst of a rep string instruction */
    Time redirected;           /* when fetch last had to start afresh */
    Time ordered;              /* when the last atomic lets the next begin */
    const Cpu *cpu;
    Scheduler scheduler;
    Branches branches;
    StoreQueue stores;
    Memory memory;
};

/* Due before a core runs. The running core's records are in the plans, where a run finds them at
 * no cost. Those of the core before it move out now, and its own move in as they are needed: until
 * then a plan's record is blank, and so not young in the op cache. */
void core_resume(Core *core);
void core_fetch_record(Core *core, BlockPlan *plan);
