#include "graph/counts.h"

static void write_back(const Code *code, const Stop *stop, QuickStop *quick, unsigned way)
{
    if (!quick->keys[way])
        return;
    Tally *tally = code_claim(code, stop->number, way);
    tally->counters[stop->index] += quick->counts[way];
    tally->counters[stop->branch_counter] += quick->mispredictions[way];
    quick->keys[way] = quick->counts[way] = quick->mispredictions[way] = 0;
    if (code->options.chip) {
        ModelStop *model = &code->model_stops[way][stop->number];
        tally->counters[stop->index] += model->count;
        model->key = model->count = 0;
    }
}

static void claim_model(const Code *code, const Stop *stop, Tally *tally, uint32_t key)
{
    ModelStop *model = &code->model_stops[key % 2][stop->number];
    if (unlikely(!model->plan)) {
        *model = code->model_stops[0][stop->number];
        model->count = 0;
    }
    model->key = key;
    model->waits[true] = &tally->counters[stop->block->waits];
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
        claim_model(code, stop, tally, context->key);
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
