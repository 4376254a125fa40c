/* Rewrites of the tuning set: data layout, caches and values that pass through memory. */
#include "kernel.h"

#include <stdlib.h>

static uint64_t walk_columns(void)
{
    uint64_t sum = 0, side = opaque(SIDE);
    for (size_t column = 0; column < side; column++)
        for (size_t row = 0; row < side; row++)
            sum += numbers[row * side + column];
    return sum;
}

static uint64_t walk_rows(void)
{
    uint64_t sum = 0, side = opaque(SIDE);
    for (size_t row = 0; row < side; row++)
        for (size_t column = 0; column < side; column++)
            sum += numbers[row * side + column];
    return sum;
}

static uint64_t histogram_single(void)
{
    uint32_t counts[256] = {0};
    for (size_t i = 0; i < COUNT; i++)
        counts[text[i] & 0x60]++;
    return counts[0x60];
}

static uint64_t histogram_split(void)
{
    uint32_t counts[4][256] = {0};
    for (size_t i = 0; i < COUNT; i += 4) {
        counts[0][text[i] & 0x60]++;
        counts[1][text[i + 1] & 0x60]++;
        counts[2][text[i + 2] & 0x60]++;
        counts[3][text[i + 3] & 0x60]++;
    }
    return counts[0][0x60] + counts[1][0x60] + counts[2][0x60] + counts[3][0x60];
}

static uint64_t count_atomically(void)
{
    static uint64_t total;
    total = 0;
    for (size_t i = 0; i < COUNT; i++)
        __atomic_fetch_add(&total, numbers[i] & 3, __ATOMIC_RELAXED);
    return total;
}

static uint64_t count_locally(void)
{
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT; i++)
        total += opaque(numbers[i] & 3);
    return total;
}

static uint64_t fill_buffer(volatile uint32_t *buffer, size_t i)
{
    buffer[0] = numbers[i];
    buffer[3] = numbers[i] >> 3;
    return buffer[0] + buffer[3];
}

static uint64_t buffer_on_heap(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT / 8; i++) {
        uint32_t *buffer = malloc(16 + numbers[i] % 200);
        sum += fill_buffer(buffer, i);
        free(buffer);
    }
    return sum;
}

static uint64_t buffer_on_stack(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT / 8; i++) {
        uint32_t buffer[54];
        sum += fill_buffer(buffer, i);
    }
    return sum;
}

typedef union {
    uint8_t channels[4];
    uint32_t packed;
} Pixel;

static uint64_t pack_through_memory(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        volatile Pixel pixel;
        pixel.channels[0] = (uint8_t)text[i];
        pixel.channels[1] = (uint8_t)i;
        pixel.channels[2] = 0;
        pixel.channels[3] = 1;
        sum += pixel.packed;
    }
    return sum;
}

static uint64_t pack_by_shifts(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += opaque((uint8_t)text[i] | (i & 255) << 8 | 1 << 24);
    return sum;
}

static ALWAYS_INLINE uint64_t transpose(size_t tile)
{
    for (size_t top = 0; top < SIDE; top += tile)
        for (size_t left = 0; left < SIDE; left += tile)
            for (size_t row = top; row < top + tile; row++)
                for (size_t column = left; column < left + tile; column++)
                    scratch[column * SIDE + row] = numbers[row * SIDE + column];
    return scratch[12345];
}

static uint64_t transpose_whole(void)
{
    return transpose(opaque(SIDE));
}

static uint64_t transpose_in_tiles(void)
{
    return transpose(opaque(8));
}

enum { PARTICLES = 4096, TIME_STEPS = 160 };

static uint64_t move_structs(void)
{
    static struct {
        float x, y, z, mass, speed_x, speed_y, speed_z, charge;
    } particles[PARTICLES];
    for (size_t i = 0; i < PARTICLES; i++) {
        particles[i].x = particles[i].y = 0;
        particles[i].speed_x = (float)reals[i];
        particles[i].speed_y = text[i];
    }
    for (size_t step = 0; step < opaque(TIME_STEPS); step++)
        for (size_t i = 0; i < PARTICLES; i++) {
            particles[i].x += particles[i].speed_x / 4;
            particles[i].y += particles[i].speed_y / 4;
        }
    size_t sample = opaque(77);
    return (uint64_t)(particles[sample].x + particles[sample].y);
}

