/* Probes of the caches, the TLBs and the structures that bound how many misses overlap. */
#include "assembly.h"
#include "kernel.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { LINE = 64, PAGE = 4096, KIB = 1024, MIB = KIB * KIB, ARENA = 128 * MIB, CHAINS = 32 };

static char *arena;
static size_t span;         /* bytes of the arena that the current probe uses */
static size_t ring_spacing; /* 0 if the arena holds no ring */
static void *heads[CHAINS]; /* evenly spaced around the ring of pointers */

static void use_arena(size_t size)
{
    if (!arena) {
        arena = aligned_alloc(PAGE, ARENA);
        if (!arena)
            err(1, "no memory for the probes");
        for (size_t offset = 0; offset < ARENA; offset += PAGE)
            arena[offset] = 1;
    }
    span = size;
    ring_spacing = 0;
}

/* Links one line in every `spacing` bytes into a ring, in random order. */
static void link_ring(size_t size, size_t spacing)
{
    if (span == size && ring_spacing == spacing)
        return;
    use_arena(size);
    ring_spacing = spacing;
    size_t count = size / spacing;
    void ***nodes = calloc(count, sizeof *nodes);
    if (!nodes)
        err(1, "no memory for the probes");
    for (size_t i = 0; i < count; i++) {
        size_t other = random_number() % (i + 1);
        nodes[i] = nodes[other];
        nodes[other] = (void **)(arena + i * spacing + random_number() % (spacing / LINE) * LINE);
    }
    for (size_t i = 0; i < count; i++)
        *nodes[i] = nodes[(i + 1) % count];
    for (size_t chain = 0; chain < CHAINS; chain++)
        heads[chain] = nodes[chain * count / CHAINS];
    free(nodes);
}

#define PREPARE(name, call)                                                                        \
    static void name(void)                                                                         \
    {                                                                                              \
        call;                                                                                      \
    }
PREPARE(ring_l2, link_ring((size_t)128 * KIB, LINE))
PREPARE(ring_l3, link_ring((size_t)2 * MIB, LINE))
PREPARE(ring_l3_middle, link_ring((size_t)4 * MIB, LINE))
PREPARE(ring_l3_half, link_ring((size_t)8 * MIB, LINE))
PREPARE(ring_l3_large, link_ring((size_t)16 * MIB, LINE))
PREPARE(ring_memory, link_ring(ARENA, (size_t)2 * LINE))
PREPARE(ring_l2_tlb, link_ring((size_t)128 * PAGE, PAGE))
PREPARE(ring_page_walk, link_ring((size_t)4096 * PAGE, PAGE))
PREPARE(span_l2, use_arena((size_t)128 * KIB))
PREPARE(span_l3, use_arena((size_t)2 * MIB))
PREPARE(span_memory, use_arena(ARENA))

static uint64_t chase(void)
{
    /* Once round any ring that could fit a cache, so that the first run warms it. */
    size_t steps = span == ARENA ? 1 << 15 : GREATER(span / ring_spacing, 1 << 16);
    void **node = heads[0];
    for (size_t step = 0; step < steps; step++)
        node = *node;
    heads[0] = node;
    return steps;
}

/* So many million cycles of other work, in which neighbours evict the ring. They count too. */
static uint64_t chase_after(unsigned millions)
{
    uint64_t product = 3;
    for (unsigned step = 0; step < millions * (1000000 / 3); step++)
        product = opaque(product * product); /* three cycles */
    return chase();
}

static uint64_t chase_after_8(void)
{
    return chase_after(8);
}

static uint64_t chase_after_32(void)
{
    return chase_after(32);
}

static uint64_t chase_many(void)
{
    enum { STEPS = 1 << 12 };
    for (size_t step = 0; step < STEPS; step++)
        for (size_t chain = 0; chain < CHAINS; chain++)
            heads[chain] = *(void **)heads[chain];
    return (uint64_t)STEPS * CHAINS;
}

static ALWAYS_INLINE uint64_t sweep(size_t stride, int writes)
{
    size_t rounds = GREATER((size_t)16 * MIB / span, 1);
    for (size_t round = 0; round < rounds; round++)
        for (volatile char *at = arena, *end = arena + span; at < end; at += stride)
            if (writes)
                *at = 1;
            else
                (void)*at;
    return rounds * (span / stride);
}

static uint64_t read_lines(void)
{
    return sweep(LINE, 0);
}

static uint64_t read_strided(void)
{
    return sweep((size_t)5 * LINE, 0);
}

static uint64_t read_pages(void)
{
    return sweep(PAGE, 0);
}

static uint64_t write_pages(void)
{
    return sweep(PAGE, 1);
}

static uint64_t write_lines(void)
{
    return sweep(LINE, 1);
}

