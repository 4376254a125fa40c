/* The hot loop. It is compiled once for each set of simulators, so that a mode pays only for what
 * it counts. */
#include "graph/replay_model.h"
#include "graph/transfers.h"

static NEVER_INLINE void follow_slowly(Engine *engine, const uint64_t *record, const uint64_t *next)
{
    QuickStop *from = &engine->code.quick_stops[header_stop(*record)];
    Arc *arc = transfer_follow(&engine->graph, engine->running,
                               &(Pending){code_stop(&engine->code, *record), next[-1]},
                               code_stop(&engine->code, *next)->block);
    /* Without a key, it has just forgotten its arc for a dump. */
    from->arc = from->keys[0] | from->keys[1] ? arc_if_quick(arc) : &no_arc;
}

/* Follows the transfer of the record that ends at `next`. */
static ALWAYS_INLINE void follow(Loop *loop, const QuickStop *from, const uint64_t *record,
                                 const uint64_t *next, unsigned mode)
{
    Graph *graph = &loop->engine->graph;
    Thread *thread = loop->thread;
    Transfer transfer = header_transfer(*record);
    uint32_t next_stop = header_stop(*next);
    const QuickStop *to = quick_of(loop, *next);
    uint64_t sp = next[-1];
    bool may_switch =
        transfer == TRANSFER_INDIRECT_JUMP && transfer_may_switch(graph, thread, from, sp);
    if (transfer == TRANSFER_INDIRECT_JUMP && !may_switch && transfer_is_idle(graph, from, to))
        return;

    flush(loop, mode);
    if (mode & WITH_RECORDING)
        recording_count_transfer(thread, transfer);
    if ((mode & WITH_EXTRAS) && graph->options.collect_stacks)
        frames_charge_stack(graph, thread);
    unsigned width = width_of(loop, mode);
    bool is_done;
    if (transfer == TRANSFER_CALL)
        is_done = transfer_try_call(graph, thread, from, next_stop, sp, width);
    else if (transfer == TRANSFER_RETURN)
        is_done = transfer_try_return(thread, to, sp, width);
    else
        is_done = !may_switch && transfer_try_tail_call(graph, thread, from, next_stop, width);
    if (unlikely(!is_done)) {
        follow_slowly(loop->engine, record, next);
        note_collection(loop);
        if (mode & WITH_RECORDING)
            recording_resume(thread, stop_of(loop, *next)->block);
    }
    loop->key = thread->top->key;
}

/* Takes a call of a skipped PLT stub, and the stub's own record, as one call with one frame. Every
 * caller gives the stub another context, so this also spares its QuickStop from changing hands.
 * Returns the record after the stub's, or NULL if it is not that simple. */
static ALWAYS_INLINE const uint64_t *follow_through_stub(Loop *loop, const Arc *call,
                                                         const uint64_t *stub,
                                                         const uint64_t *limit, unsigned mode)
{
    Graph *graph = &loop->engine->graph;
    Thread *thread = loop->thread;
    Arc *onward = call->onward;
    const uint64_t *next = stub + header_words(*stub);
    if (unlikely(next > limit ||
                 !transfer_call_fits(graph, thread, call, header_stop(*stub), stub[-1]) ||
                 !frames_arc_fits(thread, onward, call->callee_key, header_stop(*next))))
        return NULL;
    const QuickStop *quick = quick_of(loop, *stub);
    Tally *tally = onward->site;
    tally_keep_listed(tally);
    tally->counters[0] += loop->collecting;
    loop->sums += *(const Words *)&quick->sums;
    loop->blocks++;
    if (mode & WITH_BRANCHES) /* its one stop's mispredictions follow its count */
        tally->counters[1] += run_indirect_branch(loop, quick, next, mode);
    flush(loop, mode);
    graph->calls++;
    frames_push_unchecked(thread, onward, FRAME_CALL, stub[-1] + graph->options.return_slot,
                          call->return_address, width_of(loop, mode));
    loop->key = onward->callee_key;
    return next;
}

/* Runs records up to one with a transfer, or up to the last that starts before `end`. */
static ALWAYS_INLINE Reached run_to_transfer(Loop *loop, const uint64_t *record,
                                             const uint64_t *end, unsigned mode)
{
    for (;;) {
        uint64_t header = *record;
        QuickStop *quick = quick_of(loop, header);
        run_record(loop, quick, record, mode);
        if (header_transfer(header) != TRANSFER_NONE) {
            const uint64_t *next = record + record_words(loop, record, mode);
            if (mode & WITH_BRANCHES)
                run_transfer_branches(loop, quick, record, next, mode);
            return (Reached){record, next};
        }
        if (mode & WITH_BRANCHES)
            run_conditional_branches(loop, quick, record);
        const uint64_t *next =
            record + (mode & MAY_HOLD_ADDRESSES ? record_words(loop, record, mode) : 1);
        if (unlikely(next >= end))
            return (Reached){record, next};
        record = next;
    }
}

/* The model needs all the registers, so its run_to_transfer is a function of its own. */
typedef Reached ModelRun(Loop *loop, const uint64_t *record, const uint64_t *end);

