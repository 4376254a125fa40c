/* Rewrites of the tuning set: strings, parsing, containers and dispatch. */
#include "kernel.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The text as strings of 2 to 65 letters, each after the end of the last. */
static const char *strings(void)
{
    static char cut[COUNT + 1];
    if (!cut[0]) {
        memcpy(cut, text, COUNT);
        for (size_t end = 9; end < COUNT - 1; end += 3 + numbers[end] % 64)
            cut[end] = 0;
    }
    return cut;
}

static ALWAYS_INLINE uint64_t make_slugs(bool measure_once)
{
    char *slug = (char *)opaque((uintptr_t)scratch);
    uint64_t sum = 0;
    for (const char *from = strings(), *end = from + COUNT; from < end;) {
        size_t length = strlen(from);
        for (size_t i = 0; i < (measure_once ? length : strlen(from)); i++)
            slug[i] = (char)(from[i] | 0x20);
        sum += (uint64_t)slug[length / 2];
        from += length + 1;
    }
    return sum;
}

static uint64_t strlen_each_time(void)
{
    return make_slugs(false);
}

static uint64_t strlen_once(void)
{
    return make_slugs(true);
}

static ALWAYS_INLINE uint64_t join_strings(bool track_end)
{
    enum { PIECES = 48, PASSES = 4 };
    char *joined = (char *)scratch;
    uint64_t sum = 0;
    for (size_t pass = 0; pass < PASSES; pass++)
        for (const char *from = strings(), *last = from + COUNT; from < last;) {
            char *end = joined;
            *end = 0;
            for (size_t piece = 0; piece < PIECES && from < last; piece++) {
                size_t length = strlen(from);
                end = track_end ? end : joined + strlen(joined);
                memcpy(end, from, length + 1);
                end += length;
                from += length + 1;
            }
            sum += (uint64_t)(end - joined);
        }
    return sum;
}

static uint64_t append_by_searching(void)
{
    return join_strings(false);
}

static uint64_t append_at_known_end(void)
{
    return join_strings(true);
}

static const char separators[] = " \t\n,.;:()";

static uint64_t words_by_strchr(void)
{
    uint64_t words = 0;
    bool in_gap = true;
    for (size_t i = 0; i < COUNT; i++) {
        bool separates = strchr(separators, text[i]);
        words += in_gap & !separates;
        in_gap = separates;
    }
    return words;
}

static uint64_t words_by_table(void)
{
    bool separates[256] = {0}, in_gap = true;
    for (const char *separator = separators; *separator; separator++)
        separates[(uint8_t)*separator] = true;
    uint64_t words = 0;
    for (size_t i = 0; i < COUNT; i++) {
        words += in_gap & !separates[(uint8_t)text[i]];
        in_gap = separates[(uint8_t)text[i]];
    }
    return words;
}

/* Numbers of one to nine digits, each followed by a comma. */
static const char *number_list(void)
{
    static char list[COUNT];
    if (!list[0])
        for (size_t at = 0; at < COUNT - 16; list[at++] = ',')
            for (size_t digits = 1 + numbers[at] / 16 % 9; digits; digits--, at++)
                list[at] = (char)('0' + numbers[at] % 10);
    return list;
}

static uint64_t parse_with_strtoul(void)
{
    uint64_t sum = 0;
    char *end;
    for (const char *at = number_list(); *at; at = end + 1)
        sum += strtoul(at, &end, 10);
    return sum;
}

static uint64_t parse_by_hand(void)
{
    uint64_t sum = 0;
    for (const char *at = number_list(); *at; at++) {
        uint64_t value = 0;
        for (; *at >= '0' && *at <= '9'; at++)
            value = 10 * value + (uint64_t)(*at - '0');
        sum += value;
    }
    return sum;
}

enum { RUN = COUNT / 2 };

/* Two ascending runs, each closed by a sentinel. */
static const uint32_t *sorted_run(size_t which)
{
    static uint32_t runs[2][RUN + 1];
    uint32_t *run = runs[which];
    if (!run[RUN]) {
        for (size_t i = 1; i < RUN; i++)
            run[i] = run[i - 1] + numbers[which * RUN + i] % 1000;
        run[RUN] = UINT32_MAX;
    }
    return run;
}

static uint64_t merge_branchy(void)
{
    const uint32_t *left = sorted_run(0), *right = sorted_run(1);
    for (size_t i = 0; i < COUNT; i++)
        if (*left <= *right) {
            KEEP_BRANCH();
            scratch[i] = *left++;
        } else {
            scratch[i] = *right++;
        }
    return scratch[RUN];
}

