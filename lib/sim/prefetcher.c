#include "sim/prefetcher.h"

#include "base/compiler.h"
#include "base/scatter.h"

#include <stddef.h>

static Stream *stream_at(Prefetcher *prefetcher, uint64_t line)
{
    /* Hashed, so that arrays a power of two apart do not share entries. */
    return &prefetcher->streams[place_of((uint32_t)line, TRACKED_STREAMS)];
}

static void expect(Prefetcher *prefetcher, uint64_t line, int64_t step, uint64_t since)
{
    line += (uint64_t)step;
    *stream_at(prefetcher, line) = (Stream){.line = line, .since = since, .step = step};
}

/* The stream that goes in the direction `step`, and reaches the line by skipping `skipped` lines.
 */
static Stream *stream_to(Prefetcher *prefetcher, uint64_t line, int64_t step, int64_t skipped)
{
    uint64_t expected = line - (uint64_t)(step * skipped);
    Stream *stream = stream_at(prefetcher, expected);
    return stream->line == expected && stream->step == step ? stream : NULL;
}

uint64_t prefetch_by_stream(Prefetcher *prefetcher, uint64_t line, unsigned gap, uint64_t now)
{
    for (unsigned skipped = 0; skipped <= gap; skipped++) {
        Stream *stream = stream_to(prefetcher, line, 1, skipped);
        stream = stream ? stream : stream_to(prefetcher, line, -1, skipped);
        if (stream) {
            uint64_t since = stream->since;
            stream->line = 0;
            expect(prefetcher, line, stream->step, LESSER(since, now));
            return since;
        }
    }
    expect(prefetcher, line, 1, NOT_PREFETCHED);
    expect(prefetcher, line, -1, NOT_PREFETCHED);
    return NOT_PREFETCHED;
}

uint64_t prefetch_by_stride(Prefetcher *prefetcher, uint32_t site, uint64_t address, uint64_t now)
{
    Stride *entry = &prefetcher->strides[site % TRACKED_STRIDES];
    uint64_t stride = address - entry->address;
    uint64_t since = stride == entry->stride ? entry->since : NOT_PREFETCHED;
    entry->since = stride == entry->stride ? LESSER(since, now) : NOT_PREFETCHED;
    entry->address = address;
    entry->stride = stride;
    return since;
}
