/* Two levels of translation buffers. The first is first in, first out, so a hit is one comparison.
 */
#pragma once

#include "sim/tag_cache.h"

#include <stdbool.h>

enum { PAGE_SHIFT = 12, TLB_MAX_ENTRIES = 256, TLB_PLACES = 1024 };

typedef enum { TLB_FIRST, TLB_SECOND, TLB_WALK } TlbOutcome;

typedef struct {
    uint64_t places[TLB_PLACES];        /* by low page bits: a resident page, or 0 */
    uint16_t sharers[TLB_PLACES];       /* how many resident pages have that place */
    uint64_t resident[TLB_MAX_ENTRIES]; /* a ring */
    uint64_t evicted;                   /* by the last miss, or 0 */
    uint32_t oldest, entries;
    TagCache second;
} Tlb;

void tlb_init(Tlb *tlb, uint32_t entries, uint32_t second_entries);
void tlb_release(Tlb *tlb);
void tlb_empty(Tlb *tlb);

/* If not, tlb_translate decides. Page 0 is never mapped. */
static inline bool tlb_surely_hits(const Tlb *tlb, uint64_t page)
{
    return tlb->places[page % TLB_PLACES] == page;
}

TlbOutcome tlb_translate(Tlb *tlb, uint64_t page);