/* Works from both ends, so that two chains of comparisons overlap. */
static uint64_t merge_branchless(void)
{
    const uint32_t *left = sorted_run(0), *right = sorted_run(1);
    const uint32_t *left_end = left + RUN, *right_end = right + RUN;
    for (size_t i = 0; i < RUN; i++) {
        size_t first_is_left = *left <= *right, last_is_left = left_end[-1] > right_end[-1];
        uint32_t first = LESSER(*left, *right), last = GREATER(left_end[-1], right_end[-1]);
        scratch[i] = first;
        scratch[COUNT - 1 - i] = last;
        left += first_is_left;
        right += 1 - first_is_left;
        left_end -= last_is_left;
        right_end -= 1 - last_is_left;
    }
    return scratch[RUN];
}

enum { BUCKET_BITS = 14, LOOKUPS = COUNT / 2, DISTINCT_KEYS = 20000 };

static uint32_t key_at(size_t i)
{
    return numbers[numbers[i] % DISTINCT_KEYS] | 1;
}

static size_t slot_of(uint32_t key, unsigned bits)
{
    return key * 0x9e3779b1 >> (32 - bits);
}

static uint64_t count_in_chains(void)
{
    static struct Entry {
        struct Entry *next;
        uint32_t key, count;
    } entries[DISTINCT_KEYS], *buckets[1 << BUCKET_BITS];
    memset(buckets, 0, sizeof buckets);
    uint64_t sum = 0;
    for (size_t i = 0, used = 0; i < LOOKUPS; i++) {
        uint32_t key = key_at(i);
        struct Entry **place = &buckets[slot_of(key, BUCKET_BITS)];
        while (*place && (*place)->key != key)
            place = &(*place)->next;
        if (!*place) {
            entries[used] = (struct Entry){.key = key};
            *place = &entries[used++];
        }
        sum += ++(*place)->count;
    }
    return sum;
}

static uint64_t count_in_open_table(void)
{
    enum { SLOT_BITS = BUCKET_BITS + 2, SLOTS = 1 << SLOT_BITS };
    static struct {
        uint32_t key, count;
    } slots[SLOTS];
    memset(slots, 0, sizeof slots);
    uint64_t sum = 0;
    for (size_t i = 0; i < LOOKUPS; i++) {
        uint32_t key = key_at(i);
        size_t slot = slot_of(key, SLOT_BITS);
        while (slots[slot].key && slots[slot].key != key)
            slot = (slot + 1) % SLOTS;
        slots[slot].key = key;
        sum += ++slots[slot].count;
    }
    return sum;
}

static ALWAYS_INLINE uint64_t fill_vectors(size_t factor, size_t increment)
{
    enum { VECTORS = 1024 };
    uint64_t sum = 0;
    for (size_t vector = 0; vector < VECTORS; vector++) {
        size_t room = 1, count = 1 + numbers[vector] % 200;
        uint32_t *items = malloc(sizeof *items);
        for (size_t i = 0; i < count; i++) {
            if (i == room) {
                room = factor * room + increment;
                uint32_t *grown = realloc(items, room * sizeof *items);
                if (!grown)
                    abort();
                items = grown;
            }
            items[i] = numbers[vector + i];
        }
        sum += items[count - 1];
        free(items);
    }
    return sum;
}

static uint64_t grow_by_steps(void)
{
    return fill_vectors(1, 4);
}

static uint64_t grow_by_doubling(void)
{
    return fill_vectors(2, 4);
}

typedef struct {
    const uint32_t *cells;
    size_t rows, columns;
} Grid;

static ALWAYS_INLINE uint32_t cell(const Grid *grid, size_t row, size_t column)
{
    if (row >= grid->rows || column >= grid->columns)
        abort();
    return grid->cells[row * grid->columns + column];
}

static OUT_OF_LINE uint32_t cell_by_call(const Grid *grid, size_t row, size_t column)
{
    return cell(grid, row, column);
}

static ALWAYS_INLINE uint64_t count_slopes(uint32_t get(const Grid *, size_t, size_t))
{
    Grid grid = {numbers, opaque(SIDE), opaque(SIDE)};
    uint64_t slopes = 0;
    for (size_t row = 1; row < grid.rows; row++)
        for (size_t column = 1; column < grid.columns; column++)
            slopes += get(&grid, row - 1, column) > get(&grid, row, column - 1);
    return slopes;
}

static uint64_t accessor_called(void)
{
    return count_slopes(cell_by_call);
}

static uint64_t accessor_inlined(void)
{
    return count_slopes(cell);
}

