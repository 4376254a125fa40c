/* Branch prediction: which branches go wrong, and what the right ones cost the front end. */
#pragma once

#include "pipeline/plan.h"
#include "sim/recency.h"
#include "sim/tage.h"

enum {
    MAX_RETURN_STACK = 64,
    EARLY_ENTRIES = 512, /* the probes branch_pattern_* show both */
    EARLY_DIRECTIONS = 24,
    /* After this many right answers in a row, a branch's own counter is trusted without the tagged
     * tables. No history is long enough to do better, and most branches are like that. */
    STEADY_STREAK = 128,
};

/* A conditional branch is predicted not taken until it is, and then taken until it is not. Only
 * then does it get a two-bit counter, use the history and enter it. An indirect branch likewise
 * uses the history only once it has had a second target. */
typedef enum {
    NEVER_TAKEN,
    ALWAYS_TAKEN,
    VARIES_MOSTLY_NOT,
    VARIES_OFTEN_NOT,
    VARIES_OFTEN_TAKEN,
    VARIES_MOSTLY_TAKEN,
} Habit;

typedef struct {
    uint16_t target, tag;
    bool confident, has_failed;
} IndirectEntry;

typedef struct {
    Directions directions;          /* of branches that vary */
    uint64_t path;                  /* footprints of taken branches, two bits apart */
    uint64_t landed, landed_before; /* the last two taken branches' targets */
    Recency first_targets, all_targets;
    uint32_t return_top, return_depth;
    BranchDescription description;
    IndirectEntry *indirect;
    uint64_t returns[MAX_RETURN_STACK];
    uint16_t early[EARLY_ENTRIES];
    Tage tage;
} Branches;

void branches_init(Branches *branches, const BranchDescription *description);
void branches_release(Branches *branches);

typedef enum {
    PREDICTED,
    PREDICTED_LATE, /* a slower stage overruled the first */
    MISPREDICTED,
} Verdict;

/* The first stage of prediction knows the latest histories after which a branch broke its habit. */
static ALWAYS_INLINE bool is_known_early(Branches *branches, TageQuery query)
{
    uint64_t hash =
        (query.recent >> TAGE_PATH_BITS) % (1 << EARLY_DIRECTIONS) * UINT64_C(0x9e3779b97f4a7c15) +
        query.key;
    uint16_t *entry = &branches->early[hash / (UINT64_MAX / EARLY_ENTRIES + 1)], known = *entry;
    *entry = (uint16_t)(hash >> 32);
    return *entry == known;
}

static ALWAYS_INLINE Verdict predict_direction(Branches *branches, BranchRecord *record,
                                               const PlannedBranch *branch, bool taken)
{
    if (record->habit == (taken ? ALWAYS_TAKEN : NEVER_TAKEN))
        return PREDICTED;
    if (unlikely(record->habit <= ALWAYS_TAKEN)) {
        record->habit = taken ? ALWAYS_TAKEN : VARIES_OFTEN_NOT;
        return MISPREDICTED;
    }
    bool base = record->habit >= VARIES_OFTEN_TAKEN;
    if (record->streak == STEADY_STREAK && base == taken) {
        directions_add(&branches->directions, taken);
        return PREDICTED;
    }
    TageQuery query = tage_query(branch->hash, branches->directions, branches->path);
    directions_add(&branches->directions, taken);
    record->streak = (record->streak + 1) & -(base == taken);
    if (taken)
        record->habit += record->habit < VARIES_MOSTLY_TAKEN;
    else
        record->habit -= record->habit > VARIES_MOSTLY_NOT;
    if (tage_predict(&branches->tage, query, base, taken) != taken)
        return MISPREDICTED;
    return base == taken || is_known_early(branches, query) ? PREDICTED : PREDICTED_LATE;
}

/* For an indirect jump or call. */
Verdict predict_target(Branches *branches, BranchRecord *record, const PlannedBranch *branch,
                       uint64_t target);

static ALWAYS_INLINE void record_taken(Branches *branches, const PlannedBranch *branch,
                                       uint64_t target)
{
    branches->path = branches->path << 2 ^ branch->footprint;
    branches->landed_before = branches->landed;
    branches->landed = target;
}

static ALWAYS_INLINE void push_return(Branches *branches, uint64_t address)
{
    branches->returns[++branches->return_top % MAX_RETURN_STACK] = address;
    branches->return_depth += branches->return_depth < branches->description.return_stack;
}

/* Returns whether the return stack held `target`. */
static ALWAYS_INLINE bool pop_return(Branches *branches, uint64_t target)
{
    if (unlikely(!branches->return_depth))
        return false;
    branches->return_depth--;
    return branches->returns[branches->return_top-- % MAX_RETURN_STACK] == target;
}
