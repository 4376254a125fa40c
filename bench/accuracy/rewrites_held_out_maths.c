/* Held-out rewrites: floating point, division, loops and bit tricks.
 * They were written without sight of the model or its results. Do not tune on them. */
#include "kernel.h"

#include <math.h>
#include <stdbool.h>

enum { FACTORS = 16, TERMS = COUNT / 8 * 7 };

static uint64_t sum_of_logarithms(void)
{
    double sum = 0;
    for (size_t i = 0; i < TERMS; i++)
        sum += log(reals[i]);
    return (uint64_t)sum;
}

static uint64_t logarithms_of_products(void)
{
    double sum = 0;
    for (size_t start = 0; start < TERMS; start += FACTORS) {
        double product = 1;
        for (size_t i = 0; i < FACTORS; i++)
            product *= reals[start + i];
        sum += log(product);
    }
    return (uint64_t)sum;
}

static ALWAYS_INLINE uint64_t blend(bool fixed_point)
{
    const uint8_t *front = (const uint8_t *)numbers, *back = front + COUNT, *alpha = back + COUNT;
    uint8_t *out = (uint8_t *)scratch;
    for (size_t i = 0, size = opaque(COUNT); i < size; i++)
        if (fixed_point) {
            out[i] = (uint8_t)((front[i] * alpha[i] + back[i] * (256 - alpha[i])) >> 8);
        } else {
            float opacity = (float)alpha[i] / 256;
            out[i] = (uint8_t)((float)front[i] * opacity + (float)back[i] * (1 - opacity));
        }
    return scratch[opaque(999)];
}

static uint64_t blend_in_floats(void)
{
    return blend(false);
}

static uint64_t blend_in_fixed_point(void)
{
    return blend(true);
}

/* Sums the remainders of a long number by each of a range of divisors. */
static ALWAYS_INLINE uint64_t sum_remainders(bool pair_divisors)
{
    enum { LIMBS = 256, FIRST_DIVISOR = 1001, DIVISORS = 1024 };
    uint64_t sum = 0;
    for (uint64_t divisor = FIRST_DIVISOR; divisor < FIRST_DIVISOR + DIVISORS;
         divisor += 1 + pair_divisors) {
        uint64_t modulus = pair_divisors ? divisor * (divisor + 1) : divisor, remainder = 0;
        for (size_t limb = 0; limb < LIMBS; limb++)
            remainder = (remainder << 32 | numbers[limb]) % modulus;
        sum += pair_divisors ? remainder % divisor + remainder % (divisor + 1) : remainder;
    }
    return sum;
}

static uint64_t divide_by_each(void)
{
    return sum_remainders(false);
}

static uint64_t divide_by_products(void)
{
    return sum_remainders(true);
}

enum { FRAME = 1024, FRAMES = 1200 };

typedef struct {
    float gain, offset;
    bool inverts, squares;
} Effect;

static OUT_OF_LINE void apply_testing(float *out, const float *in, const Effect *effect)
{
    for (size_t i = 0; i < FRAME; i++) {
        float sample = effect->squares ? in[i] * in[i] : in[i];
        out[i] = (effect->inverts ? -sample : sample) * effect->gain + effect->offset;
    }
}

static OUT_OF_LINE void apply_unswitched(float *restrict out, const float *restrict in,
                                         const Effect *effect)
{
    float gain = effect->inverts ? -effect->gain : effect->gain, offset = effect->offset;
    if (effect->squares)
        for (size_t i = 0; i < FRAME; i++)
            out[i] = in[i] * in[i] * gain + offset;
    else
        for (size_t i = 0; i < FRAME; i++)
            out[i] = in[i] * gain + offset;
}

static ALWAYS_INLINE uint64_t apply_effects(void apply(float *, const float *, const Effect *))
{
    float in[FRAME], out[FRAME];
    for (size_t i = 0; i < FRAME; i++)
        in[i] = (float)reals[i];
    uint64_t sum = 0;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        Effect effect = {0.5F, 1e6F, numbers[frame] & 1, numbers[frame] & 2};
        apply(out, in, &effect);
        sum += (uint64_t)out[frame % FRAME];
    }
    return sum;
}

