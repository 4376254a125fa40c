#include "graph/counts.h"

static void write_back(const Code *code, const Stop *stop, QuickStop *quick, unsigned way)
{
    if (!quick->keys[way])
        return;
    Tally *tally = code_claim(code, stop->number, way);
    tally->counters[stop->index] += quick->counts[way];
    tally->counters[stop->branch_counter] += quick->mispredictions[way];
    quick->keys[way] = quick->counts[way] = quick->mispredictions[way] = 0;
}

void counts_claim(Code *code, Stop *stop, Context *context)
{
    QuickStop *quick = &code->quick_stops[stop->number];
    unsigned way = context->key % 2;
    if (!(quick->keys[0] | quick->keys[1]))
        list_append(&code->counting, stop);
    write_back(code, stop, quick, way);
    Tally *tally = ledger_tally(context, stop->block);
    code->claims[stop->number].by_way[way] = tally;
    quick->keys[way] = context->key;
    if (code->options.chip)
        code->model_stops[stop->number].waits[way] = &tally->counters[stop->block->waits];
    /* The context's own last call from here is a better guess than another context's. */
    if (stop->transfer != TRANSFER_NONE)
        quick->arc = arc_if_quick(tally->recent_arc);
}

void counts_write_back(Code *code)
{
    for (size_t i = 0; i < code->counting.count; i++) {
        const Stop *stop = code->counting.items[i];
        QuickStop *quick = &code->quick_stops[stop->number];
        write_back(code, stop, quick, 0);
        write_back(code, stop, quick, 1);
        quick->arc = &no_arc;
    }
    code->counting.count = 0;
}
