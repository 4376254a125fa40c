/* Held-out rewrites: graphs, sorting, objects and allocation.
 * They were written without sight of the model or its results. Do not tune on them. */
#include "kernel.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static ALWAYS_INLINE uint32_t find_root(uint32_t *parents, uint32_t member, bool halve)
{
    for (; parents[member] != member; member = parents[member])
        if (halve)
            parents[member] = parents[parents[member]];
    return member;
}

static ALWAYS_INLINE uint64_t unite_sets(bool halve)
{
    enum { MEMBERS = 1 << 14, LINKS = 4 * MEMBERS };
    uint32_t *parents = scratch;
    for (uint32_t member = 0; member < MEMBERS; member++)
        parents[member] = member;
    uint64_t unions = 0;
    for (size_t link = 0; link < LINKS; link++) {
        uint32_t left = find_root(parents, numbers[link] % MEMBERS, halve);
        uint32_t right = find_root(parents, (numbers[link] >> 16) % MEMBERS, halve);
        parents[GREATER(left, right)] = LESSER(left, right);
        unions += left != right;
    }
    return unions;
}

static uint64_t paths_kept(void)
{
    return unite_sets(false);
}

static uint64_t paths_halved(void)
{
    return unite_sets(true);
}

enum { VERTICES = 1 << 14, EDGES = 8 * VERTICES };

typedef struct Edge {
    const struct Edge *next;
    uint32_t target;
} Edge;

/* The same edges as lists, and packed in the order of their sources. */
typedef struct {
    Edge edges[EDGES];
    const Edge *lists[VERTICES];
    uint32_t starts[VERTICES + 1], targets[EDGES];
} Graph;

static const Graph *random_graph(void)
{
    static Graph graph;
    if (graph.starts[VERTICES])
        return &graph;
    for (size_t i = 0; i < EDGES; i++) {
        const Edge **list = &graph.lists[numbers[i] % VERTICES];
        graph.edges[i] = (Edge){*list, (numbers[i] >> 16) % VERTICES};
        *list = &graph.edges[i];
    }
    for (uint32_t vertex = 0, packed = 0; vertex < VERTICES; vertex++) {
        for (const Edge *edge = graph.lists[vertex]; edge; edge = edge->next)
            graph.targets[packed++] = edge->target;
        graph.starts[vertex + 1] = packed;
    }
    return &graph;
}

static uint32_t *enqueue_if_new(uint32_t *tail, uint8_t *depths, uint32_t vertex, uint8_t depth)
{
    if (!depths[vertex]) {
        depths[vertex] = depth;
        *tail++ = vertex;
    }
    return tail;
}

static ALWAYS_INLINE uint64_t search_breadth_first(bool packed)
{
    const Graph *graph = random_graph();
    uint8_t depths[VERTICES] = {0};
    uint64_t sum = 0;
    uint32_t *tail = enqueue_if_new(scratch, depths, 0, 1);
    for (const uint32_t *head = scratch; head < tail; head++) {
        uint32_t vertex = *head;
        uint8_t depth = (uint8_t)(depths[vertex] + 1);
        sum += depth;
        if (packed)
            for (size_t i = graph->starts[vertex], end = graph->starts[vertex + 1]; i < end; i++)
                tail = enqueue_if_new(tail, depths, graph->targets[i], depth);
        else
            for (const Edge *edge = graph->lists[vertex]; edge; edge = edge->next)
                tail = enqueue_if_new(tail, depths, edge->target, depth);
    }
    return sum;
}

static uint64_t edges_in_lists(void)
{
    return search_breadth_first(false);
}

static uint64_t edges_packed(void)
{
    return search_breadth_first(true);
}

enum { WINDOW = 5, WINDOWS = COUNT / 2 };