static uint64_t options_tested_inside(void)
{
    return apply_effects(apply_testing);
}

static uint64_t options_tested_outside(void)
{
    return apply_effects(apply_unswitched);
}

static uint64_t variance_by_sums(void)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < COUNT; i++) {
        sum += reals[i];
        squares += reals[i] * reals[i];
    }
    return (uint64_t)((squares - sum * sum / COUNT) / COUNT);
}

static uint64_t variance_by_welford(void)
{
    double mean = 0, squares = 0;
    for (int i = 0; i < COUNT; i++) {
        double deviation = reals[i] - mean;
        mean += deviation / (i + 1);
        squares += deviation * (reals[i] - mean);
    }
    return (uint64_t)(squares / COUNT);
}

enum { RAYS = 512, BOXES = 256 };

/* Clips a ray against the three pairs of planes of each box. */
static ALWAYS_INLINE uint64_t cast_rays(bool leave_early)
{
    uint64_t hits = 0;
    for (size_t ray = 0; ray < RAYS; ray++) {
        const double *slope = reals + COUNT / 2 + 3 * ray;
        for (size_t box = 0; box < BOXES; box++) {
            double entry = 0, exit = INFINITY;
            for (size_t axis = 0; axis < 3; axis++) {
                double corner = reals[3 * box + axis];
                double near = corner * slope[axis], far = (corner + 400) * slope[axis];
                entry = GREATER(entry, near);
                exit = LESSER(exit, far);
                if (leave_early && entry > exit)
                    break;
            }
            hits += entry <= exit;
        }
    }
    return hits;
}

static uint64_t rays_leaving_early(void)
{
    return cast_rays(true);
}

static uint64_t rays_testing_once(void)
{
    return cast_rays(false);
}

enum { ITEMS = 200, CAPACITY = 4096 };

static size_t item_weight(size_t item)
{
    return 1 + numbers[item] % 300;
}

static uint32_t item_value(size_t item)
{
    return numbers[item] >> 20;
}

static uint64_t knapsack_by_columns(void)
{
    static uint32_t best[CAPACITY][ITEMS + 1];
    for (size_t item = 0; item < ITEMS; item++) {
        size_t weight = item_weight(item);
        uint32_t value = item_value(item);
        for (size_t room = 0; room < CAPACITY; room++) {
            uint32_t taken = room >= weight ? best[room - weight][item] + value : 0;
            best[room][item + 1] = GREATER(best[room][item], taken);
        }
    }
    return best[CAPACITY - 1][ITEMS];
}

static uint64_t knapsack_in_one_row(void)
{
    uint32_t best[CAPACITY] = {0};
    for (size_t item = 0; item < ITEMS; item++) {
        size_t weight = item_weight(item);
        uint32_t value = item_value(item);
        for (size_t room = CAPACITY - 1; room >= weight; room--)
            best[room] = GREATER(best[room], best[room - weight] + value);
    }
    return best[CAPACITY - 1];
}

static uint64_t size_classes_by_shifting(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        uint32_t size = (numbers[i] >> 20 >> numbers[i] % 8) + 1, size_class = 0;
        while (32U << size_class < size)
            size_class++;
        sum += size_class;
    }
    return sum;
}

static uint64_t size_classes_by_leading_zeros(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        uint32_t size = (numbers[i] >> 20 >> numbers[i] % 8) + 1;
        sum += (uint32_t)(27 - __builtin_clz((size - 1) | 31));
    }
    return sum;
}

const Rewrite held_out_maths_rewrites[] = {
    {"logarithm-of-product", sum_of_logarithms, logarithms_of_products},
    {"fixed-point-blend", blend_in_floats, blend_in_fixed_point},
    {"paired-divisors", divide_by_each, divide_by_products},
    {"unswitched-loop", options_tested_inside, options_tested_outside},
    {"welford", variance_by_sums, variance_by_welford},
    {"no-early-exit", rays_leaving_early, rays_testing_once},
    {"rolling-row", knapsack_by_columns, knapsack_in_one_row},
    {"leading-zeros", size_classes_by_shifting, size_classes_by_leading_zeros},
    {0},
};
