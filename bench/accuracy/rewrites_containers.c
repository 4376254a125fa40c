/* Rewrites of the tuning set: lists, trees, heaps and sorting. */
#include "kernel.h"

#include <stdlib.h>
#include <string.h>

typedef struct Link {
    struct Link *next;
    uint64_t value;
} Link;

static uint64_t sum_list(void)
{
    enum { LINKS = COUNT / 4, STEP = 40503 };
    static Link links[LINKS];
    if (!links[0].next)
        for (size_t i = 0, at = 0; i < LINKS; i++) {
            size_t next = (at * 5 + STEP) % LINKS;
            links[at] = (Link){&links[next], numbers[i]};
            at = next;
        }
    uint64_t sum = 0;
    const Link *link = links;
    for (size_t i = 0; i < COUNT; i++, link = link->next)
        sum += link->value;
    return sum;
}

static uint64_t sum_array(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += numbers[i % (COUNT / 4)];
    return sum;
}

typedef struct {
    uint32_t key;
    char rest[60];
} Record;

static uint64_t scan_records(void)
{
    static Record records[COUNT / 4];
    if (!records[0].key)
        for (size_t i = 0; i < COUNT / 4; i++)
            records[i].key = numbers[i];
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += records[i % (COUNT / 4)].key;
    return sum;
}

enum { TO_SORT = COUNT / 8 };

static int compare_numbers(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static uint64_t sort_by_comparing(void)
{
    memcpy(scratch, numbers, TO_SORT * sizeof *scratch);
    qsort(scratch, TO_SORT, sizeof *scratch, compare_numbers);
    return scratch[1000];
}

static uint64_t sort_by_radix(void)
{
    const uint32_t *from = numbers;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t starts[257] = {0}, *to = shift & 8 ? scratch : scratch + TO_SORT;
        for (size_t i = 0; i < TO_SORT; i++)
            starts[(from[i] >> shift & 255) + 1]++;
        for (size_t digit = 0; digit < 256; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < TO_SORT; i++)
            to[starts[from[i] >> shift & 255]++] = from[i];
        from = to;
    }
    return scratch[1000];
}

// NOLINTNEXTLINE(misc-no-recursion)
static OUT_OF_LINE uint64_t subtree_sum(size_t node)
{
    return node < COUNT ? numbers[node] + subtree_sum(2 * node) + opaque(subtree_sum(2 * node + 1))
                        : 0;
}

static uint64_t tree_by_recursion(void)
{
    return subtree_sum(1);
}

static uint64_t tree_by_stack(void)
{
    size_t pending[64] = {1}, depth = 1;
    uint64_t sum = 0;
    while (depth) {
        size_t node = pending[--depth];
        sum += numbers[node];
        if (2 * node < COUNT) {
            pending[depth++] = 2 * node + 1;
            pending[depth++] = 2 * node;
        }
    }
    return sum;
}

enum { CHAINS = 4, CHAIN_LENGTH = COUNT / 16, LAPS = 2 };
static Link chains[CHAINS][CHAIN_LENGTH];

static void link_chains(void)
{
    if (chains[0][0].next)
        return;
    for (size_t chain = 0; chain < CHAINS; chain++)
        for (size_t i = 0; i < CHAIN_LENGTH; i++) {
            size_t next = (i * 1237 + 2 * chain + 1) % CHAIN_LENGTH;
            chains[chain][i] = (Link){&chains[chain][next], numbers[chain * CHAIN_LENGTH + i]};
        }
}

static uint64_t chains_in_turn(void)
{
    link_chains();
    uint64_t sum = 0;
    for (size_t chain = 0; chain < CHAINS; chain++) {
        const Link *link = chains[chain];
        for (size_t i = 0; i < (size_t)LAPS * CHAIN_LENGTH; i++, link = link->next)
            sum += link->value;
    }
    return sum;
}

static uint64_t chains_in_step(void)
{
    link_chains();
    uint64_t sum = 0;
    const Link *a = chains[0], *b = chains[1], *c = chains[2], *d = chains[3];
    for (size_t i = 0; i < (size_t)LAPS * CHAIN_LENGTH; i++) {
        sum += a->value + b->value + c->value + d->value;
        a = a->next;
        b = b->next;
        c = c->next;
        d = d->next;
    }
    return sum;
}

static size_t earlier(const uint32_t *heap, size_t a, size_t b)
{
    return a + ((b - a) & -(size_t)(heap[b] < heap[a]));
}

static size_t earliest_of_two(const uint32_t *heap, size_t first)
{
    if (heap[first + 1] < heap[first])
        return opaque(first + 1);
    return first;
}

static size_t earliest_of_four(const uint32_t *heap, size_t first)
{
    return earlier(heap, earlier(heap, first, first + 1), earlier(heap, first + 2, first + 3));
}

