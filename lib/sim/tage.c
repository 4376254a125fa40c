#include "sim/tage.h"

enum { WEAKLY_NOT_TAKEN = 3, WEAKLY_TAKEN = 4, MAX_DISTRUST = 8 };

typedef struct {
    uint16_t *entries[TAGE_TABLES];
    uint16_t tags[TAGE_TABLES];
} Lookup;

static int longest_of(uint32_t matches)
{
    return matches ? 31 - __builtin_clz(matches) : -1;
}

static bool says_taken(uint16_t entry)
{
    return (entry & TAGE_COUNTER) >= WEAKLY_TAKEN;
}

/* Claims one entry from table `first` up. Useful entries are spared once. */
static void allocate(const Lookup *lookup, int first, bool taken)
{
    for (int table = first; table < TAGE_TABLES; table++) {
        uint16_t *entry = lookup->entries[table];
        if (!(*entry & TAGE_USEFUL)) {
            *entry = lookup->tags[table] | (taken ? WEAKLY_TAKEN : WEAKLY_NOT_TAKEN);
            return;
        }
        *entry &= ~TAGE_USEFUL;
    }
}

bool tage_learn(Tage *tage, uint64_t key, uint64_t recent, uint64_t older, bool base, bool taken)
{
    Lookup lookup;
    uint32_t matches = 0;
#pragma GCC unroll 4
    for (unsigned table = 0; table < TAGE_TABLES; table++) {
        uint32_t hash = tage_hash((TageQuery){key, recent, older}, table);
        lookup.entries[table] = &tage->tables[table][hash >> 16];
        lookup.tags[table] = hash & TAGE_TAG;
        matches |= (uint32_t)((*lookup.entries[table] & TAGE_TAG) == lookup.tags[table]) << table;
    }
    int provider = longest_of(matches);
    if (provider < 0) {
        allocate(&lookup, 0, taken);
        return base;
    }
    uint16_t *entry = lookup.entries[provider];
    int shorter = longest_of(matches ^ 1U << provider);
    bool own = says_taken(*entry);
    bool alternative = shorter < 0 ? base : says_taken(*lookup.entries[shorter]);
    uint32_t counter = *entry & TAGE_COUNTER;

    bool prediction = own;
    if (own != alternative) {
        bool is_weak = counter == WEAKLY_TAKEN || counter == WEAKLY_NOT_TAKEN;
        if (is_weak && !(*entry & TAGE_USEFUL)) {
            prediction = tage->distrust >= 0 ? alternative : own;
            tage->distrust += own == taken ? -1 : 1;
            tage->distrust = GREATER(-MAX_DISTRUST, LESSER(tage->distrust, MAX_DISTRUST - 1));
        }
        *entry = (*entry & ~TAGE_USEFUL) | (own == taken ? TAGE_USEFUL : 0);
    }
    *entry += (taken & (counter < TAGE_COUNTER)) - (!taken & (counter > 0));
    if (own != taken && prediction != taken)
        allocate(&lookup, provider + 1, taken);
    return prediction;
}
