/* A large victim cache that others use too, as on a shared server.
 *
 * A line is resident until a cacheful more has entered, give or take two thirds: a real cache's
 * sets fill unevenly. What enters is the program's own new lines, and a steady flow of its
 * neighbours'. Each line therefore needs only a stamp, and a look-up no search. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* 256 MiB of neighbouring lines never collide. A stamp takes the place of the index in a line. */
enum { LAST_LEVEL_ENTRIES = 1 << 22 };

typedef struct {
    uint32_t *entries; /* direct-mapped: a tag and a stamp */
    uint64_t own;      /* lines that the program has brought in */
    uint64_t now;      /* the latest time of any core */
    uint64_t flow;     /* the neighbours' lines in 2^32 units of time */
    uint32_t capacity; /* lines */
    uint32_t stamp;    /* for all that has entered by `now` */
} LastLevel;

/* The neighbours alone replace it in `lifetime`, or never if that is 0. */
void last_level_init(LastLevel *cache, uint32_t capacity, uint64_t lifetime);
void last_level_release(LastLevel *cache);
void last_level_empty(LastLevel *cache);

/* Lines are told apart by their low 32 bits. */

/* Returns whether it missed. The line then counts as entered, but is found only once it is put. */
bool last_level_take(LastLevel *cache, uint32_t line, uint64_t now);

/* The line has left the level before. */
static inline void last_level_put(LastLevel *cache, uint32_t line)
{
    cache->entries[line % LAST_LEVEL_ENTRIES] = line - line % LAST_LEVEL_ENTRIES + cache->stamp;
}
