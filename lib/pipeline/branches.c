#include "pipeline/branches.h"

#include "base/alloc.h"

enum { INDIRECT_WAYS = 2, FEW_DIRECTIONS = 4, MANY_DIRECTIONS = 24 };

void branches_init(Branches *branches, const BranchDescription *description)
{
    branches->description = *description;
    branches->first_targets = recency_new(description->first_targets);
    branches->all_targets = recency_new(description->all_targets);
    branches->indirect = mem_alloc(description->indirect_entries * sizeof(IndirectEntry));
}

void branches_release(Branches *branches)
{
    mem_free(branches->indirect);
}

typedef struct {
    IndirectEntry *set;
    IndirectEntry *match; /* or NULL */
    uint16_t tag;
} IndirectLookup;

static IndirectLookup look_up(Branches *branches, uint64_t context, unsigned direction_count)
{
    uint64_t hash = hash_of(context + (branches->directions.recent << (64 - direction_count) >> 8) +
                            direction_count);
    uint64_t sets = branches->description.indirect_entries / INDIRECT_WAYS;
    IndirectEntry *set = &branches->indirect[((hash >> 32) * sets >> 32) * INDIRECT_WAYS];
    uint16_t tag = (uint16_t)(hash >> 16);
    IndirectEntry *way = &set[set[1].tag == tag];
    return (IndirectLookup){set, way->tag == tag ? way : NULL, tag};
}

/* The target that followed this history last, else `fallback`. Learns the real one. A longer
 * history gets an entry only where the shorter has failed. */
static uint16_t target_by_history(Branches *branches, const PlannedBranch *branch,
                                  uint16_t fallback, uint16_t target)
{
    uint64_t path = branches->path << (64 - 2 * branches->description.path_length);
    uint64_t context = branch->hash ^ path ^ branches->landed_before << 8;
    IndirectLookup lookup = look_up(branches, context, FEW_DIRECTIONS);
    IndirectEntry *entry = lookup.match;
    if (entry && (entry->has_failed || entry->target != target)) {
        entry->has_failed = true;
        lookup = look_up(branches, context, MANY_DIRECTIONS);
        entry = lookup.match ? lookup.match : entry;
    }
    uint16_t predicted = entry ? entry->target : fallback;
    if (entry) {
        entry->target = entry->confident ? predicted : target;
        entry->confident = predicted == target;
    }
    if (predicted != target && !lookup.match) {
        lookup.set[1] = lookup.set[0];
        lookup.set[0] = (IndirectEntry){.target = target, .tag = lookup.tag};
    }
    return predicted;
}

Verdict predict_target(Branches *branches, BranchRecord *record, const PlannedBranch *branch,
                       uint64_t target)
{
    uint16_t folded = (uint16_t)(target ^ target >> 16), predicted = record->target;
    if (record->habit == NEVER_TAKEN) {
        record->habit = ALWAYS_TAKEN;
        record->target = folded;
        return MISPREDICTED;
    }
    if (record->habit == ALWAYS_TAKEN && predicted == folded)
        return PREDICTED;
    record->habit = VARIES_MOSTLY_TAKEN;
    predicted = target_by_history(branches, branch, predicted, folded);
    if (predicted != folded)
        record->target = folded;
    return predicted == folded ? PREDICTED_LATE : MISPREDICTED;
}
