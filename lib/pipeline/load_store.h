/* The store queue: forwarding to loads, memory renaming and ordering, and stores that wait for
 * their lines. */
#pragma once

#include "base/compiler.h"
#include "base/scatter.h"
#include "pipeline/plan.h"

enum {
    RECENT_STORES = 256,
    PUSHED_WORDS = 256,
    MAX_STORE_MISSES = 256,
    PAIR_PLACES = 256,
    WARY_PLACES = 1024
};

typedef struct {
    uint32_t address; /* low bits */
    uint16_t number;  /* in the core's sequence of stores */
    uint8_t size;
    bool is_second_word;
    Time addressed, ready; /* its address, and its data */
    Time retired;          /* from then on, the cache has it */
} RecentStore;

/* A load that keeps finding its store in the same way: at one address, or so many stores back. */
typedef struct {
    uint32_t site, address; /* low bits */
    uint32_t number;        /* among those that have been watched */
    uint16_t distance, repeats;
} RenamedPair;

/* A load that was ready before the store that it reads waits, for a while, until all earlier stores
 * have their addresses. One whose store is always equally far back is sent to that one instead. */
typedef struct {
    uint8_t distance; /* of the store that it last overtook */
    uint8_t runs;     /* that it has yet to wait in */
} Wariness;

/* A store that keeps its entry, and so those of all later stores, until its line arrives. */
typedef struct {
    uint64_t fills_queue; /* the count of stores at which no entry is left */
    Time arrival;
} StoreMiss;

typedef struct {
    uint64_t count;     /* of stores so far, pushes aside */
    uint64_t next_full; /* the oldest miss's fills_queue, or UINT64_MAX */
    Time addressed;     /* all stores so far */
    Time last_arrival;
    Time replay_free; /* failed forwards are replayed one at a time */
    uint32_t oldest_miss, miss_count, pair_count;
    LoadStoreDescription description;
    Time pushed[PUSHED_WORDS]; /* when the data is ready */
    RenamedPair pairs[PAIR_PLACES];
    Wariness wariness[WARY_PLACES];
    RecentStore recent[RECENT_STORES];
    StoreMiss misses[MAX_STORE_MISSES];
} StoreQueue;

/* Compilers copy and clear pairs of words with one vector access. */
enum { PAIR_SIZE = 16 };

static inline uint8_t load_kind(const Step *load)
{
    bool is_plain = !load->sources[1] && !load->sources[2] && load->size != PAIR_SIZE;
    return is_plain ? STEP_PLAIN_LOAD : STEP_LOAD;
}

/* Loads find stores by their first byte, or by that of the second word of a pair. */
static ALWAYS_INLINE RecentStore *recent_store(StoreQueue *queue, uint64_t address)
{
    return &queue->recent[place_of((uint32_t)address, RECENT_STORES)];
}

static ALWAYS_INLINE Time *pushed_word(StoreQueue *queue, uint64_t address)
{
    return &queue->pushed[address / sizeof(uint64_t) % PUSHED_WORDS];
}

/* When a load has the data of `store`, if that takes more than the step's own `forward`: the load
 * is wider, or may be renamed. Without the store it would be done at `unhindered`. */
Time store_queue_forward(StoreQueue *queue, const RecentStore *store, const Step *load,
                         uint32_t site, Time unhindered);

/* The load was ready before the store that it reads. */
void store_queue_overtaken(StoreQueue *queue, const RecentStore *store, Step *load, uint32_t site);
/* When a load with STEP_WARY may go. */
Time store_queue_release(StoreQueue *queue, Step *load, uint32_t site);

void store_queue_add_miss(StoreQueue *queue, Time arrival);

/* When there is room for `count` stores. Call it once `count` has reached `next_full`. */
Time store_queue_room(StoreQueue *queue);
