/* The state of the replay's hot loop, and its modes. For replay.c alone. */
#pragma once

#include "graph/engine.h"
#include "graph/recording.h"
#include "pipeline/run.h"

enum {
    WITH_CACHES = 1,
    WITH_BRANCHES = 2,
    WITH_MODEL = 4,
    WITH_EXTRAS = 8,     /* rarer options, which cost a test for each record or transfer */
    WITH_RECORDING = 16, /* a timeline or branches; always with the model */
    MODE_COUNT = 32,
    MAY_HOLD_ADDRESSES = WITH_MODEL | WITH_EXTRAS,
};

/* The loop's state. Without the model it stays in registers, so only inline functions may see it.
 */
typedef struct {
    Engine *engine;
    Thread *thread;
    QuickStop *quick_stops;
    uint32_t key;            /* of the running context */
    uint32_t collecting;     /* 0 or 1 */
    uint64_t *clock;         /* the thread's, if it is collecting */
    Words sums;              /* QuickSums since the last flush */
    uint64_t mispredictions; /* since the last flush */
    uint64_t blocks;
    unsigned history;
    /* With the model. */
    Core *core;
    ModelStop *first_way, *running_way; /* the second is the key's */
    BlockPlan *next_plan;               /* see look_ahead */
} Loop;

/* The last record of a run. */
typedef struct {
    const uint64_t *record, *next;
} Reached;

static ALWAYS_INLINE unsigned width_of(const Loop *loop, unsigned mode)
{
    return mode & WITH_EXTRAS
               ? loop->engine->events.width
               : events_width(mode & WITH_CACHES, mode & WITH_BRANCHES, mode & WITH_MODEL);
}

static ALWAYS_INLINE void note_collection(Loop *loop)
{
    loop->collecting = loop->thread->collecting;
    loop->clock = loop->collecting ? loop->thread->clock : loop->engine->unused_clock;
}

/* header_stop(header) * sizeof(QuickStop), in two instructions */
static ALWAYS_INLINE size_t stop_offset(uint64_t header)
{
    enum { SHIFT = HEADER_STOP_SHIFT - __builtin_ctz(sizeof(QuickStop)) };
    return header >> SHIFT & -sizeof(QuickStop);
}

static ALWAYS_INLINE QuickStop *quick_of(const Loop *loop, uint64_t header)
{
    return (QuickStop *)((char *)loop->quick_stops + stop_offset(header));
}

static ALWAYS_INLINE ModelStop *model_at(ModelStop *way, uint64_t header)
{
    return (ModelStop *)((char *)way + stop_offset(header));
}

static ALWAYS_INLINE Stop *stop_of(const Loop *loop, uint64_t header)
{
    return code_stop(&loop->engine->code, header);
}

static ALWAYS_INLINE Tally *tally_of(const Loop *loop, uint64_t header)
{
    return code_claim(&loop->engine->code, header_stop(header), loop->key);
}

/* The clock is written in the same pairs as it is read in, or the host would stall on each call. */
static ALWAYS_INLINE void add_pair(const Loop *loop, unsigned slot, Pair amounts)
{
    *(Pair *)&loop->clock[slot] += amounts;
}

static ALWAYS_INLINE unsigned branch_slots(unsigned mode)
{
    return mode & WITH_CACHES ? SLOT_DR + 2 : SLOT_DR;
}

static ALWAYS_INLINE void flush_model(const Loop *loop, unsigned mode)
{
    Time spent[CAUSE_COUNT];
    pipeline_settle(loop->core, spent);
    if (mode & (WITH_CACHES | WITH_BRANCHES | WITH_EXTRAS)) {
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            loop->clock[loop->engine->events.slot[EVENT_CYUSE] + cause] += spent[cause];
        return;
    }
    /* Cy and its causes come straight after the events that are always there. */
    add_pair(loop, SLOT_DR, (Pair){0, spent[0]});
    add_pair(loop, SLOT_DR + 2, (Pair){spent[1], spent[2]});
    add_pair(loop, SLOT_DR + 4, (Pair){spent[3], spent[4]});
}

static ALWAYS_INLINE void flush(Loop *loop, unsigned mode)
{
    Words small = high_halves((Halves)loop->sums);
    add_pair(loop, SLOT_IR, low_words(small));
    add_pair(loop, SLOT_CT, low_words(loop->sums));
    if (mode & WITH_CACHES)
        add_pair(loop, SLOT_DR, high_words(small));
    if (mode & WITH_BRANCHES)
        add_pair(loop, branch_slots(mode) + 2, (Pair){loop->mispredictions});
    if (mode & WITH_MODEL)
        flush_model(loop, mode);
    if (mode & WITH_RECORDING)
        recording_count_function(loop->thread, loop->key, small[0]);
    loop->sums = (Words){0};
    loop->mispredictions = 0;
}
