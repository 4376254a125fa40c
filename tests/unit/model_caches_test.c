/* The model's fast caches, against the plain ones that they stand for. */
#include "sim/last_level.h"
#include "sim/recency.h"
#include "sim/timed_cache.h"
#include "sim/tlb.h"

#include <glib.h>

enum { ACCESSES = 50000, FIRST_KEY = 1 << 20 };

/* Keys that often meet in sets, and in the tables in front of them. */
static uint64_t random_key(GRand *random)
{
    return FIRST_KEY + (uint64_t)g_rand_int_range(random, 0, 40) +
           (uint64_t)g_rand_int_range(random, 0, 6) * TIMED_CACHE_HINTS;
}

static void check_lru(CacheGeometry geometry)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree TimedCache *timed = g_new0(TimedCache, 1);
    TagCache tags;
    Cache reference;
    timed_cache_init(timed, geometry);
    tag_cache_init(&tags, geometry.size / geometry.line_size, geometry.ways);
    cache_init(&reference, geometry);
    for (uint64_t now = 1; now < ACCESSES; now++) {
        uint64_t line = random_key(random);
        bool missed = cache_touch(&reference, line);
        uint32_t tag = (uint32_t)line;
        g_assert_cmpint(tag_cache_touch(&tags, tag, tag) != tag, ==, missed);
        /* The clock wraps once the cache is full. */
        g_assert_cmpint(timed_cache_touch(timed, line, now * 100000), ==, missed);
        if (missed)
            timed_cache_hinted(timed, line)->arrival = line * 7;
        g_assert_cmpuint(timed_cache_hinted(timed, line)->arrival, ==, line * 7);
        uint64_t page = line / HINTED_PAGE_LINES;
        timed_cache_hide(timed, page);
        g_assert_cmpuint(timed_cache_hinted(timed, line)->line, ==, 0);
        if (now % 8) {
            timed_cache_show(timed, page);
            g_assert_cmpuint(timed_cache_hinted(timed, line)->line, ==, line);
        }
    }
    tag_cache_release(&tags);
    cache_release(&reference);
}

static void test_lru(void)
{
    check_lru((CacheGeometry){8192, 4, 64});
    check_lru((CacheGeometry){8192, 8, 64}); /* which has a search of its own */
}

static void test_tlb_is_first_in_first_out(void)
{
    enum { ENTRIES = 48 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree Tlb *tlb = g_new0(Tlb, 1);
    tlb_init(tlb, ENTRIES, 512);
    uint64_t resident[ENTRIES] = {0}, misses = 0;
    for (int access = 0; access < ACCESSES; access++) {
        uint64_t page = random_key(random);
        bool hits = false;
        for (int entry = 0; entry < ENTRIES; entry++)
            hits |= resident[entry] == page;
        if (!hits)
            resident[misses++ % ENTRIES] = page;
        g_assert_cmpint(tlb_surely_hits(tlb, page) || tlb_translate(tlb, page) == TLB_FIRST, ==,
                        hits);
    }
    tlb_release(tlb);
}

static double cyclic_miss_rate(uint32_t count)
{
    Recency cache = recency_new(1000);
    g_autofree Stamp *stamps = g_new0(Stamp, count);
    uint32_t misses = 0;
    for (uint32_t i = 0; i < count; i++)
        g_assert_true(recency_touch(&cache, &stamps[i], 1));
    for (uint32_t i = 0; i < count; i++)
        misses += recency_touch(&cache, &stamps[i], 1);
    return (double)misses / count;
}

static void test_recency_overflows_gradually(void)
{
    g_assert_cmpfloat(cyclic_miss_rate(590), ==, 0);
    g_assert_cmpfloat_with_epsilon(cyclic_miss_rate(1000), 0.5, 0.02);
    g_assert_cmpfloat(cyclic_miss_rate(1400), ==, 1);
}

/* The share of `count` lines that is gone after so much time. */
static double lost_share(LastLevel *cache, uint32_t count, uint64_t *now, uint64_t pause)
{
    uint32_t misses = 0;
    for (uint32_t line = FIRST_KEY; line < FIRST_KEY + count; line++)
        last_level_put(cache, line);
    *now += pause;
    for (uint32_t line = FIRST_KEY; line < FIRST_KEY + count; line++)
        misses += last_level_take(cache, line, *now);
    return (double)misses / count;
}

static void test_neighbours_replace_the_last_level(void)
{
    enum { LINES = 1 << 19, LIFETIME = 3000000 };
    LastLevel cache;
    uint64_t now = 0;
    last_level_init(&cache, LINES, LIFETIME);
    g_assert_true(last_level_take(&cache, FIRST_KEY, now));
    g_assert_cmpfloat(lost_share(&cache, 2000, &now, LIFETIME / 4), ==, 0);
    g_assert_cmpfloat_with_epsilon(lost_share(&cache, 2000, &now, LIFETIME), 0.5, 0.02);
    g_assert_cmpfloat(lost_share(&cache, 2000, &now, 2 * LIFETIME), ==, 1);
    last_level_put(&cache, FIRST_KEY);
    last_level_empty(&cache);
    g_assert_true(last_level_take(&cache, FIRST_KEY, now));
    last_level_release(&cache);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/model-caches/lru", test_lru);
    g_test_add_func("/model-caches/tlb", test_tlb_is_first_in_first_out);
    g_test_add_func("/model-caches/recency", test_recency_overflows_gradually);
    g_test_add_func("/model-caches/last-level", test_neighbours_replace_the_last_level);
    return g_test_run();
}
