/* A core's caches, TLBs and prefetchers: when a line of data or code arrives. */
#pragma once

#include "pipeline/plan.h"
#include "sim/last_level.h"
#include "sim/prefetcher.h"
#include "sim/timed_cache.h"
#include "sim/tlb.h"

enum { MAX_MISS_BUFFERS = 32, MAX_L1_SETS = 256 };

/* What all cores see. */
typedef struct {
    LastLevel l3;
    uint64_t *touched_pages; /* a bit for each, by low page bits */
} SharedMemory;

typedef struct {
    Tlb data_tlb, code_tlb;
    Cache l1i;
    TagCache l2;
    SharedMemory *shared;
    Prefetcher data_prefetcher, code_prefetcher;
    Time link_free[LEVEL_COUNT]; /* when each level has sent every line asked of it */
    Time set_free[MAX_L1_SETS];  /* likewise for each set of the first level */
    Time code_link_free, walkers_free;
    Time miss_buffers[MAX_MISS_BUFFERS]; /* a ring of when each is free */
    uint32_t next_miss_buffer;
    const Cpu *cpu;
    bool always_hits;
    bool has_faulted; /* the caller of memory_access pays for that, and clears it */
    CoreCounters counters;
    TimedCache l1d;
} Memory;

void shared_memory_init(SharedMemory *shared, const Cpu *cpu);
void shared_memory_release(SharedMemory *shared);

void memory_init(Memory *memory, const Cpu *cpu, SharedMemory *shared);
void memory_release(Memory *memory);
void memory_empty(Memory *memory);

typedef struct {
    uint64_t address;
    uint32_t site; /* tells instructions apart */
    bool stores;
    Time dispatched, issued;
} MemoryAccess;

/* The line that holds the address, now the most recent, if both it and its translation are found at
 * once. Otherwise NULL, and memory_access must follow. */
static ALWAYS_INLINE const TimedLine *memory_quick_hit(Memory *memory, uint64_t address, Time now)
{
    TimedLine *line = timed_cache_hinted(&memory->l1d, address >> LINE_SHIFT);
    if (unlikely(line->line != (uint32_t)(address >> LINE_SHIFT)))
        return NULL;
    line->last_use = (uint32_t)now;
    return line;
}

/* When a load would have its result. */
Time memory_access(Memory *memory, const MemoryAccess *access);

Time memory_fetch_code_slowly(Memory *memory, uint64_t line, Time requested);

/* When the line of code, asked for at `requested`, can be decoded. */
static ALWAYS_INLINE Time memory_fetch_code(Memory *memory, uint64_t line, Time requested)
{
    if (likely(tlb_surely_hits(&memory->code_tlb, line >> (PAGE_SHIFT - LINE_SHIFT)) &&
               cache_touch_hinted(&memory->l1i, line)))
        return requested;
    return memory_fetch_code_slowly(memory, line, requested);
}
