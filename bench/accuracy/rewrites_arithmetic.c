/* Rewrites of the tuning set: floating point, division and bit tricks. */
#include "kernel.h"

#include <math.h>
#include <string.h>

static uint64_t sum_serial(void)
{
    double sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += reals[i];
    return (uint64_t)sum;
}

static uint64_t sum_four_ways(void)
{
    double a = 0, b = 0, c = 0, d = 0;
    for (size_t i = 0; i < COUNT; i += 4) {
        a += reals[i];
        b += reals[i + 1];
        c += reals[i + 2];
        d += reals[i + 3];
    }
    return (uint64_t)(a + b + c + d);
}

static uint64_t bucket_by_modulo(void)
{
    uint64_t sum = 0, size = opaque(1024);
    for (size_t i = 0; i < COUNT; i++)
        sum += numbers[numbers[i] % size];
    return sum;
}

static uint64_t bucket_by_mask(void)
{
    uint64_t sum = 0, size = opaque(1024);
    for (size_t i = 0; i < COUNT; i++)
        sum += numbers[numbers[i] & (size - 1)];
    return sum;
}

static uint64_t bits_by_loop(void)
{
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT / 4; i++)
        for (uint64_t bits = numbers[i]; bits; bits = opaque(bits & (bits - 1)))
            count++;
    return count;
}

static uint64_t bits_in_parallel(void)
{
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT / 4; i++) {
        uint32_t bits = numbers[i] - (numbers[i] >> 1 & 0x55555555);
        bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
        count += ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
    }
    return count;
}

static OUT_OF_LINE void scale_by_division(double *to, double divisor)
{
    for (size_t i = 0; i < opaque(COUNT); i++)
        to[i % 1024] = reals[i] / divisor;
}

static OUT_OF_LINE void scale_by_product(double *to, double factor)
{
    for (size_t i = 0; i < opaque(COUNT); i++)
        to[i % 1024] = reals[i] * factor;
}

static uint64_t divide_each(void)
{
    double scaled[1024] = {0};
    scale_by_division(scaled, (double)opaque(8));
    return (uint64_t)scaled[5];
}

static uint64_t multiply_by_reciprocal(void)
{
    double scaled[1024] = {0};
    scale_by_product(scaled, 1 / (double)opaque(8));
    return (uint64_t)scaled[5];
}

static OUT_OF_LINE void add_through_pointer(double *sum, const double *values)
{
    for (size_t i = 0; i < COUNT; i++) {
        *sum += values[i];
        __asm__ volatile("" : : "r"(sum) : "memory");
    }
}

static uint64_t sum_in_memory(void)
{
    double sum = 0;
    add_through_pointer(&sum, reals);
    return (uint64_t)sum;
}

static uint64_t near_by_root(void)
{
    uint64_t count = 0;
    for (size_t i = 1; i < COUNT; i++)
        count += sqrt(reals[i] * reals[i] + reals[i - 1] * reals[i - 1]) < 700;
    return count;
}

static uint64_t near_by_square(void)
{
    uint64_t count = 0;
    for (size_t i = 1; i < COUNT; i++)
        count += reals[i] * reals[i] + reals[i - 1] * reals[i - 1] < 700 * 700;
    return count;
}

static uint64_t gcd_by_remainder(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT / 16; i++) {
        uint32_t a = numbers[i] | 1, b = numbers[i + 1] | 1;
        while (b) {
            uint32_t rest = a % b;
            a = b;
            b = rest;
        }
        sum += a;
    }
    return sum;
}

static uint64_t gcd_by_shifts(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT / 16; i++) {
        uint32_t a = numbers[i] | 1, b = numbers[i + 1] | 1;
        while (a != b) {
            uint32_t least = LESSER(a, b), apart = GREATER(a, b) - least;
            a = least;
            b = apart >> __builtin_ctz(apart);
        }
        sum += a;
    }
    return sum;
}

enum { ORDER = 96 };
static double product[ORDER][ORDER];

static uint64_t multiply_by_dots(void)
{
    size_t order = opaque(ORDER);
    for (size_t i = 0; i < order; i++)
        for (size_t j = 0; j < order; j++) {
            double sum = 0;
            for (size_t k = 0; k < order; k++)
                sum += reals[i * order + k] * reals[(order + k) * order + j];
            product[i][j] = sum;
        }
    return (uint64_t)product[7][9];
}

static uint64_t multiply_by_rows(void)
{
    size_t order = opaque(ORDER);
    memset(product, 0, sizeof product);
    for (size_t i = 0; i < order; i++)
        for (size_t k = 0; k < order; k++)
            for (size_t j = 0; j < order; j++)
                product[i][j] += reals[i * order + k] * reals[(order + k) * order + j];
    return (uint64_t)product[7][9];
}

static uint64_t ring_by_modulo(void)
{
    size_t size = opaque(1000), at = 0;
    for (size_t i = 0; i < COUNT; i++) {
        scratch[at] = numbers[i];
        at = (at + 1) % size;
    }
    return scratch[at];
}

