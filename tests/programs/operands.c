/* Code whose time rests on values that are no data addresses: prefetches and quotients. */
#include <stdint.h>

enum { ROUNDS = 100000, CELLS = 1 << 19, AHEAD = 16 };

static uint32_t cells[CELLS];
static uint32_t places[ROUNDS + AHEAD];

/* The place of each load is known in advance, but the load waits for the one before. */
static inline __attribute__((always_inline)) uint32_t visit(int prefetches)
{
    uint32_t zero = 0;
    for (int round = 0; round < ROUNDS; round++) {
        if (prefetches)
            __builtin_prefetch(&cells[places[round + AHEAD] % CELLS]);
        zero = cells[places[round] % CELLS + zero];
    }
    return zero;
}

__attribute__((noinline)) uint32_t unprefetched(void)
{
    return visit(0);
}

__attribute__((noinline)) uint32_t prefetched(void)
{
    return visit(1);
}

static inline __attribute__((always_inline)) int64_t divide(int64_t value)
{
    int64_t one = 1;
    __asm__ volatile("" : "+r"(one), "+r"(value));
    for (int round = 0; round < ROUNDS; round++)
        value /= one;
    return value;
}

__attribute__((noinline)) int64_t small_quotients(void)
{
    return divide(-3);
}

__attribute__((noinline)) int64_t large_quotients(void)
{
    return divide(INT64_C(1) << 60);
}

int main(void)
{
    uint64_t state = 1;
    for (int round = 0; round < ROUNDS + AHEAD; round++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        places[round] = (uint32_t)(state >> 32);
    }
    __asm__ volatile("" : : "r"(cells) : "memory");
    __builtin_prefetch((void *)INTPTR_MIN);
    __builtin_prefetch((void *)(intptr_t)INT32_MIN);
    return unprefetched() || prefetched() || small_quotients() != -3 || !large_quotients();
}