static uint64_t medians_by_insertion(void)
{
    uint64_t sum = 0;
    for (size_t start = 0; start < WINDOWS; start++) {
        uint32_t sorted[WINDOW];
        for (size_t i = 0; i < WINDOW; i++) {
            size_t place = i;
            for (; place && sorted[place - 1] > numbers[start + i]; place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = numbers[start + i];
        }
        sum += sorted[WINDOW / 2];
    }
    return sum;
}

static ALWAYS_INLINE void put_in_order(uint32_t *low, uint32_t *high)
{
    uint32_t least = LESSER(*low, *high);
    *high = GREATER(*low, *high);
    *low = least;
}

static uint64_t medians_by_network(void)
{
    uint64_t sum = 0;
    for (size_t start = 0; start < WINDOWS; start++) {
        const uint32_t *window = numbers + opaque(start);
        uint32_t a = window[0], b = window[1], c = window[2], d = window[3], e = window[4];
        put_in_order(&a, &b);
        put_in_order(&d, &e);
        put_in_order(&a, &d);
        put_in_order(&b, &e);
        put_in_order(&b, &c);
        put_in_order(&c, &d);
        put_in_order(&b, &c);
        sum += c;
    }
    return sum;
}

enum { NAMES = 6000 };

typedef struct {
    uint32_t prefix; /* the first four letters, the first highest */
    uint32_t offset; /* into the text */
} Name;

static ALWAYS_INLINE bool precedes(Name left, Name right, bool use_prefix)
{
    if (use_prefix && left.prefix != right.prefix)
        return left.prefix < right.prefix;
    return strcmp(text + left.offset, text + right.offset) < 0;
}

static ALWAYS_INLINE uint64_t shell_sort_names(bool use_prefix)
{
    static Name names[NAMES];
    for (size_t i = 0; i < NAMES; i++) {
        names[i] = (Name){.offset = (uint32_t)i * (COUNT / NAMES)};
        for (size_t letter = 0; use_prefix && letter < 4; letter++)
            names[i].prefix = names[i].prefix << 8 | (uint8_t)text[names[i].offset + letter];
    }
    for (size_t gap = 3280; gap; gap /= 3)
        for (size_t i = gap; i < NAMES; i++) {
            Name name = names[i];
            size_t place = i;
            for (; place >= gap && precedes(name, names[place - gap], use_prefix); place -= gap)
                names[place] = names[place - gap];
            names[place] = name;
        }
    return names[NAMES / 2].offset;
}

static uint64_t sort_by_strings(void)
{
    return shell_sort_names(false);
}

static uint64_t sort_by_prefixes(void)
{
    return shell_sort_names(true);
}

static ALWAYS_INLINE uint64_t count_distinct(bool use_generations)
{
    enum { MARKS = 512, BATCH = 16 };
    uint32_t *marks = scratch, mark = 0;
    uint64_t distinct = 0;
    for (size_t start = 0; start < COUNT; start += BATCH) {
        if (!use_generations || !start) {
            memset(marks, 0, opaque(MARKS * sizeof *marks));
            mark = 0;
        }
        mark++;
        for (size_t i = start; i < start + BATCH; i++) {
            size_t item = numbers[i] % MARKS;
            distinct += marks[item] != mark;
            marks[item] = mark;
        }
    }
    return distinct;
}

static uint64_t marks_cleared(void)
{
    return count_distinct(false);
}

static uint64_t marks_by_generation(void)
{
    return count_distinct(true);
}

static ALWAYS_INLINE void add_references(atomic_int *count, int change, bool shared)
{
    if (shared)
        atomic_fetch_add_explicit(count, change, memory_order_acq_rel);
    else
        atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + change,
                              memory_order_relaxed);
}

static ALWAYS_INLINE uint64_t assign_references(bool shared)
{
    enum { OBJECTS = 1024, VARIABLES = 64 };
    static struct Object {
        atomic_int references;
        uint32_t fields[7];
    } objects[OBJECTS];
    struct Object *variables[VARIABLES] = {0};
    for (uint32_t i = 0; i < OBJECTS; i++) {
        atomic_init(&objects[i].references, 1);
        objects[i].fields[0] = i;
    }
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        struct Object *object = &objects[numbers[i] % OBJECTS];
        struct Object **variable = &variables[i % VARIABLES];
        add_references(&object->references, 1, shared);
        if (*variable)
            add_references(&(*variable)->references, -1, shared);
        *variable = object;
        sum += object->fields[0];
    }
    return sum + (uint64_t)objects[numbers[COUNT - 1] % OBJECTS].references;
}

static uint64_t plain_references(void)
{
    return assign_references(false);
}

static uint64_t atomic_references(void)
{
    return assign_references(true);
}

