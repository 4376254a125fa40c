/* A cache, close to LRU, that needs no table and no search.
 *
 * Each candidate keeps a stamp: how much had entered the cache when it last did. It is resident
 * until a cacheful more has entered, give or take 40%: a real cache's sets fill unevenly. One that
 * is used late in its stay enters again, as a hit. */
#pragma once

#include "base/scatter.h"

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t Stamp; /* 0 at first */

typedef struct {
    uint32_t entered; /* wraps, which at worst makes a miss a hit once in 2^32 entries */
    uint32_t young;   /* nothing leaves before this age */
    uint32_t old;     /* and nothing outlasts this one */
} Recency;

static inline Recency recency_new(uint32_t capacity)
{
    uint32_t spread = capacity * 2 / 5;
    return (Recency){
        .entered = capacity + spread, .young = capacity - spread, .old = capacity + spread};
}

static inline void recency_empty(Recency *cache)
{
    cache->entered += cache->old;
}

/* If so, it hits, and recency_touch would do nothing. */
static inline bool recency_is_young(const Recency *cache, Stamp stamp)
{
    return cache->entered - stamp < cache->young;
}

/* Makes the candidate resident. Returns whether it missed. */
static inline bool recency_touch(Recency *cache, Stamp *stamp, uint32_t size)
{
    if (recency_is_young(cache, *stamp))
        return false;
    uint64_t luck = scatter(cache->entered);
    bool missed =
        cache->entered - *stamp >= cache->young + ((cache->old - cache->young) * luck >> 32);
    *stamp = cache->entered;
    cache->entered += size;
    return missed;
}
