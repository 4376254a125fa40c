/* The header is stored anew before each exit, and a fault mark before each instruction that may
 * fault. The cursor moves only at an exit, so the trace is right however the block is left. */
#include "instrument.h"

#include "arch.h"
#include "cache_filter.h"
#include "faults.h"
#include "fold.h"
#include "ir.h"
#include "operands.h"
#include "prune.h"
#include "survey.h"
#include "symbols.h"
#include "tool.h"
#include "trace.h"

typedef struct {
    const IRSB *in;
    IRSB *out;
    const VexGuestLayout *layout;
    const Block *block;
    Int cursor_offset;
    IRExpr *record; /* its address */
    unsigned words; /* by which the cursor has been advanced */
} Emitter;

static IRExpr *get_word(const Emitter *emitter, Int offset)
{
    return ir_bind(emitter->out, Ity_I64, IRExpr_Get(offset, Ity_I64));
}

static IRExpr *word_address(const Emitter *emitter, unsigned word)
{
    if (!word)
        return emitter->record;
    return ir_bind(emitter->out, Ity_I64,
                   IRExpr_Binop(Iop_Add64, emitter->record, ir_constant(word * sizeof(uint64_t))));
}

static void store_word(const Emitter *emitter, unsigned word, IRExpr *value)
{
    addStmtToIRSB(emitter->out, IRStmt_Store(Iend_LE, word_address(emitter, word), value));
}

static void set_length(Emitter *emitter, unsigned words)
{
    if (words != emitter->words)
        addStmtToIRSB(emitter->out,
                      IRStmt_Put(emitter->cursor_offset, word_address(emitter, words)));
    emitter->words = words;
}

/* At the start of a block, a call has no live registers to save. */
static void emit_limit_check(const Emitter *emitter)
{
    IRExpr *limit = get_word(emitter, emitter->cursor_offset + (Int)offsetof(TraceCursor, limit));
    IRExpr *next = get_word(emitter, emitter->cursor_offset);
    IRDirty *call =
        unsafeIRDirty_0_N(0, "trace_drain_from_code", trace_drain_from_code, mkIRExprVec_0());
    call->guard = ir_bind(emitter->out, Ity_I1, IRExpr_Binop(Iop_CmpLT64U, limit, next));
    call->nFxState = 1;
    call->fxState[0] = (__typeof__(call->fxState[0])){
        .fx = Ifx_Modify, .offset = (UShort)emitter->cursor_offset, .size = sizeof(uint64_t)};
    addStmtToIRSB(emitter->out, IRStmt_Dirty(call));
}

static void emit_fault_mark(Emitter *emitter, unsigned instruction)
{
    set_length(emitter, 0);
    if (instruction || arch.has_stale_ip) /* before the first, nothing has completed */
        store_word(emitter, 0, ir_constant(fault_mark(emitter->block->number, instruction)));
}

static bool filters_accesses(void)
{
    return (engine->events.groups & (GROUP_CACHE | GROUP_CACHE_USE)) == GROUP_CACHE;
}

static void emit_fetch(const Emitter *emitter, unsigned instruction)
{
    if (filters_accesses() && emitter->block->instructions[instruction].fetch_counter)
        cache_filter_emit_fetch(emitter->out, emitter->block, instruction, emitter->record);
}

static void emit_access(const Emitter *emitter, const Point *point)
{
    IRExpr *address = point->address;
    if (point->guard)
        address = ir_bind(emitter->out, Ity_I64,
                          IRExpr_ITE(point->guard, address, ir_constant((uint64_t)NO_ADDRESS)));
    if (records_hold_addresses(&engine->events))
        store_word(emitter, 1 + point->index, address);
    if (filters_accesses())
        cache_filter_emit_access(emitter->out, &emitter->block->accesses[point->index], address,
                                 emitter->record);
}

static void emit_operand(const Emitter *emitter, const Point *point, IRExpr *value)
{
    store_word(emitter, 1 + emitter->block->access_count + point->index, value);
}