static uint64_t write_at_random(void)
{
    for (size_t i = 0; i < COUNT; i++)
        arena[numbers[i] & (span - 1)] = 1;
    return COUNT;
}

/* Two independent misses overlap only while the filler between them fits the core. */
#define MISS(head)                                                                                 \
    PER_ISA("mov " #head "(%[data]), %%rax; mov (%%rax), %%rax; mov %%rax, " #head "(%[data])\n",  \
            "ldr x9, [%[data], " #head "]; ldr x9, [x9]; str x9, [%[data], " #head "]\n")
#define OVERLAP_PROBE(name, count, filler)                                                         \
    ASSEMBLY_PROBE(name, 8000, 1, heads,                                                           \
                   MISS(0) TIMES(count, filler) MISS(128) TIMES(count, filler))
#define INDEPENDENT PER_ISA("lea 1(%%rcx), %%rdx", "add x11, x10, 1")
#define WAITING PER_ISA("lea 1(%%rax), %%rdx", "add x11, x9, 1")
#define STORE PER_ISA("mov %%rcx, -8(%%rsp)", "str x10, [sp, -16]!; add sp, sp, 16")
#define MULTIPLYING PER_ISA("imul $3, %%rax, %%rdx", "mul x11, x9, x9")
#define LOADING PER_ISA("mov 8(%%rax), %%rdx", "ldr x11, [x9, 8]")
OVERLAP_PROBE(window_100, 100, INDEPENDENT)
OVERLAP_PROBE(window_140, 140, INDEPENDENT)
OVERLAP_PROBE(window_180, 180, INDEPENDENT)
OVERLAP_PROBE(window_280, 280, INDEPENDENT)
OVERLAP_PROBE(scheduler_40, 40, WAITING)
OVERLAP_PROBE(scheduler_70, 70, WAITING)
OVERLAP_PROBE(scheduler_100, 100, WAITING)
OVERLAP_PROBE(scheduler_multiplies_16, 16, MULTIPLYING)
OVERLAP_PROBE(scheduler_multiplies_32, 32, MULTIPLYING)
OVERLAP_PROBE(scheduler_loads_32, 32, LOADING)
OVERLAP_PROBE(scheduler_loads_72, 72, LOADING)
OVERLAP_PROBE(store_queue_50, 50, STORE)
OVERLAP_PROBE(store_queue_80, 80, STORE)

const Probe memory_probes[] = {
    {"l2_latency", ring_l2, chase},
    {"l3_latency", ring_l3, chase},
    {"l3_after_8_million", ring_l3, chase_after_8},
    {"l3_after_32_million", ring_l3, chase_after_32},
    {"l3_parallel_misses", ring_l3, chase_many},
    {"l3_latency_4_mib", ring_l3_middle, chase},
    {"l3_latency_8_mib", ring_l3_half, chase},
    {"l3_latency_16_mib", ring_l3_large, chase},
    {"memory_latency", ring_memory, chase},
    {"memory_parallel_misses", ring_memory, chase_many},
    {"window_100", ring_memory, window_100},
    {"window_140", ring_memory, window_140},
    {"window_180", ring_memory, window_180},
    {"window_280", ring_memory, window_280},
    {"scheduler_40", ring_memory, scheduler_40},
    {"scheduler_70", ring_memory, scheduler_70},
    {"scheduler_100", ring_memory, scheduler_100},
    {"scheduler_multiplies_16", ring_memory, scheduler_multiplies_16},
    {"scheduler_multiplies_32", ring_memory, scheduler_multiplies_32},
    {"scheduler_loads_32", ring_memory, scheduler_loads_32},
    {"scheduler_loads_72", ring_memory, scheduler_loads_72},
    {"store_queue_50", ring_memory, store_queue_50},
    {"store_queue_80", ring_memory, store_queue_80},
    {"l2_tlb_latency", ring_l2_tlb, chase},
    {"page_walk_latency", ring_page_walk, chase},
    {"page_walkers", ring_page_walk, chase_many},
    {"l2_read_bandwidth", span_l2, read_lines},
    {"l2_write_bandwidth", span_l2, write_lines},
    {"one_set_reads", span_l3, read_pages},
    {"one_set_writes", span_l3, write_pages},
    {"l3_read_bandwidth", span_l3, read_lines},
    {"l3_write_bandwidth", span_l3, write_lines},
    {"l3_stride_prefetch", span_l3, read_strided},
    {"l3_random_writes", span_l3, write_at_random},
    {"memory_read_bandwidth", span_memory, read_lines},
    {"memory_write_bandwidth", span_memory, write_lines},
    {"memory_stride_prefetch", span_memory, read_strided},
    {0},
};
