/* Stream and stride prefetchers, asked after the fact.
 *
 * They fetch nothing. At a demand miss they say whether they would have asked for the line already,
 * which costs far less than moving lines that may never be used. */
#pragma once

#include <stdint.h>

enum { TRACKED_STREAMS = 128, TRACKED_STRIDES = 64 };

#define NOT_PREFETCHED UINT64_MAX

typedef struct {
    uint64_t line;  /* that would continue the stream */
    uint64_t since; /* when the stream was recognised, or NOT_PREFETCHED */
    int64_t step;   /* 1 or -1 */
} Stream;

typedef struct {
    uint64_t address, stride; /* of the instruction's last miss */
    uint64_t since;
} Stride;

typedef struct {
    Stream streams[TRACKED_STREAMS];
    Stride strides[TRACKED_STRIDES];
} Prefetcher;

/* Each learns from a miss at time `now`, and returns the time since which the line could have been
 * on its way, or NOT_PREFETCHED. A stream is recognised at its second line, a stride when it
 * repeats. A stream goes on over up to `gap` lines that are never asked for. */
uint64_t prefetch_by_stream(Prefetcher *prefetcher, uint64_t line, unsigned gap, uint64_t now);
uint64_t prefetch_by_stride(Prefetcher *prefetcher, uint32_t site, uint64_t address, uint64_t now);