/* A timer queue: the earliest timer fires and is set again. */
static ALWAYS_INLINE uint64_t run_timers(size_t arity)
{
    enum { TIMERS = 5461 }; /* a whole number of families for both arities */
    uint32_t *heap = scratch;
    for (uint32_t i = 0; i < TIMERS; i++)
        heap[i] = 11 * i;
    for (size_t i = 0; i < COUNT / 8; i++) {
        uint32_t due = heap[0] + (numbers[i] >> 16);
        size_t hole = 0;
        for (size_t first; (first = arity * hole + 1) < TIMERS;) {
            size_t least =
                arity == 2 ? earliest_of_two(heap, first) : earliest_of_four(heap, first);
            if (heap[least] >= due)
                break;
            heap[hole] = heap[least];
            hole = least;
        }
        heap[hole] = due;
    }
    return heap[0];
}

static uint64_t timers_in_binary_heap(void)
{
    return run_timers(2);
}

static uint64_t timers_in_four_way_heap(void)
{
    return run_timers(4);
}

enum { LEVELS = 18, RANKS = 1 << LEVELS, QUERIES = COUNT / 16, RANK_SHIFT = 32 - LEVELS };

static uint64_t rank_in_sorted(void)
{
    static uint32_t keys[RANKS];
    if (!keys[1])
        for (uint32_t rank = 0; rank < RANKS; rank++)
            keys[rank] = rank << RANK_SHIFT;
    uint64_t sum = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        size_t rank = 0;
        for (size_t half = RANKS / 2; half; half /= 2)
            rank += half & -(size_t)(keys[rank + half] <= numbers[i]);
        sum += rank;
    }
    return sum;
}

static uint64_t rank_in_level_order(void)
{
    static uint32_t keys[RANKS];
    if (!keys[1])
        for (uint32_t rank = 1; rank < RANKS; rank++)
            keys[(RANKS + rank) >> (__builtin_ctz(rank) + 1)] = rank << RANK_SHIFT;
    uint64_t sum = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        size_t node = 1;
        while (node < RANKS)
            node = 2 * node + (keys[node] <= numbers[i]);
        sum += node - RANKS;
    }
    return sum;
}

static void insertion_sort(uint32_t *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t item = items[i];
        size_t at = i;
        for (; at && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void quicksort(uint32_t *items, size_t count, size_t cutoff)
{
    if (count <= cutoff) {
        insertion_sort(items, count);
        return;
    }
    uint32_t pivot = items[count - 1];
    size_t smaller = 0;
    for (size_t i = 0; i < count; i++)
        if (items[i] <= pivot) {
            uint32_t item = items[i];
            items[i] = items[smaller];
            items[smaller++] = item;
        }
    quicksort(items, smaller - 1, cutoff);
    quicksort(items + smaller, count - smaller, cutoff);
}

static uint64_t sort_batches(size_t cutoff)
{
    enum { BATCH = 32 };
    memcpy(scratch, numbers, TO_SORT * sizeof *scratch);
    for (size_t start = 0; start < TO_SORT; start += BATCH)
        quicksort(scratch + start, BATCH, cutoff);
    return scratch[1000];
}

static uint64_t quicksort_throughout(void)
{
    return sort_batches(1);
}

static uint64_t quicksort_with_cutoff(void)
{
    return sort_batches(20);
}

typedef struct Node {
    struct Node *children[2];
    uint32_t key;
} Node;

enum { TREES = 512, TREE_SIZE = 64 };

static uint64_t insert(Node **place, Node *node, uint32_t key)
{
    uint64_t depth = 0;
    for (; *place; depth++)
        place = &(*place)->children[key > (*place)->key];
    *node = (Node){.key = key};
    *place = node;
    return depth;
}

static void free_tree(Node *node)
{
    if (!node)
        return;
    free_tree(node->children[0]);
    free_tree(node->children[1]);
    free(node);
}

static uint64_t trees_on_heap(void)
{
    uint64_t depths = 0;
    for (size_t tree = 0; tree < TREES; tree++) {
        Node *root = NULL;
        for (size_t i = 0; i < TREE_SIZE; i++)
            depths += insert(&root, malloc(sizeof(Node)), numbers[tree * TREE_SIZE + i]);
        free_tree(root);
    }
    return depths;
}

static uint64_t trees_in_arena(void)
{
    uint64_t depths = 0;
    for (size_t tree = 0; tree < TREES; tree++) {
        Node *root = NULL, *arena = malloc(TREE_SIZE * sizeof *arena);
        for (size_t i = 0; i < TREE_SIZE; i++)
            depths += insert(&root, &arena[i], numbers[tree * TREE_SIZE + i]);
        free(arena);
    }
    return depths;
}

const Rewrite containers_rewrites[] = {
    {"array-for-list", sum_list, sum_array},
    {"column-of-keys", scan_records, sum_array},
    {"radix-sort", sort_by_comparing, sort_by_radix},
    {"explicit-stack", tree_by_recursion, tree_by_stack},
    {"interleaved-lists", chains_in_turn, chains_in_step},
    {"four-way-heap", timers_in_binary_heap, timers_in_four_way_heap},
    {"level-order-search", rank_in_sorted, rank_in_level_order},
    {"insertion-cutoff", quicksort_throughout, quicksort_with_cutoff},
    {"arena", trees_on_heap, trees_in_arena},
    {0},
};
