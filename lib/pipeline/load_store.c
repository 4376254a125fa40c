#include "pipeline/load_store.h"

enum { REPEATS_TO_RENAME = 64 };

static uint16_t distance_of(const StoreQueue *queue, const RecentStore *store)
{
    return (uint16_t)(queue->count - store->number);
}

/* The core knows the last `renamed_pairs` loads that it has begun to watch. */
static bool is_foreseen(StoreQueue *queue, uint32_t site, uint32_t address, uint32_t distance)
{
    RenamedPair *pair = &queue->pairs[place_of(site, PAIR_PLACES)];
    if (pair->site != site || queue->pair_count - pair->number >= queue->description.renamed_pairs)
        *pair = (RenamedPair){.site = site, .number = ++queue->pair_count};
    bool repeats = pair->address == address || pair->distance == distance;
    pair->repeats = (uint16_t)(repeats ? LESSER(pair->repeats + 1, REPEATS_TO_RENAME) : 0);
    pair->address = address;
    pair->distance = (uint16_t)distance;
    return pair->repeats == REPEATS_TO_RENAME;
}

Time store_queue_forward(StoreQueue *queue, const RecentStore *store, const Step *load,
                         uint32_t site, Time unhindered)
{
    uint32_t distance = distance_of(queue, store);
    Time issued = unhindered - load->load_latency;
    if (later(store->retired, store->ready) <= issued)
        return unhindered;
    if (load->size > store->size && distance <= queue->description.store_queue) {
        queue->replay_free = later(later(issued, store->ready), queue->replay_free) +
                             queue->description.failed_forward;
        return later(queue->replay_free, store->retired + load->load_latency);
    }
    bool is_renamed = load->size == store->size && distance <= queue->description.rename_distance &&
                      is_foreseen(queue, site, store->address, distance);
    return later(unhindered, store->ready + (is_renamed ? 0 : queue->description.forward));
}

void store_queue_overtaken(StoreQueue *queue, const RecentStore *store, Step *load, uint32_t site)
{
    Wariness *wariness = &queue->wariness[place_of(site, WARY_PLACES)];
    uint8_t distance = (uint8_t)distance_of(queue, store);
    if (wariness->distance != distance && queue->description.wary_runs) {
        wariness->runs = (uint8_t)queue->description.wary_runs;
        load->kind = STEP_LOAD | STEP_WARY;
    }
    wariness->distance = distance;
}

Time store_queue_release(StoreQueue *queue, Step *load, uint32_t site)
{
    Wariness *wariness = &queue->wariness[place_of(site, WARY_PLACES)];
    if (!wariness->runs) {
        load->kind = load_kind(load);
        return 0;
    }
    wariness->runs--;
    return queue->addressed + queue->description.wary_latency;
}

void store_queue_add_miss(StoreQueue *queue, Time arrival)
{
    if (arrival <= queue->last_arrival || queue->miss_count == MAX_STORE_MISSES)
        return;
    queue->last_arrival = arrival;
    StoreMiss *miss = &queue->misses[(queue->oldest_miss + queue->miss_count++) % MAX_STORE_MISSES];
    *miss = (StoreMiss){queue->count + queue->description.store_queue, arrival};
    queue->next_full = LESSER(queue->next_full, miss->fills_queue);
}

Time store_queue_room(StoreQueue *queue)
{
    Time room = 0;
    while (queue->count >= queue->next_full) {
        room = queue->misses[queue->oldest_miss].arrival;
        queue->oldest_miss = (queue->oldest_miss + 1) % MAX_STORE_MISSES;
        queue->next_full =
            --queue->miss_count ? queue->misses[queue->oldest_miss].fills_queue : UINT64_MAX;
    }
    return room;
}
