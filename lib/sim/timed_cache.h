/* A set-associative LRU cache whose lines know when they arrive. Recency is the caller's clock.
 *
 * A table of hints finds a line without a search. Those of a page can be hidden while the TLB lacks
 * it, so that one look-up answers for both. All sizes are fixed, so that it needs no pointer. */
#pragma once

#include "sim/cache.h"

enum { TIMED_CACHE_HINTS = 1 << 16, TIMED_CACHE_MAX_LINES = 1024, HINTED_PAGE_LINES = 64 };

typedef struct {
    uint32_t line;     /* low bits; 0 is empty */
    uint32_t last_use; /* low bits of the clock */
    uint64_t arrival;
} TimedLine;

typedef struct {
    uint32_t set_mask, ways;
    _Alignas(16) TimedLine lines[1 + TIMED_CACHE_MAX_LINES]; /* an empty one, then set by set */
    /* By low line bits: the byte offset of the place that last held such a line. */
    uint16_t hints[TIMED_CACHE_HINTS], hidden[TIMED_CACHE_HINTS];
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

/* From the one call to the other, a touch is the only way to find the page's lines. */
void timed_cache_hide(TimedCache *cache, uint64_t page);
void timed_cache_show(TimedCache *cache, uint64_t page);
