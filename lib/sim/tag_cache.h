/* A set-associative LRU cache of 32-bit tags, of which 0 is empty.
 *
 * It suits outer levels, which every thread has and few accesses reach. Each set is kept in order
 * of recency. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t *tags; /* set by set */
    uint32_t sets, ways;
} TagCache;

void tag_cache_init(TagCache *cache, uint64_t entries, uint32_t ways);
void tag_cache_release(TagCache *cache);
void tag_cache_empty(TagCache *cache);

/* Makes the tag resident and most recent in the set `place`, modulo their number. Returns the tag
 * whose way it took: itself on a hit. */
uint32_t tag_cache_touch(TagCache *cache, uint32_t place, uint32_t tag);