static uint64_t ring_by_wrapping(void)
{
    size_t size = opaque(1000), at = 0;
    for (size_t i = 0; i < COUNT; i++) {
        scratch[at] = numbers[i];
        at = at + 1 == size ? 0 : at + 1;
    }
    return scratch[at];
}

static uint64_t quotient_by_division(void)
{
    uint32_t divisor = (uint32_t)opaque(86400);
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += numbers[i] / divisor ^ i;
    return sum;
}

static uint64_t quotient_by_product(void)
{
    uint64_t inverse = UINT64_MAX / opaque(86400) + 1, sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        sum += (uint64_t)((unsigned __int128)inverse * numbers[i] >> 64) ^ i;
    return sum;
}

static const double terms[] = {0.31, -0.52, 0.23, 0.14, -0.15, 0.06, 0.07, -0.02};

static uint64_t series_by_horner(void)
{
    double x = 0, sum = 0;
    for (size_t i = 0; i < COUNT / 4; i++) {
        double low = terms[4] + x * (terms[5] + x * (terms[6] + x * terms[7]));
        x = terms[0] + x * (terms[1] + x * (terms[2] + x * (terms[3] + x * low)));
        x += reals[i] / 2048;
        sum += x;
    }
    return (uint64_t)sum;
}

static uint64_t series_by_estrin(void)
{
    double x = 0, sum = 0;
    for (size_t i = 0; i < COUNT / 4; i++) {
        double square = x * x;
        double low = terms[0] + terms[1] * x + square * (terms[2] + terms[3] * x);
        double high = terms[4] + terms[5] * x + square * (terms[6] + terms[7] * x);
        x = low + square * square * high + reals[i] / 2048;
        sum += x;
    }
    return (uint64_t)sum;
}

enum { DEGREES = 360, ANGLES = COUNT / 2 };

static double sine_of(uint32_t degrees)
{
    return sin(degrees * (M_PI / 180));
}

static uint64_t sine_by_library(void)
{
    double sum = 0;
    for (size_t i = 0; i < ANGLES; i++)
        sum += reals[i] * sine_of(numbers[i] % DEGREES);
    return (uint64_t)fabs(sum);
}

static uint64_t sine_by_table(void)
{
    double sines[DEGREES], sum = 0;
    for (uint32_t degrees = 0; degrees < DEGREES; degrees++)
        sines[degrees] = sine_of(degrees);
    for (size_t i = 0; i < ANGLES; i++)
        sum += reals[i] * sines[numbers[i] % DEGREES];
    return (uint64_t)fabs(sum);
}

static uint64_t total_unchecked(void)
{
    int64_t total = 0;
    for (size_t pass = 0; pass < opaque(2); pass++)
        for (size_t i = 0; i < opaque(COUNT); i++)
            total += (int64_t)numbers[i] * text[i];
    return (uint64_t)total;
}

static uint64_t total_checked(void)
{
    int64_t total = 0, limit = (int64_t)opaque(INT64_MAX);
    for (size_t pass = 0; pass < opaque(2); pass++)
        for (size_t i = 0; i < opaque(COUNT); i++) {
            if (text[i] > 0 && numbers[i] > limit / text[i])
                return 0;
            if (__builtin_add_overflow(total, (int64_t)numbers[i] * text[i], &total))
                return 0;
        }
    return (uint64_t)total;
}

static uint64_t moments_in_passes(void)
{
    double sum = 0, squares = 0, lagged = 0;
    for (size_t i = 1; i < COUNT; i++)
        sum += reals[i];
    for (size_t i = 1; i < COUNT; i++)
        squares += reals[i] * reals[i];
    for (size_t i = 1; i < COUNT; i++)
        lagged += reals[i] * reals[i - 1];
    return (uint64_t)(sum + squares - lagged);
}

static uint64_t moments_at_once(void)
{
    double sum = 0, squares = 0, lagged = 0;
    for (size_t i = 1; i < COUNT; i++) {
        sum += reals[i];
        squares += reals[i] * reals[i];
        lagged += reals[i] * reals[i - 1];
    }
    return (uint64_t)(sum + squares - lagged);
}

const Rewrite arithmetic_rewrites[] = {
    {"four-accumulators", sum_serial, sum_four_ways},
    {"mask-for-modulo", bucket_by_modulo, bucket_by_mask},
    {"parallel-bit-count", bits_by_loop, bits_in_parallel},
    {"reciprocal", divide_each, multiply_by_reciprocal},
    {"sum-in-register", sum_in_memory, sum_serial},
    {"drop-square-root", near_by_root, near_by_square},
    {"binary-gcd", gcd_by_remainder, gcd_by_shifts},
    {"matrix-by-rows", multiply_by_dots, multiply_by_rows},
    {"wrap-for-modulo", ring_by_modulo, ring_by_wrapping},
    {"integer-reciprocal", quotient_by_division, quotient_by_product},
    {"estrin", series_by_horner, series_by_estrin},
    {"sine-table", sine_by_library, sine_by_table},
    {"checked-sum", total_unchecked, total_checked},
    {"fused-loops", moments_in_passes, moments_at_once},
    {0},
};
