#include "sim/timed_cache.h"

#include <string.h>

void timed_cache_init(TimedCache *cache, CacheGeometry geometry)
{
    cache->ways = geometry.ways;
    cache->set_mask = (uint32_t)(geometry.size / geometry.line_size / geometry.ways - 1);
}

void timed_cache_empty(TimedCache *cache)
{
    memset(cache->lines, 0, sizeof cache->lines);
}

/* The line's place, or else the least recently used. */
static TimedLine *place_for(TimedCache *cache, uint32_t line, uint32_t now)
{
    TimedLine *set = &cache->lines[1 + (size_t)(line & cache->set_mask) * cache->ways];
    uint64_t highest = 0;
#pragma GCC unroll 4
    for (uint32_t way = 0, ways = cache->ways; way < ways; way++) {
        uint64_t age = set[way].line ? now - set[way].last_use : UINT32_MAX;
        if (unlikely(set[way].line == line))
            return &set[way];
        highest = GREATER(age << 32 | way, highest);
    }
    return &set[(uint32_t)highest];
}

bool timed_cache_touch(TimedCache *cache, uint64_t line, uint64_t now)
{
    TimedLine *place = timed_cache_hinted(cache, line);
    if (place->line != (uint32_t)line) {
        place = place_for(cache, (uint32_t)line, (uint32_t)now);
        cache->hints[line % TIMED_CACHE_HINTS] = (uint16_t)((char *)place - (char *)cache->lines);
    }
    bool missed = place->line != (uint32_t)line;
    place->line = (uint32_t)line;
    place->last_use = (uint32_t)now;
    return missed;
}

typedef struct {
    uint16_t hints[HINTED_PAGE_LINES];
} __attribute__((may_alias)) PageHints;

static PageHints *of_page(uint16_t *hints, uint64_t page)
{
    return (PageHints *)&hints[page * HINTED_PAGE_LINES % TIMED_CACHE_HINTS];
}

void timed_cache_hide(TimedCache *cache, uint64_t page)
{
    static const PageHints none;
    *of_page(cache->hidden, page) = *of_page(cache->hints, page);
    *of_page(cache->hints, page) = none;
}

void timed_cache_show(TimedCache *cache, uint64_t page)
{
    *of_page(cache->hints, page) = *of_page(cache->hidden, page);
}
