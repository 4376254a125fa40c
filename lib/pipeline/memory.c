#include "pipeline/memory.h"

#include "base/alloc.h"

enum {
    LINES_PER_PAGE = 1 << (PAGE_SHIFT - LINE_SHIFT),
    TRACKED_PAGES = 1 << 23, /* 32 GiB */
    WORD_BITS = 64,
    OUTER_STREAM_GAP = 3, /* the second level's prefetcher fetches this far ahead, used or not */
};

_Static_assert((int)LINES_PER_PAGE == HINTED_PAGE_LINES, "hints are hidden a page at a time");

void shared_memory_init(SharedMemory *shared, const Cpu *cpu)
{
    last_level_init(&shared->l3, cpu->memory.l3_share * (1024 >> LINE_SHIFT),
                    (Time)cpu->memory.l3_lifetime * CYCLE);
    shared->touched_pages = mem_alloc(TRACKED_PAGES / WORD_BITS * sizeof(uint64_t));
}

void shared_memory_release(SharedMemory *shared)
{
    last_level_release(&shared->l3);
    mem_free(shared->touched_pages);
}

void memory_init(Memory *memory, const Cpu *cpu, SharedMemory *shared)
{
    const TranslationDescription *translation = &cpu->translation;
    memory->cpu = cpu;
    memory->shared = shared;
    timed_cache_init(&memory->l1d, cpu->l1d);
    cache_init(&memory->l1i, cpu->l1i);
    tag_cache_init(&memory->l2, cpu->l2.size >> LINE_SHIFT, cpu->l2.ways);
    tlb_init(&memory->data_tlb, translation->data_entries, translation->second_data_entries);
    tlb_init(&memory->code_tlb, translation->code_entries, translation->second_code_entries);
}

void memory_release(Memory *memory)
{
    cache_release(&memory->l1i);
    tag_cache_release(&memory->l2);
    tlb_release(&memory->data_tlb);
    tlb_release(&memory->code_tlb);
}

void memory_empty(Memory *memory)
{
    timed_cache_empty(&memory->l1d);
    cache_empty(&memory->l1i);
    tag_cache_empty(&memory->l2);
    tlb_empty(&memory->data_tlb);
    tlb_empty(&memory->code_tlb);
}

/* Returns whether it missed. The second level is indexed by physical address, so pages land in it
 * at random. */
static ALWAYS_INLINE bool touch_second_level(Memory *memory, uint64_t line)
{
    uint64_t physical =
        (hash_of(line / LINES_PER_PAGE) >> 32) * LINES_PER_PAGE + line % LINES_PER_PAGE;
    uint32_t displaced = tag_cache_touch(&memory->l2, (uint32_t)physical, (uint32_t)line);
    if (displaced == (uint32_t)line)
        return false;
    if (displaced)
        last_level_put(&memory->shared->l3, displaced);
    return true;
}

/* Brings the line into the second level, and says where it was. */
static ALWAYS_INLINE Level find_line(Memory *memory, uint64_t line, Time now)
{
    if (!touch_second_level(memory, line))
        return LEVEL_L2;
    LastLevel *l3 = &memory->shared->l3;
    bool missed = last_level_take(l3, (uint32_t)line, now);
    last_level_put(l3, (uint32_t)line); /* for other cores, which would get it from this one */
    return missed ? LEVEL_MEMORY : LEVEL_L3;
}

/* Before a program first touches a page, the kernel has cleared or filled it through the caches. A
 * store has to fault for that, while a load mostly finds what a system call put there. */
static void warm_if_new(Memory *memory, uint64_t page, const MemoryAccess *access)
{
    uint64_t *word = &memory->shared->touched_pages[page % TRACKED_PAGES / WORD_BITS];
    uint64_t bit = UINT64_C(1) << page % WORD_BITS;
    if (*word & bit)
        return;
    *word |= bit;
    memory->has_faulted = access->stores;
    for (uint64_t line = page * LINES_PER_PAGE; line < (page + 1) * LINES_PER_PAGE; line++) {
        last_level_take(&memory->shared->l3, (uint32_t)line, access->dispatched);
        last_level_put(&memory->shared->l3, (uint32_t)line);
        if (access->stores)
            touch_second_level(memory, line);
    }
}

