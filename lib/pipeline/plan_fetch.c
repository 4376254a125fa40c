#include "pipeline/plan_fetch.h"

#include "base/compiler.h"

static uint32_t decode_time(const FrontEndDescription *front_end, const Renamed *renamed,
                            const Renamed *end)
{
    uint32_t bytes = 0, decoders = 0, complex = 0, stalls = 0;
    for (; renamed < end; renamed++) {
        bytes += renamed->source->length;
        decoders += renamed->slots > 0 || !front_end->fuses_in_decoders;
        complex += front_end->one_complex_decoder && renamed->cost->uops > 1;
        stalls += (renamed->instruction.traits & TRAIT_LENGTH_CHANGING) != 0;
    }
    uint32_t fetching = bytes * FETCH_CYCLE / front_end->fetch_bytes +
                        stalls * front_end->prefix_stall * FETCH_CYCLE / CYCLE;
    uint32_t decoding =
        GREATER(decoders * FETCH_CYCLE / front_end->decode_width, complex * FETCH_CYCLE);
    return GREATER(fetching, decoding);
}

static uint32_t rounded_up(uint32_t value, uint32_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* See FrontEndDescription.entry_words. */
static uint32_t words_of(const Renamed *renamed, uint32_t width)
{
    const Instruction *instruction = &renamed->instruction;
    uint32_t words = 2 * LESSER(renamed->slots, width);
    if (instruction->traits & TRAIT_NOP)
        return words;
    bool has_target = instruction->branch == BRANCH_CONDITIONAL ||
                      instruction->branch == BRANCH_JUMP || instruction->branch == BRANCH_CALL;
    return words + has_target + (instruction->displacement != 0) +
           !!(instruction->traits & TRAIT_IMMEDIATE);
}

/* In micro-ops, with what is left unused where an entry has to end with its span. */
static uint32_t room_taken(const FrontEndDescription *front_end, const Renamed *renamed,
                           const Renamed *end)
{
    uint32_t width = front_end->entry_ops, room = 0;
    uint64_t span_size = front_end->entry_span ? front_end->entry_span : UINT64_MAX;
    for (uint64_t span = renamed->source->address / span_size; renamed < end; renamed++) {
        uint64_t last_span = (renamed->source->address + renamed->source->length - 1) / span_size;
        if (last_span == span)
            room += LESSER(renamed->slots, width);
        else
            room = rounded_up(room, width) + GREATER(LESSER(renamed->slots, width), 1U);
        span = last_span;
    }
    return room;
}

/* In parts of FETCH_CYCLE for each entry, which is read in a cycle. An entry runs on over branches
 * that are not taken. */
static uint32_t entries_filled(const FrontEndDescription *front_end, const Renamed *first,
                               const Renamed *end)
{
    uint32_t width = front_end->entry_ops, words = 0;
    for (const Renamed *renamed = first; renamed < end; renamed++)
        words += words_of(renamed, width);
    uint32_t storing = front_end->entry_words ? words * FETCH_CYCLE / front_end->entry_words : 0;
    return GREATER(room_taken(front_end, first, end) * FETCH_CYCLE / width, storing);
}

void plan_fetch(const FrontEndDescription *front_end, const Renamed *renamed, unsigned count,
                BlockPlan *plan)
{
    const Renamed *end = renamed + count;
    plan->decode_time = decode_time(front_end, renamed, end);
    plan->window_offset = (uint8_t)((plan->end - plan->size) % front_end->fetch_bytes *
                                    FETCH_CYCLE / front_end->fetch_bytes);
    uint32_t reading = plan->decode_time;
    plan->op_cache_use = (uint16_t)count;
    if (front_end->op_cache_entries) {
        reading = entries_filled(front_end, renamed, end);
        plan->op_cache_use =
            (uint16_t)((reading * front_end->entry_ops + FETCH_CYCLE / 2) / FETCH_CYCLE);
    }
    uint64_t lines = ((plan->end - 1) >> LINE_SHIFT) - ((plan->end - plan->size) >> LINE_SHIFT);
    /* Every core described walks a line a cycle, and decides two branches. */
    plan->fetch_work = fetch_work(reading, 2 * lines, plan->ending == BRANCH_CONDITIONAL);
}
