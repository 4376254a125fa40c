#include "sim/tag_cache.h"

#include "base/alloc.h"

#include <string.h>

static size_t size_of_tags(const TagCache *cache)
{
    return (size_t)cache->sets * cache->ways * sizeof *cache->tags;
}

void tag_cache_init(TagCache *cache, uint64_t entries, uint32_t ways)
{
    *cache = (TagCache){.sets = (uint32_t)(entries / ways), .ways = ways};
    cache->tags = mem_alloc(size_of_tags(cache));
}

void tag_cache_release(TagCache *cache)
{
    mem_free(cache->tags);
}

void tag_cache_empty(TagCache *cache)
{
    memset(cache->tags, 0, size_of_tags(cache));
}

uint32_t tag_cache_touch(TagCache *cache, uint32_t place, uint32_t tag)
{
    uint32_t sets = cache->sets, ways = cache->ways, moving = tag;
    uint32_t *set =
        &cache->tags[(size_t)(sets & (sets - 1) ? place % sets : place & (sets - 1)) * ways];
    for (uint32_t way = 0; way < ways; way++) {
        uint32_t displaced = set[way];
        set[way] = moving;
        moving = displaced;
        if (displaced == tag)
            break;
    }
    return moving;
}
