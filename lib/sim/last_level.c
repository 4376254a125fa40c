#include "sim/last_level.h"

#include "base/alloc.h"
#include "base/compiler.h"
#include "base/scatter.h"

enum { STAMP_LINES = 1024 }; /* so stamps wrap after some thousand cachefuls */

void last_level_init(LastLevel *cache, uint32_t capacity, uint64_t lifetime)
{
    *cache = (LastLevel){
        .entries = mem_alloc(LAST_LEVEL_ENTRIES * sizeof(uint32_t)),
        .flow = lifetime ? ((uint64_t)capacity << 32) / lifetime : 0,
        .capacity = capacity,
    };
    last_level_empty(cache);
}

void last_level_release(LastLevel *cache)
{
    mem_free(cache->entries);
}

static void restamp(LastLevel *cache)
{
    uint64_t others = (uint64_t)((unsigned __int128)cache->now * cache->flow >> 32);
    cache->stamp = (cache->own + others) / STAMP_LINES % LAST_LEVEL_ENTRIES;
}

void last_level_empty(LastLevel *cache)
{
    cache->own += 2 * (uint64_t)cache->capacity;
    restamp(cache);
}

bool last_level_take(LastLevel *cache, uint32_t line, uint64_t now)
{
    cache->now = GREATER(cache->now, now);
    restamp(cache);
    uint32_t entry = cache->entries[line % LAST_LEVEL_ENTRIES];
    uint64_t age = (uint64_t)((cache->stamp - entry) % LAST_LEVEL_ENTRIES) * STAMP_LINES;
    uint64_t luck = scatter(line);
    uint64_t spread = cache->capacity * 2 / 3;
    bool missed = (entry ^ line) >= LAST_LEVEL_ENTRIES ||
                  age >= cache->capacity - spread + (2 * spread * luck >> 32);
    cache->own += missed;
    return missed;
}
