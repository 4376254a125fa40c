#include "sim/timed_cache.h"

#include <stddef.h>

void timed_cache_init(TimedCache *cache, CacheGeometry geometry)
{
    cache->ways = geometry.ways;
    cache->set_mask = (uint32_t)(geometry.size / geometry.line_size / geometry.ways - 1);
}

void timed_cache_empty(TimedCache *cache)
{
    for (size_t place = 0; place < COUNT_OF(cache->lines); place++)
        cache->lines[place].line = 0; /* its last use makes it older than any new line */
}

/* The line's place, or else the least recently used. */
static ALWAYS_INLINE TimedLine *place_for(TimedCache *cache, size_t ways, uint32_t line,
                                          uint32_t now)
{
    TimedLine *set = &cache->lines[1 + (line & cache->set_mask) * ways];
    TimedLine *oldest = set;
    uint32_t highest_age = 0;
#pragma GCC unroll 8
    for (size_t index = 0; index < ways; index++) {
        TimedLine *way = &set[index];
        if (unlikely(way->line == line))
            return way;
        uint32_t age = now - way->last_use;
        oldest = age > highest_age ? way : oldest;
        highest_age = GREATER(age, highest_age);
    }
    return oldest;
}

bool timed_cache_touch(TimedCache *cache, uint64_t line, uint64_t now)
{
    TimedLine *place = timed_cache_hinted(cache, line);
    if (place->line != (uint32_t)line) {
        enum { COMMONEST_WAYS = 8 }; /* as a constant, it spares the loop */
        place = likely(cache->ways == COMMONEST_WAYS)
                    ? place_for(cache, COMMONEST_WAYS, (uint32_t)line, (uint32_t)now)
                    : place_for(cache, cache->ways, (uint32_t)line, (uint32_t)now);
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
