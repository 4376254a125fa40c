/* Rewrites of the tuning set: bit tricks and floating point. */
#include "kernel.h"

#include <math.h>
#include <stdbool.h>

static uint64_t interleave_by_loop(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT / 4; i++) {
        uint32_t x = numbers[i] & 0x3ff, y = numbers[i] >> 22, code = 0;
        for (unsigned bit = 0; bit < 10; bit++)
            code |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
        sum += opaque(code);
    }
    return sum;
}

static uint32_t spread_bits(uint32_t bits)
{
    bits = (bits | bits << 8) & 0x00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
}

static uint64_t interleave_by_masks(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT / 4; i++)
        sum += opaque(spread_bits(numbers[i] & 0x3ff) | spread_bits(numbers[i] >> 22) << 1);
    return sum;
}

enum { SET_WORDS = COUNT / 16 };

static uint64_t common_by_bits(void)
{
    const uint32_t *left = numbers, *right = numbers + SET_WORDS;
    size_t count = 0;
    for (uint32_t bit = 0; bit < 32 * SET_WORDS; bit++)
        if ((left[bit / 32] & right[bit / 32]) >> bit % 32 & 1)
            scratch[count++] = bit;
    return scratch[count / 2];
}

static uint64_t common_by_words(void)
{
    const uint32_t *left = numbers, *right = numbers + SET_WORDS;
    size_t count = 0;
    for (uint32_t word = 0; word < SET_WORDS; word++)
        for (uint32_t bits = left[word] & right[word]; bits; bits &= bits - 1)
            scratch[count++] = 32 * word + (uint32_t)__builtin_ctz(bits);
    return scratch[count / 2];
}

enum { BODIES = 480 };

static ALWAYS_INLINE uint64_t attract(bool both_at_once)
{
    const double *x = reals, *y = x + BODIES, *mass = y + BODIES;
    double force_x[BODIES] = {0}, force_y[BODIES] = {0}, total = 0;
    for (size_t i = 0; i < BODIES; i++) {
        double sum_x = force_x[i], sum_y = force_y[i];
        for (size_t j = both_at_once ? i + 1 : 0; j < BODIES; j++) {
            double dx = x[j] - x[i], dy = y[j] - y[i], square = dx * dx + dy * dy + 1;
            double pull = mass[i] * mass[j] / (square * sqrt(square));
            sum_x += pull * dx;
            sum_y += pull * dy;
            if (both_at_once) {
                force_x[j] -= pull * dx;
                force_y[j] -= pull * dy;
            }
        }
        total += fabs(sum_x) + fabs(sum_y);
    }
    return (uint64_t)total;
}

static uint64_t forces_by_body(void)
{
    return attract(false);
}

static uint64_t forces_by_pair(void)
{
    return attract(true);
}

enum { TAPS = 5, BLURRED_ROWS = 128, BLURRED_COLUMNS = SIDE - 8 };
static const double weights[TAPS] = {1, 4, 6, 4, 1};
static double blurred[BLURRED_ROWS][SIDE];

static double weigh(const double *first, size_t stride)
{
    double sum = 0;
    for (size_t tap = 0; tap < TAPS; tap++)
        sum += weights[tap] * first[tap * stride];
    return sum;
}

static uint64_t blur_in_one_pass(void)
{
    for (size_t row = 0; row < BLURRED_ROWS; row++)
        for (size_t column = 0; column < BLURRED_COLUMNS; column++) {
            double sum = 0;
            for (size_t tap = 0; tap < TAPS; tap++)
                sum += weights[tap] * weigh(&reals[(row + tap) * SIDE + column], 1);
            blurred[row][column] = sum;
        }
    return (uint64_t)blurred[opaque(70)][opaque(90)];
}

static uint64_t blur_in_two_passes(void)
{
    for (size_t row = 0; row < BLURRED_ROWS; row++) {
        double vertical[SIDE];
        for (size_t column = 0; column < SIDE; column++)
            vertical[column] = weigh(&reals[row * SIDE + column], SIDE);
        for (size_t column = 0; column < BLURRED_COLUMNS; column++)
            blurred[row][column] = weigh(&vertical[column], 1);
    }
    return (uint64_t)blurred[opaque(70)][opaque(90)];
}

/* The samples and gains are small integers, so that both precisions are exact. */
enum { SAMPLES = 2048, TRACKS = 1024 };

static uint64_t mix_doubles(void)
{
    static double track[SAMPLES], mixed[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        mixed[i] = track[i] = reals[i];
    for (size_t pass = 0; pass < TRACKS; pass++) {
        double gain = numbers[pass] % 8;
        for (size_t i = 0; i < SAMPLES; i++)
            mixed[i] += gain * track[i];
    }
    return (uint64_t)mixed[opaque(99)];
}

static uint64_t mix_floats(void)
{
    static float track[SAMPLES], mixed[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        mixed[i] = track[i] = (float)reals[i];
    for (size_t pass = 0; pass < TRACKS; pass++) {
        float gain = (float)(numbers[pass] % 8);
        for (size_t i = 0; i < SAMPLES; i++)
            mixed[i] += gain * track[i];
    }
    return (uint64_t)mixed[opaque(99)];
}

const Rewrite numeric_rewrites[] = {
    {"morton-by-masks", interleave_by_loop, interleave_by_masks},
    {"wordwise-bitset", common_by_bits, common_by_words},
    {"pairwise-forces", forces_by_body, forces_by_pair},
    {"separable-blur", blur_in_one_pass, blur_in_two_passes},
    {"float-for-double", mix_doubles, mix_floats},
    {0},
};
