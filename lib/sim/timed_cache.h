/* A set-associative LRU cache whose lines know when they arrive. Recency is the caller's clock.
 *
 * A table of hints finds a line without a search. All sizes are fixed, so a hit needs no pointer. */
#pragma once

#include "sim/cache.h"

enum { TIMED_CACHE_HINTS = 1 << 14, TIMED_CACHE_MAX_LINES = 1024 };

typedef struct {
    uint32_t line;     /* low bits; 0 is empty */
    uint32_t last_use; /* low bits of the clock */
    uint64_t arrival;
} TimedLine;

typedef struct {
    uint32_t set_mask, ways;
    _Alignas(16) TimedLine lines[TIMED_CACHE_MAX_LINES]; /* set by set */
    /* By low line bits: the byte offset of the place that last held such a line. */
    uint16_t hints[TIMED_CACHE_HINTS];
} TimedCache;

/* The cache is zeroed. */
void timed_cache_init(TimedCache *cache, CacheGeometry geometry);
void timed_cache_empty(TimedCache *cache);

/* Where the line is found after a touch. If it is there already, setting `last_use` is a touch. */
static inline TimedLine *timed_cache_hinted(TimedCache *cache, uint64_t line)
{
    return (TimedLine *)((char *)cache->lines + cache->hints[line % TIMED_CACHE_HINTS]);
}

/* Makes the line resident. Returns whether it missed, and the caller must then set its arrival. */
bool timed_cache_touch(TimedCache *cache, uint64_t line, uint64_t now);
