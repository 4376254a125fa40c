#include "sim/last_level.h"

#include "base/alloc.h"
#include "base/compiler.h"

enum {
    INDEX_BITS = 22, /* 256 MiB of neighbouring lines never collide */
    STAMP_BITS = INDEX_BITS,
    STAMP_MASK = (1 << STAMP_BITS) - 1,
    STAMP_LINES = 1024, /* so stamps wrap after some thousand cachefuls */
};

void last_level_init(LastLevel *cache, uint32_t capacity, uint64_t lifetime)
{
    *cache = (LastLevel){
        .entries = mem_alloc(sizeof(uint32_t) << INDEX_BITS),
        .flow = lifetime ? ((uint64_t)capacity << 32) / lifetime : 0,
        .capacity = capacity,
    };
    last_level_empty(cache);
}

void last_level_release(LastLevel *cache)
{
    mem_free(cache->entries);
}

void last_level_empty(LastLevel *cache)
{
    cache->own += 2 * (uint64_t)cache->capacity;
}

static uint32_t stamp(const LastLevel *cache)
{
    uint64_t others = (uint64_t)((unsigned __int128)cache->now * cache->flow >> 32);
    return (cache->own + others) / STAMP_LINES & STAMP_MASK;
}

static uint32_t *entry_for(LastLevel *cache, uint32_t line)
{
    return &cache->entries[line % (1 << INDEX_BITS)];
}

bool last_level_take(LastLevel *cache, uint32_t line, uint64_t now)
{
    cache->now = GREATER(cache->now, now);
    uint32_t entry = *entry_for(cache, line);
    uint64_t age = (uint64_t)((stamp(cache) - entry) & STAMP_MASK) * STAMP_LINES;
    uint64_t luck = (uint32_t)(line * UINT32_C(0x9e3779b1));
    uint64_t spread = cache->capacity * 2 / 3;
    bool missed =
        (entry ^ line) >> STAMP_BITS || age >= cache->capacity - spread + (2 * spread * luck >> 32);
    cache->own += missed;
    return missed;
}

void last_level_put(LastLevel *cache, uint32_t line)
{
    *entry_for(cache, line) = (line & ~STAMP_MASK) | stamp(cache);
}
