/* The tagged tables of a TAGE direction predictor (Seznec and Michaud, 2006). The caller keeps each
 * branch's base counter and the histories. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    TAGE_TABLES = 4,
    TAGE_INDEX_BITS = 12,
    TAGE_PATH_BITS = 20,
    TAGE_DIRECTIONS = 98, /* the longest history; the probes loop_exit_* show it */
    /* An entry is a tag, a useful bit and a three-bit counter that predicts taken from 4 up. */
    TAGE_COUNTER = 7,
    TAGE_USEFUL = 8,
    TAGE_TAG = 0xfff0,
};

typedef struct {
    int32_t distrust; /* of new entries: from 0 up, the next shorter match overrules them */
    uint16_t tables[TAGE_TABLES][1 << TAGE_INDEX_BITS]; /* shortest history first */
} Tage;

/* A branch and what led to it. The newest history is in the low bits. */
typedef struct {
    uint64_t key;    /* a hash of the branch's address; odd */
    uint64_t recent; /* directions, above TAGE_PATH_BITS of the path */
    uint64_t older;  /* the directions that these leave out */
} TageQuery;

enum { RECENT_DIRECTIONS = 64 - TAGE_PATH_BITS };

/* Two words, since hosts are slow to shift across them. */
typedef struct {
    uint64_t recent; /* newest lowest */
    uint64_t older;  /* from RECENT_DIRECTIONS back on */
} Directions;

static ALWAYS_INLINE void directions_add(Directions *directions, bool taken)
{
    directions->older = 2 * directions->older + (directions->recent >> (RECENT_DIRECTIONS - 1) & 1);
    directions->recent = 2 * directions->recent + taken;
}

static ALWAYS_INLINE TageQuery tage_query(uint64_t key, Directions directions, uint64_t path)
{
    return (TageQuery){
        .key = key,
        .recent = directions.recent << TAGE_PATH_BITS | path % (1 << TAGE_PATH_BITS),
        .older = directions.older % (UINT64_C(1) << (TAGE_DIRECTIONS - RECENT_DIRECTIONS)),
    };
}

/* An index above a 16-bit tag. */
static ALWAYS_INLINE uint32_t tage_hash(TageQuery query, unsigned table)
{
    static const unsigned direction_lengths[TAGE_TABLES - 1] = {4, 11, 26};
    static const unsigned path_lengths[TAGE_TABLES - 1] = {6, 12, TAGE_PATH_BITS};
    /* What a table does not see is all ones, so that the key is not multiplied by 0. */
    uint64_t seen = ~query.recent + query.older * query.key;
    if (table + 1 < TAGE_TABLES)
        seen = query.recent | ~(((UINT64_C(1) << direction_lengths[table]) - 1) << TAGE_PATH_BITS |
                                ((1 << path_lengths[table]) - 1));
    return (uint32_t)(seen * query.key >> (48 - TAGE_INDEX_BITS));
}

/* tage_predict, when the longest match is not both sure and right. */
bool tage_learn(Tage *tage, uint64_t key, uint64_t recent, uint64_t older, bool base, bool taken);

/* Returns the prediction and learns the outcome. `base` is the branch's own counter's prediction.
 */
static ALWAYS_INLINE bool tage_predict(Tage *tage, TageQuery query, bool base, bool taken)
{
    uint32_t longest = base ? TAGE_COUNTER : 0;
#pragma GCC unroll 4
    for (unsigned table = 0; table < TAGE_TABLES; table++) {
        uint32_t hash = tage_hash(query, table), entry = tage->tables[table][hash >> 16];
        longest = (entry ^ hash) & TAGE_TAG ? longest : entry;
    }
    if (likely((longest & TAGE_COUNTER) == (taken ? TAGE_COUNTER : 0)))
        return taken;
    return tage_learn(tage, query.key, query.recent, query.older, base, taken);
}