static ALWAYS_INLINE uint64_t transfer(size_t account_words)
{
    enum { ACCOUNTS = 1 << 13 };
    for (size_t account = 0; account < ACCOUNTS; account++)
        scratch[account * account_words] = 0;
    for (size_t i = 0; i < COUNT; i++) {
        uint32_t order = numbers[i], amount = order >> 26;
        scratch[order % ACCOUNTS * account_words] -= amount;
        scratch[order / ACCOUNTS % ACCOUNTS * account_words] += amount;
    }
    return scratch[99 * account_words];
}

static uint64_t accounts_dense(void)
{
    return transfer(1);
}

static uint64_t accounts_padded(void)
{
    return transfer(32);
}

typedef uint64_t Method(uint64_t);

typedef struct Class {
    const struct Class *parent;
    uint32_t selectors[4];
    Method *method;
} Class;

static uint64_t method_add(uint64_t value)
{
    return value + 7;
}

static uint64_t method_rotate(uint64_t value)
{
    return value << 5 | value >> 59;
}

static uint64_t method_scale(uint64_t value)
{
    return value * 3;
}

static OUT_OF_LINE Method *find_method(const Class *type, uint32_t selector)
{
    for (; type; type = type->parent)
        for (size_t i = 0; i < sizeof type->selectors / sizeof *type->selectors; i++)
            if (type->selectors[i] == selector)
                return type->method;
    abort();
}

static ALWAYS_INLINE uint64_t send_messages(bool cache)
{
    enum { SITES = 6, ROUNDS = COUNT / 16 };
    static const Class root = {NULL, {0, 3, 6, 9}, method_add};
    static const Class middle = {&root, {1, 4, 7, 10}, method_rotate};
    static const Class leaves[] = {{&middle, {2, 5, 8, 11}, method_scale},
                                   {&middle, {11, 8, 5, 2}, method_add}};
    struct {
        const Class *type;
        Method *method;
    } sites[SITES] = {0};
    uint64_t value = 1;
    for (size_t round = 0; round < ROUNDS; round++) {
        const Class *type = &leaves[numbers[round] % 32 == 0];
        for (uint32_t site = 0; site < SITES; site++) {
            if (!cache || !sites[site].method || sites[site].type != type) {
                sites[site].type = type;
                sites[site].method = find_method(type, 2 * site);
            }
            value = sites[site].method(value);
        }
    }
    return value;
}

static uint64_t methods_looked_up(void)
{
    return send_messages(false);
}

static uint64_t methods_cached(void)
{
    return send_messages(true);
}

typedef struct {
    size_t size;
    char *body;
} Message;

static ALWAYS_INLINE Message *new_message(const char *body, size_t size, bool one_block)
{
    Message *message = malloc(sizeof *message + (one_block ? size : 0));
    if (!message)
        abort();
    message->size = size;
    message->body = one_block ? (char *)(message + 1) : malloc(size);
    if (!message->body)
        abort();
    memcpy(message->body, body, size);
    return message;
}

static ALWAYS_INLINE uint64_t queue_messages(bool one_block)
{
    enum { QUEUED = 64, MESSAGES = COUNT / 10 };
    static Message *queue[QUEUED];
    uint64_t sum = 0;
    for (size_t i = 0; i < MESSAGES + QUEUED; i++) {
        Message *oldest = queue[i % QUEUED];
        if (oldest) {
            sum += (uint64_t)oldest->body[oldest->size - 1];
            if (!one_block)
                free(oldest->body);
            free(oldest);
        }
        queue[i % QUEUED] =
            i < MESSAGES ? new_message(text + i, opaque(33 + numbers[i] % 32), one_block) : NULL;
    }
    return sum;
}

static uint64_t body_apart(void)
{
    return queue_messages(false);
}

static uint64_t body_behind_header(void)
{
    return queue_messages(true);
}

const Rewrite held_out_structures_rewrites[] = {
    {"path-halving", paths_kept, paths_halved},
    {"packed-adjacency", edges_in_lists, edges_packed},
    {"median-network", medians_by_insertion, medians_by_network},
    {"key-prefix", sort_by_strings, sort_by_prefixes},
    {"generation-marks", marks_cleared, marks_by_generation},
    {"atomic-references", plain_references, atomic_references},
    {"padded-records", accounts_dense, accounts_padded},
    {"method-cache", methods_looked_up, methods_cached},
    {"single-allocation", body_apart, body_behind_header},
    {0},
};
