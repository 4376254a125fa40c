#include "sim/tlb.h"

#include <string.h>

enum { SECOND_WAYS = 8 };

void tlb_init(Tlb *tlb, uint32_t entries, uint32_t second_entries)
{
    tlb->entries = entries;
    tag_cache_init(&tlb->second, second_entries, SECOND_WAYS);
    tlb_empty(tlb);
}

void tlb_release(Tlb *tlb)
{
    tag_cache_release(&tlb->second);
}

void tlb_empty(Tlb *tlb)
{
    memset(tlb->places, 0, sizeof tlb->places);
    memset(tlb->resident, 0, sizeof tlb->resident);
    memset(tlb->sharers, 0, sizeof tlb->sharers);
    tlb->oldest = 0;
    tag_cache_empty(&tlb->second);
}

static bool is_resident(const Tlb *tlb, uint64_t page)
{
    for (uint32_t entry = 0; entry < tlb->entries; entry++)
        if (tlb->resident[entry] == page)
            return true;
    return false;
}

TlbOutcome tlb_translate(Tlb *tlb, uint64_t page)
{
    tlb->places[page % TLB_PLACES] = page;
    if (tlb->sharers[page % TLB_PLACES] && is_resident(tlb, page))
        return TLB_FIRST;

    uint64_t evicted = tlb->evicted = tlb->resident[tlb->oldest];
    if (evicted)
        tlb->sharers[evicted % TLB_PLACES]--;
    if (tlb_surely_hits(tlb, evicted))
        tlb->places[evicted % TLB_PLACES] = 0;
    tlb->sharers[page % TLB_PLACES]++;
    tlb->resident[tlb->oldest] = page;
    tlb->oldest = tlb->oldest + 1 == tlb->entries ? 0 : tlb->oldest + 1;
    uint32_t tag = (uint32_t)page;
    return tag_cache_touch(&tlb->second, tag, tag) == tag ? TLB_SECOND : TLB_WALK;
}