static Time translate_data(Memory *memory, const MemoryAccess *access)
{
    const TranslationDescription *translation = &memory->cpu->translation;
    uint64_t page = access->address >> PAGE_SHIFT;
    if (tlb_surely_hits(&memory->data_tlb, page))
        return access->issued;
    TlbOutcome outcome = tlb_translate(&memory->data_tlb, page);
    if (outcome == TLB_FIRST)
        return access->issued;
    memory->counters.dtlb_misses++;
    timed_cache_hide(&memory->l1d, memory->data_tlb.evicted);
    timed_cache_show(&memory->l1d, page);
    if (outcome == TLB_SECOND)
        return access->issued + translation->second_latency;
    warm_if_new(memory, page, access);
    memory->walkers_free =
        later(memory->walkers_free, access->dispatched) + translation->walk_interval;
    return later(access->issued + translation->walk_latency, memory->walkers_free);
}

/* Misses come here in program order, not in order of time. The links are therefore booked from
 * dispatch on: a miss that waits for its address must not hold up younger ones that do not. */
static Time fill(Memory *memory, const MemoryAccess *access, Time translated)
{
    const MemoryDescription *description = &memory->cpu->memory;
    uint64_t line = access->address >> LINE_SHIFT;
    Level level = find_line(memory, line, access->dispatched);
    Time latency = description->latency[level];

    Prefetcher *prefetcher = &memory->data_prefetcher;
    Time by_stream =
        prefetch_by_stream(prefetcher, line, level == LEVEL_L2 ? 0 : OUTER_STREAM_GAP, translated);
    Time by_stride = prefetch_by_stride(prefetcher, access->site, access->address, translated);
    Time prefetched = LESSER(by_stream, by_stride);

    Time *buffer = &memory->miss_buffers[memory->next_miss_buffer];
    if (++memory->next_miss_buffer == description->miss_buffers)
        memory->next_miss_buffer = 0;
    Time *link = &memory->link_free[level];
    *link = later(*link, access->dispatched) +
            (by_stream == NOT_PREFETCHED ? description->scattered : description->interval)[level];
    Time *set = &memory->set_free[line & memory->l1d.set_mask];
    *set = later(*set, access->dispatched) +
           (access->stores ? description->set_write : description->set_read);
    Time booked = later(*link, *set);
    if (prefetched != NOT_PREFETCHED)
        return later(LESSER(prefetched, translated) + latency, booked);
    *buffer = later(later(translated, *buffer) + latency, booked);
    return *buffer;
}

Time memory_access(Memory *memory, const MemoryAccess *access)
{
    Time hit_latency = memory->cpu->load_store.latency;
    if (memory->always_hits)
        return access->issued + hit_latency;
    Time translated = translate_data(memory, access);
    uint64_t line = access->address >> LINE_SHIFT;
    bool missed = timed_cache_touch(&memory->l1d, line, access->dispatched);
    Time *filled = &timed_cache_hinted(&memory->l1d, line)->arrival;
    if (missed) {
        memory->counters.dcache_misses++;
        *filled = fill(memory, access, translated);
    }
    return later(translated + hit_latency, *filled);
}

Time memory_fetch_code_slowly(Memory *memory, uint64_t line, Time requested)
{
    const Cpu *cpu = memory->cpu;
    if (memory->always_hits)
        return requested;
    uint64_t page = line / LINES_PER_PAGE;
    if (!tlb_surely_hits(&memory->code_tlb, page)) {
        TlbOutcome outcome = tlb_translate(&memory->code_tlb, page);
        memory->counters.itlb_misses += outcome != TLB_FIRST;
        if (outcome == TLB_SECOND)
            requested += cpu->translation.second_latency;
        else if (outcome == TLB_WALK)
            requested += cpu->translation.walk_latency;
    }
    if (!cache_touch(&memory->l1i, line))
        return requested;
    memory->counters.icache_misses++;
    Level level = find_line(memory, line, requested);
    Time prefetched = prefetch_by_stream(&memory->code_prefetcher, line, 0, requested);
    Time *link = &memory->code_link_free;
    *link = later(*link, requested) + cpu->memory.interval[level];
    return later(*link, LESSER(prefetched, requested) + cpu->memory.latency[level]);
}
