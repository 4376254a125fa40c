#include "operands.h"

#include "faults.h"
#include "ir.h"
#include "tool.h"
#include "trace.h"

/* Far past any register. VEX keeps a write that no later one replaces. */
enum { FIRST_KEPT_OFFSET = 0x8000 };

static bool is_prefetch(const IRStmt *mark)
{
    Instruction instruction;
    instruction_decode(engine->code.options.cpu->isa, client_pointer(mark->Ist.IMark.addr),
                       mark->Ist.IMark.len, &instruction);
    return instruction.traits & TRAIT_PREFETCH;
}

/* VEX computes a prefetch's address, does nothing else, and sets the instruction pointer. Returns
 * the statement with the address, or -1. */
static Int address_statement(const IRSB *ir, Int mark)
{
    Int next = mark + 1;
    while (next < ir->stmts_used && ir->stmts[next]->tag == Ist_WrTmp)
        next++;
    bool fits = next > mark + 1 && next < ir->stmts_used && ir->stmts[next]->tag == Ist_Put &&
                ir->stmts[next]->Ist.Put.offset == ir->offsIP &&
                typeOfIRTemp(ir->tyenv, ir->stmts[next - 1]->Ist.WrTmp.tmp) == Ity_I64;
    return fits && is_prefetch(ir->stmts[mark]) ? next - 1 : -1;
}

static void keep_prefetches(IRSB *ir)
{
    for (Int i = 0, offset = FIRST_KEPT_OFFSET; i < ir->stmts_used; i++) {
        Int found = ir->stmts[i]->tag == Ist_IMark ? address_statement(ir, i) : -1;
        if (found < 0)
            continue;
        IRStmt *keeper = IRStmt_Put(offset, IRExpr_RdTmp(ir->stmts[found]->Ist.WrTmp.tmp));
        offset += sizeof(uint64_t);
        addStmtToIRSB(ir, keeper);
        for (Int later = ir->stmts_used - 1; later > found + 1; later--)
            ir->stmts[later] = ir->stmts[later - 1];
        ir->stmts[found + 1] = keeper;
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

/* VEX's first round of optimisation, which would drop the addresses before the tool sees them. */
IRSB *__real_do_iropt_BB(IRSB *ir, void *specialise, void *is_precise, VexRegisterUpdates updates,
                         Addr address, VexArch guest);
IRSB *__wrap_do_iropt_BB(IRSB *ir, void *specialise, void *is_precise, VexRegisterUpdates updates,
                         Addr address, VexArch guest)
{
    if (engine->chip && trace_is_written() && faults_are_managed())
        keep_prefetches(ir);
    return __real_do_iropt_BB(ir, specialise, is_precise, updates, address, guest);
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

IRExpr *operands_take_prefetch(IRStmt *statement)
{
    if (statement->tag != Ist_Put || statement->Ist.Put.offset < FIRST_KEPT_OFFSET)
        return NULL;
    statement->tag = Ist_NoOp;
    return statement->Ist.Put.data;
}

IRExpr *operands_prefetched(IRSB *out, IRExpr *address)
{
    return ir_word_operation(out, Iop_And64, address, ir_constant(INT64_MAX));
}

unsigned operands_quotient_bits(const IRExpr *value)
{
    switch (value->tag == Iex_Binop ? value->Iex.Binop.op : Iop_INVALID) {
    case Iop_DivModU64to32:
    case Iop_DivModS64to32:
    case Iop_DivU32:
    case Iop_DivS32:
        return 32;
    case Iop_DivModU128to64:
    case Iop_DivModS128to64:
    case Iop_DivU64:
    case Iop_DivS64:
        return 64;
    default:
        return 0;
    }
}

/* Unsigned quotients with the top bit set are rare enough to be read as negative. */
IRExpr *operands_quotient_magnitude(IRSB *out, const IRStmt *division)
{
    IRExpr *quotient = IRExpr_RdTmp(division->Ist.WrTmp.tmp);
    IRType type = typeOfIRExpr(out->tyenv, quotient);
    if (type == Ity_I128) {
        quotient = ir_bind(out, Ity_I64, IRExpr_Unop(Iop_128to64, quotient));
    } else if (operands_quotient_bits(division->Ist.WrTmp.data) == 32) {
        if (type == Ity_I64) /* the remainder is in the upper half */
            quotient = ir_bind(out, Ity_I32, IRExpr_Unop(Iop_64to32, quotient));
        quotient = ir_bind(out, Ity_I64, IRExpr_Unop(Iop_32Sto64, quotient));
    }
    IRExpr *sign = ir_word_operation(out, Iop_Sar64, quotient, IRExpr_Const(IRConst_U8(63)));
    return ir_word_operation(out, Iop_Xor64, quotient, sign);
}
