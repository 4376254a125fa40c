/* Rewrites of the tuning set: branches and their alternatives. */
#include "kernel.h"

static uint64_t filter_branchy(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < COUNT; i++)
        if (numbers[i] & 4)
            scratch[kept++] = numbers[i];
    return kept;
}

static uint64_t filter_branchless(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < COUNT; i++) {
        scratch[kept] = numbers[i];
        kept += numbers[i] >> 2 & 1;
    }
    return kept;
}

enum { SORTED = 4096 };

static uint64_t search_branchy(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < SORTED; i++)
        scratch[i] = (uint32_t)i << 20;
    for (size_t i = 0; i < COUNT / 8; i++) {
        size_t low = 0, high = SORTED;
        while (high - low > 1) {
            size_t middle = (low + high) / 2;
            if (scratch[middle] <= numbers[i]) {
                KEEP_BRANCH();
                low = middle;
            } else {
                high = middle;
            }
        }
        sum += low;
    }
    return sum;
}

static uint64_t search_branchless(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < SORTED; i++)
        scratch[i] = (uint32_t)i << 20;
    for (size_t i = 0; i < COUNT / 8; i++) {
        size_t low = 0;
        for (size_t half = SORTED / 2; half; half /= 2)
            low += half & -(size_t)(scratch[low + half] <= numbers[i]);
        sum += low;
    }
    return sum;
}

enum { KEYS = 24 };

static uint64_t member_by_scan(void)
{
    uint64_t found = 0;
    for (size_t i = 0; i < COUNT / 8; i++)
        for (size_t key = 0; key < KEYS; key++)
            if (numbers[key] % 64 == numbers[i] % 64) {
                found++;
                break;
            }
    return found;
}

static uint64_t member_by_bitmap(void)
{
    uint64_t found = 0, members = 0;
    for (size_t key = 0; key < KEYS; key++)
        members |= UINT64_C(1) << numbers[key] % 64;
    for (size_t i = 0; i < COUNT / 8; i++)
        found += members >> numbers[i] % 64 & 1;
    return found;
}

static uint64_t maximum_by_select(void)
{
    uint64_t most = 0;
    for (size_t i = 0; i < COUNT; i++)
        most = opaque(GREATER(most, numbers[i]));
    return most;
}

static uint64_t maximum_by_branch(void)
{
    uint64_t most = 0;
    for (size_t i = 0; i < COUNT; i++)
        if (unlikely(numbers[i] > most))
            most = opaque(numbers[i]);
    return most;
}

static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 15) * 0x2c1b3c6d;
    return (value ^ value >> 12) % 1000003;
}

static uint64_t select_and_work(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        if (text[i] > 'm')
            sum += scramble(numbers[i]);
    return sum;
}

static uint64_t select_then_work(void)
{
    enum { BATCH = 512 };
    uint32_t chosen[BATCH] = {0};
    uint64_t sum = 0;
    for (uint32_t start = 0; start < COUNT; start += BATCH) {
        size_t count = 0;
        for (uint32_t i = start; i < start + BATCH; i++) {
            chosen[count] = i;
            count += text[i] > 'm';
        }
        for (size_t i = 0; i < count; i++)
            sum += scramble(numbers[chosen[i]]);
    }
    return sum;
}

const Rewrite branches_rewrites[] = {
    {"branchless-filter", filter_branchy, filter_branchless},
    {"branchless-search", search_branchy, search_branchless},
    {"bitmap-for-scan", member_by_scan, member_by_bitmap},
    {"branch-for-select", maximum_by_select, maximum_by_branch},
    {"fission-filter", select_and_work, select_then_work},
    {0},
};