/* The store to `matches` may change the row, so its last cell is loaded again unless carried. */
static ALWAYS_INLINE uint64_t edit_distance(bool carry)
{
    uint16_t *row = (uint16_t *)opaque((uintptr_t)scratch);
    char *matches = (char *)opaque((uintptr_t)(scratch + SIDE));
    for (size_t j = 0; j < SIDE; j++)
        row[j] = (uint16_t)j;
    for (size_t i = 1; i < SIDE; i++) {
        uint32_t diagonal = row[0], left = row[0] = (uint16_t)i;
        for (size_t j = 1; j < SIDE; j++) {
            bool same = text[SIDE + i] == text[j];
            uint32_t above = row[j], beside = carry ? left : row[j - 1];
            uint32_t best = (uint32_t)opaque(LESSER(above + 1, diagonal + !same));
            left = LESSER(best, beside + 1);
            row[j] = (uint16_t)left;
            matches[j] = same;
            diagonal = above;
        }
    }
    return row[SIDE - 1];
}

static uint64_t neighbour_reloaded(void)
{
    return edit_distance(false);
}

static uint64_t neighbour_carried(void)
{
    return edit_distance(true);
}

typedef enum {
    PUSH,
    LOAD,
    STORE,
    ADD,
    MULTIPLY,
    XOR,
    ADD_CONSTANT,
    XOR_LOCAL,
    MULTIPLY_LOCAL,
    REPEAT
} Opcode;

typedef struct {
    uint8_t opcode, operand;
} Instruction;

static OUT_OF_LINE uint64_t run_stack_machine(const Instruction *program)
{
    uint64_t stack[8] = {0}, locals[3] = {1, 2, 3}, *top = stack;
    size_t rounds = COUNT / 16;
    for (const Instruction *next = program; rounds;) {
        Instruction instruction = *next++;
        switch (instruction.opcode) {
        case PUSH:
            *++top = instruction.operand;
            break;
        case LOAD:
            *++top = locals[instruction.operand];
            break;
        case STORE:
            locals[instruction.operand] = *top--;
            break;
        case ADD:
            top--;
            top[0] += top[1];
            break;
        case MULTIPLY:
            top--;
            top[0] *= top[1];
            break;
        case XOR:
            top--;
            top[0] ^= top[1];
            break;
        case ADD_CONSTANT:
            *top += instruction.operand;
            break;
        case XOR_LOCAL:
            *top ^= locals[instruction.operand];
            break;
        case MULTIPLY_LOCAL:
            *top *= locals[instruction.operand];
            break;
        default:
            next = program;
            rounds--;
        }
    }
    return locals[0] + locals[1];
}

static uint64_t plain_opcodes(void)
{
    static const Instruction program[] = {
        {LOAD, 0},     {PUSH, 7},  {ADD, 0},   {LOAD, 1},   {XOR, 0},  {LOAD, 2}, {MULTIPLY, 0},
        {PUSH, 9},     {ADD, 0},   {LOAD, 0},  {XOR, 0},    {PUSH, 2}, {ADD, 0},  {LOAD, 2},
        {MULTIPLY, 0}, {STORE, 0}, {LOAD, 1},  {PUSH, 1},   {ADD, 0},  {LOAD, 2}, {XOR, 0},
        {PUSH, 4},     {ADD, 0},   {STORE, 1}, {REPEAT, 0},
    };
    return run_stack_machine(program);
}

static uint64_t fused_opcodes(void)
{
    static const Instruction program[] = {
        {LOAD, 0},         {ADD_CONSTANT, 7}, {XOR_LOCAL, 1},    {MULTIPLY_LOCAL, 2},
        {ADD_CONSTANT, 9}, {XOR_LOCAL, 0},    {ADD_CONSTANT, 2}, {MULTIPLY_LOCAL, 2},
        {STORE, 0},        {LOAD, 1},         {ADD_CONSTANT, 1}, {XOR_LOCAL, 2},
        {ADD_CONSTANT, 4}, {STORE, 1},        {REPEAT, 0},
    };
    return run_stack_machine(program);
}

const Rewrite data_rewrites[] = {
    {"hoisted-strlen", strlen_each_time, strlen_once},
    {"tracked-append", append_by_searching, append_at_known_end},
    {"class-table", words_by_strchr, words_by_table},
    {"own-parsing", parse_with_strtoul, parse_by_hand},
    {"branchless-merge", merge_branchy, merge_branchless},
    {"open-addressing", count_in_chains, count_in_open_table},
    {"geometric-growth", grow_by_steps, grow_by_doubling},
    {"inline-accessor", accessor_called, accessor_inlined},
    {"carried-neighbour", neighbour_reloaded, neighbour_carried},
    {"fused-opcodes", plain_opcodes, fused_opcodes},
    {0},
};
