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
    TimedLine *set = &cache->lines[(size_t)(line & cache->set_mask) * cache->ways];
    uint64_t highest = 0;
    for (uint32_t way = 0; way < cache->ways; way++) {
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