/* Callgrind never counts the block that ends a thread, and people have baselines. */
static void drop_record_if_exiting(Emitter *emitter)
{
    IRExpr *number = get_word(emitter, arch.system_call_number);
    IRExpr *next = word_address(emitter, emitter->words);
    static const unsigned exits[] = {__NR_exit, __NR_exit_group};
    for (size_t i = 0; i < COUNT_OF(exits); i++) {
        IRExpr *is_exit =
            ir_bind(emitter->out, Ity_I1, IRExpr_Binop(Iop_CmpEQ64, number, ir_constant(exits[i])));
        next = ir_bind(emitter->out, Ity_I64, IRExpr_ITE(is_exit, emitter->record, next));
    }
    addStmtToIRSB(emitter->out, IRStmt_Put(emitter->cursor_offset, next));
}

static void emit_exit(Emitter *emitter, const Stop *stop)
{
    unsigned word = 1U + stop->addresses;
    store_word(emitter, 0, ir_constant(stop_header(stop)));
    if (stop->has_target)
        store_word(emitter, word++, emitter->out->next);
    if (stop->transfer >= TRANSFER_INDIRECT_JUMP)
        store_word(emitter, word++, get_word(emitter, emitter->layout->offset_SP));
    set_length(emitter, word);
    if (stop->is_system_call)
        drop_record_if_exiting(emitter);
}

static void emit_point(Emitter *emitter, const Point *point)
{
    if (point->kind == POINT_FETCH)
        emit_fetch(emitter, point->index);
    else if (point->kind == POINT_MAY_FAULT)
        emit_fault_mark(emitter, point->index);
    else if (point->kind == POINT_ACCESS)
        emit_access(emitter, point);
    else if (point->kind == POINT_PREFETCH)
        emit_operand(emitter, point, operands_prefetched(emitter->out, point->address));
    else if (point->kind == POINT_QUOTIENT)
        emit_operand(
            emitter, point,
            operands_quotient_magnitude(emitter->out, emitter->in->stmts[point->statement - 1]));
    else
        emit_exit(emitter, &emitter->block->stops[point->index]);
}

static IRSB *add_records(IRSB *ir, const VexGuestLayout *layout, const VgCallbackClosure *closure)
{
    Survey *survey = survey_block(ir, layout, closure->readdr);
    if (!survey->draft.instruction_count)
        return ir;
    Emitter emitter = {
        .in = ir,
        .out = deepCopyIRSBExceptStmts(ir),
        .layout = layout,
        .block = symbols_block(&survey->draft),
        .cursor_offset = layout->total_sizeB,
    };
    trace_reserve(survey->draft.access_count + survey->draft.operand_count + 3);

    Int i = 0;
    while (ir->stmts[i]->tag != Ist_IMark)
        addStmtToIRSB(emitter.out, ir->stmts[i++]);
    if (survey->may_loop || closure->nraddr != closure->readdr)
        emit_limit_check(&emitter);
    emitter.record = get_word(&emitter, emitter.cursor_offset);
    const Point *point = survey->points;
    for (const Point *end = point + survey->point_count; i <= ir->stmts_used; i++) {
        for (; point < end && point->statement == i; point++)
            emit_point(&emitter, point);
        if (i < ir->stmts_used && ir->stmts[i]->tag != Ist_NoOp)
            addStmtToIRSB(emitter.out, ir->stmts[i]);
    }
    return emitter.out;
}

static void explain_undecodable(const IRSB *ir)
{
    static bool explained;
    const char *explanation =
        arch_explain_undecodable(client_pointer(ir->next->Iex.Const.con->Ico.U64));
    if (explanation && !explained) {
        VG_(fmsg)("%s", explanation);
        explained = true;
    }
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *ir, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word)
{
    (void)host, (void)guest_word, (void)host_word;
    if (ir->jumpkind == Ijk_NoDecode && ir->next->tag == Iex_Const)
        explain_undecodable(ir);
    for (Int i = 0; i < ir->stmts_used; i++)
        if (ir->stmts[i]->tag == Ist_Dirty)
            arch_replace_helper(ir->stmts[i]->Ist.Dirty.details);
    if (!trace_is_written())
        return ir;
    IRSB *out = add_records(ir, layout, closure);
    fold_conversions(out);
    if (faults_are_managed())
        prune_block(out, (IRTemp)ir->tyenv->types_used, layout, extents);
    return out;
}