static uint64_t move_arrays(void)
{
    static struct {
        float x[PARTICLES], y[PARTICLES], speed_x[PARTICLES], speed_y[PARTICLES];
    } particles;
    for (size_t i = 0; i < PARTICLES; i++) {
        particles.x[i] = particles.y[i] = 0;
        particles.speed_x[i] = (float)reals[i];
        particles.speed_y[i] = text[i];
    }
    for (size_t step = 0; step < opaque(TIME_STEPS); step++)
        for (size_t i = 0; i < PARTICLES; i++) {
            particles.x[i] += particles.speed_x[i] / 4;
            particles.y[i] += particles.speed_y[i] / 4;
        }
    size_t sample = opaque(77);
    return (uint64_t)(particles.x[sample] + particles.y[sample]);
}

typedef struct {
    uint64_t bytes, lines, spaces, sum;
} Tally;

/* As `to` may point into the tally, the counters stay in memory unless the tally is a local. */
static ALWAYS_INLINE void copy_and_count(char *to, Tally *tally)
{
    for (size_t i = 0; i < COUNT; i++) {
        char letter = to[i] = text[i];
        tally->bytes++;
        tally->lines += letter == '\n';
        tally->spaces += letter == ' ';
        tally->sum += (uint64_t)letter;
    }
}

static uint64_t tally_in_memory(void)
{
    Tally tally = {0};
    copy_and_count((char *)opaque((uintptr_t)scratch), (Tally *)opaque((uintptr_t)&tally));
    return tally.bytes + tally.lines * tally.spaces + tally.sum;
}

static uint64_t tally_in_locals(void)
{
    Tally tally = {0};
    copy_and_count((char *)opaque((uintptr_t)scratch), &tally);
    return tally.bytes + tally.lines * tally.spaces + tally.sum;
}

static uint64_t flags_in_bytes(void)
{
    uint8_t *flags = (uint8_t *)scratch;
    for (size_t i = 0; i < opaque(COUNT); i++)
        flags[i] = numbers[i] % 10 < 3;
    uint64_t sample = 0;
    for (size_t i = 0; i < COUNT; i += 1001)
        sample = 3 * sample + flags[i];
    return sample;
}

/* Flags that share a byte wait for each other, though their values are unrelated. */
static uint64_t flags_in_bits(void)
{
    uint8_t *flags = (uint8_t *)scratch;
    for (size_t i = 0; i < opaque(COUNT); i++)
        flags[i / 8] = (uint8_t)((flags[i / 8] & ~(1 << i % 8)) | (numbers[i] % 10 < 3) << i % 8);
    uint64_t sample = 0;
    for (size_t i = 0; i < COUNT; i += 1001)
        sample = 3 * sample + (flags[i / 8] >> i % 8 & 1);
    return sample;
}

static ALWAYS_INLINE uint64_t gather(size_t lookahead)
{
    enum { SLOTS = 2 * COUNT };
    static uint32_t table[SLOTS];
    if (!table[0])
        for (size_t i = 0; i < SLOTS; i++)
            table[i] = numbers[i % COUNT];
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT / 2; i++) {
        if (lookahead)
            __builtin_prefetch(&table[numbers[i + lookahead] % SLOTS]);
        uint32_t value = table[numbers[i] % SLOTS];
        for (size_t round = 0; round < 8; round++)
            value = (value ^ value >> 15) * 0x2c1b3c6d;
        sum += value;
    }
    return sum;
}

static uint64_t gather_on_demand(void)
{
    return gather(0);
}

static uint64_t gather_prefetched(void)
{
    return gather(16);
}

const Rewrite memory_rewrites[] = {
    {"loop-interchange", walk_columns, walk_rows},
    {"split-histogram", histogram_single, histogram_split},
    {"local-counter", count_atomically, count_locally},
    {"stack-buffer", buffer_on_heap, buffer_on_stack},
    {"pack-in-register", pack_through_memory, pack_by_shifts},
    {"tiled-transpose", transpose_whole, transpose_in_tiles},
    {"split-particles", move_structs, move_arrays},
    {"counters-in-locals", tally_in_memory, tally_in_locals},
    {"packed-flags", flags_in_bytes, flags_in_bits},
    {"prefetch-gather", gather_on_demand, gather_prefetched},
    {0},
};
