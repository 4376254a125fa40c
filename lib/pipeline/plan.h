/* A planned block: all that can be known of it before it runs. */
#pragma once

#include "pipeline/pipeline.h"
#include "sim/recency.h"

/* Hundredths of a cycle. */
typedef uint64_t Time;

enum {
    CYCLE = 100,
    LINE_SHIFT = 6,
    FETCH_CYCLE = 256, /* the front end counts in these parts of a cycle, so rounding is a mask */
    WINDOW_CELL = 16,  /* the window is tracked in cells of this many entries */
    /* A core's progress is one word, so that one addition advances it: its position in the window,
       in the top bits, and its useful work. */
    WINDOW_SHIFT = 54,
};

/* The model's own registers, after the machine's. REGISTER_NONE is never written. */
enum {
    REGISTER_DISCARD = REGISTER_COUNT, /* never read */
    REGISTER_TEMPORARY,                /* within one instruction */
    REGISTER_FIRST_PORT_SET,           /* from here on: when a set of ports has done its work */
    REGISTER_LIMIT = 256,
};

/* The common kinds are bits. Compilers turn a chain of equality tests into a jump table, which the
 * host predicts far worse. */
typedef enum {
    STEP_COMPUTE = 0,
    STEP_PLAIN_LOAD = 1 << 0, /* without an index or an operand, and not of a pair */
    STEP_LOAD = 1 << 1,
    STEP_STORE = 1 << 2,
    STEP_COPY = 1 << 3,  /* with no latency, and so never late */
    STEP_STACK = 1 << 4, /* these two only keep a register's time on the stack, which always hits */
    STEP_PUSH = STEP_STACK,
    STEP_POP = STEP_STACK | 1 << 5,
    STEP_GROUP = 1 << 5, /* the steps that follow are dispatched later */
    STEP_COMPUTE_THREE = 1 << 6,
    STEP_SPECIAL = 1 << 7,
    STEP_WARY = STEP_SPECIAL, /* with STEP_LOAD, while the load has a Wariness */
} StepKind;

typedef enum {
    SPECIAL_ATOMIC,
    SPECIAL_FENCE,
    SPECIAL_SERIALIZE,
    SPECIAL_PREFETCH,
    SPECIAL_QUOTIENT, /* adds the time that a division takes for each further digit */
} Special;

/* Instructions that are dispatched together. */
typedef struct {
    uint16_t dispatch_time;
    uint16_t window_use; /* at most WINDOW_CELL; weighted by the resource that runs out first */
} Group;

/* One node of the dataflow graph. An instruction has none, one or a few. */
typedef struct {
    uint8_t kind;        /* a StepKind */
    Register sources[3]; /* with an access: base, index, and the operand or the stored value */
    Register target;
    union {
        uint8_t size;    /* bytes accessed */
        uint8_t special; /* a Special */
    };
    uint8_t share;  /* of the schedulers, until it starts */
    uint8_t charge; /* the instruction's index */
    union {
        Group group;
        struct {
            uint16_t latency; /* after the access, if there is one */
            uint16_t access;  /* index in a run's addresses */
        };
    };
    uint16_t load_latency;
    uint16_t forward; /* from a store's data, or FORWARD_IF_PREDICTED */
} Step;

/* The usual time, or none if the core foresees the store and renames it. */
enum { FORWARD_IF_PREDICTED = UINT16_MAX };

enum { ENDING_REPEATED_STRING = BRANCH_RETURN + 1 };

/* What the front end does on its way to a taken branch, in one word that one addition advances: the
 * time to read the code, in parts of FETCH_CYCLE; and in half cycles, the predictor's time to walk
 * through its lines, and to decide its conditional branches. */
typedef uint64_t FetchWork;

enum { FETCH_WALK_SHIFT = 32, FETCH_BRANCHES_SHIFT = 48 };

static inline FetchWork fetch_work(uint32_t reading, uint64_t walking, uint64_t deciding)
{
    return reading | walking << FETCH_WALK_SHIFT | deciding << FETCH_BRANCHES_SHIFT;
}

/* A branch executes when both are ready. A flag test that stands alone in its block shares the
 * operands of the branch before it. */
typedef struct {
    Register first, second;
} BranchOperands;

typedef struct {
    uint64_t hash;        /* of its address; odd */
    FetchWork taken_work; /* added if it is taken; rounds the reading up to a cycle */
    BranchOperands operands;
    bool shares_operands;
    uint8_t footprint;   /* what it adds to the path history */
    uint16_t latency;    /* from its operands to its verdict */
    uint16_t taken_time; /* the least between taken branches */
} PlannedBranch;

typedef struct {
    uint32_t start_up;
    uint16_t per_element;
    uint16_t first_access;
    uint8_t access_count;
    uint8_t element_size;
    bool stores; /* through its last access */
} PlannedString;

/* What the target buffers hold of one branch. */
typedef struct {
    Stamp in_first, in_last;
    uint16_t target; /* folded; of an indirect branch */
    uint8_t habit;   /* a Habit */
    uint8_t streak;  /* outcomes in a row that the counter got right */
} BranchRecord;

/* What one core remembers of one block. */
typedef struct {
    Stamp in_op_cache;
    BranchRecord branch;
} BlockRecord;

struct BlockPlan {
    uint32_t number;       /* among the chip's plans */
    uint32_t decode_time;  /* in parts of FETCH_CYCLE; in place of the op cache's */
    uint16_t op_cache_use; /* in micro-ops */
    uint16_t size;         /* bytes */
    uint16_t micro_ops;
    uint8_t window_offset; /* of its start in a fetch window, in parts of FETCH_CYCLE */
    bool holds_record;     /* see core_resume */
    uint8_t instruction_count;
    /* From here on, what every run reads. */
    BlockRecord record;
    uint64_t end;           /* the address after its last byte */
    uint64_t progress;      /* its useful work, and its first group's use of the window */
    FetchWork fetch_work;   /* from the op cache */
    uint32_t dispatch_time; /* of its first group */
    uint16_t taken_gap;     /* dispatch time lost behind its branch, if that is taken */
    uint16_t steps_size;    /* bytes */
    uint8_t ending;         /* a BranchKind, or ENDING_REPEATED_STRING */
    union {
        PlannedBranch branch;
        PlannedString string;
    };
    /* Followed by a FixedCost for each instruction. */
    Step steps[];
};

static inline uint32_t dispatch_time_of(FixedCost cost)
{
    return cost.useful + cost.contention;
}

static inline uint64_t useful_work_of(uint64_t progress)
{
    return progress % (UINT64_C(1) << WINDOW_SHIFT);
}

static inline const Step *steps_end(const BlockPlan *plan)
{
    return (const Step *)((const char *)plan->steps + plan->steps_size);
}

static inline uint64_t hash_of(uint64_t value)
{
    value *= UINT64_C(0x9e3779b97f4a7c15);
    return (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

static inline Time later(Time a, Time b)
{
    return a > b ? a : b;
}

/* Clocks start at EPOCH, so that a bounded span can be subtracted from any of them. */
enum { EPOCH = 1 << 20 };