/* Replays the records that start before `stretch_end`, and returns the next. */
static ALWAYS_INLINE const uint64_t *replay(Engine *engine, const uint64_t *next,
                                            const uint64_t *stretch_end, const uint64_t *trace_end,
                                            ModelRun *model_run, unsigned mode)
{
    Loop loop = {
        .engine = engine,
        .thread = engine->running,
        .quick_stops = engine->code.quick_stops,
        .key = engine->running->top->key,
        .history = engine->predictor.history,
    };
    if (mode & WITH_MODEL) {
        loop.first_way = engine->code.model_stops[0];
        look_ahead(&loop, next);
        loop.core = loop.thread->core;
        core_resume(loop.core);
    }
    note_collection(&loop);
    /* One test finds the end of the stretch, or that there are misses to charge. */
    const uint64_t *limit = stretch_end - 1;
    if (mode & WITH_CACHES)
        limit = accesses_next_miss(&engine->misses, limit);
    const uint64_t *record;
    for (bool is_last = false; !is_last;) {
        Reached reached = mode & WITH_MODEL ? model_run(&loop, next, stretch_end)
                                            : run_to_transfer(&loop, next, stretch_end, mode);
        record = reached.record;
        next = reached.next;
        const QuickStop *quick = quick_of(&loop, *record);
        Transfer transfer = header_transfer(*record);
        if (unlikely(next > limit)) {
            if (mode & WITH_CACHES) {
                accesses_charge(engine, next, loop.key);
                limit = accesses_next_miss(&engine->misses, stretch_end - 1);
            }
            is_last = next >= stretch_end;
            if (next >= trace_end || transfer == TRANSFER_NONE)
                break;
        }
        const uint64_t *past_stub = NULL;
        if (!(mode & MAY_HOLD_ADDRESSES) && transfer == TRANSFER_CALL && quick->arc->onward)
            past_stub = follow_through_stub(&loop, quick->arc, next, limit, mode);
        if (past_stub)
            next = past_stub;
        else
            follow(&loop, quick, record, next, mode);
    }
    flush(&loop, mode);
    engine->blocks_run += loop.blocks;
    engine->predictor.history = loop.history;
    loop.thread->pending = (Pending){stop_of(&loop, *record), next[-1]};
    return next;
}

/* One function for each mode, so that each has the registers to itself. */
// clang-format off
#define FOR_EACH_MODE(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) \
    X(20) X(28) X(29) X(30) X(31)
// clang-format on
#define DEFINE_REPLAY(mode)                                                                        \
    static NEVER_INLINE Reached model_run_##mode(Loop *loop, const uint64_t *record,               \
                                                 const uint64_t *end)                              \
    {                                                                                              \
        return model_to_transfer(loop, record, end, mode);                                         \
    }                                                                                              \
    static const uint64_t *replay_##mode(Engine *engine, const uint64_t *next,                     \
                                         const uint64_t *stretch_end, const uint64_t *trace_end)   \
    {                                                                                              \
        return replay(engine, next, stretch_end, trace_end, model_run_##mode, mode);               \
    }
#define NAME_REPLAY(mode) [mode] = replay_##mode,
FOR_EACH_MODE(DEFINE_REPLAY)
static __typeof__(replay_0) *const replays[MODE_COUNT] = {FOR_EACH_MODE(NAME_REPLAY)};

static unsigned mode_of(const Engine *engine)
{
    unsigned groups = engine->events.groups;
    bool records = engine->graph.options.collect_timeline || engine->graph.options.collect_branches;
    bool extras = (records && (groups & (GROUP_CACHE | GROUP_BRANCH))) || /* spares rare modes */
                  (groups & ~(GROUP_CACHE | GROUP_BRANCH | GROUP_COSTS | GROUP_MODEL)) ||
                  engine->graph.options.collect_stacks;
    return (groups & GROUP_CACHE ? WITH_CACHES : 0) | (groups & GROUP_BRANCH ? WITH_BRANCHES : 0) |
           (groups & GROUP_MODEL ? WITH_MODEL : 0) | (extras ? WITH_EXTRAS : 0) |
           (records ? WITH_RECORDING : 0);
}

static uint64_t instructions_seen(const Engine *engine, const Thread *thread)
{
    return thread->clock[SLOT_IR] + thread->in_handlers[SLOT_IR] + engine->unused_clock[SLOT_IR];
}

void engine_replay(Engine *engine, Thread *thread, uint64_t *trace, uint64_t *end)
{
    const Stop *cut = code_cut_stop(&engine->code, *end);
    accesses_cut(&engine->misses, end, cut ? cut->instructions : 0);
    if (cut) {
        *end = stop_header(cut);
        end += stop_record_words(cut);
    }
    *end = 0; /* it may pass for a mark, and the model reads it as a header */
    if (trace == end)
        return;
    if (engine->blocks_run - engine->blocks_at_write_back > MAX_BLOCKS_BETWEEN_WRITE_BACKS) {
        counts_write_back(&engine->code);
        engine->blocks_at_write_back = engine->blocks_run;
    }
    accesses_finish(&engine->misses, &engine->caches);
    engine->running = thread;
    graph_prepare_thread(&engine->graph, thread);
    if (thread->pending.stop && thread->pending.stop->transfer != TRANSFER_NONE) {
        recording_count_transfer(thread, thread->pending.stop->transfer);
        frames_charge_stack(&engine->graph, thread);
        transfer_follow(&engine->graph, thread, &thread->pending,
                        code_stop(&engine->code, *trace)->block);
    }
    unsigned mode = mode_of(engine);
    uint64_t instructions = instructions_seen(engine, thread);
    if (mode & WITH_RECORDING)
        recording_resume(thread, code_stop(&engine->code, *trace)->block);
    /* The trace is replayed in stretches whose sums fit QuickSums, even if each word is a record.
     */
    ptrdiff_t stretch_words =
        UINT16_MAX / GREATER(engine->code.largest_sum, MAX_BLOCK_INSTRUCTIONS);
    while (trace < end) {
        const uint64_t *stretch_end = trace + LESSER(end - trace, stretch_words);
        trace += replays[mode](engine, trace, stretch_end, end) - trace;
    }
    accesses_forget(&engine->misses);
    engine->instructions_run += instructions_seen(engine, thread) - instructions;
    recording_charge(thread); /* before another thread adds to a shared timeline */
}
