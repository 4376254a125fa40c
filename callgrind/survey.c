#include "survey.h"

#include "arch.h"
#include "faults.h"
#include "ir.h"
#include "operands.h"
#include "options.h"
#include "tool.h"

typedef struct {
    Survey *survey;
    const IRSB *ir;
    const VexGuestLayout *layout;
    Int statement;
    bool records_accesses;
    bool marked;            /* the trace says that the current instruction may fault */
    const Point *last_read; /* if a write of the same place would merge with it */
    bool *is_stack_pointer; /* by temporary: it is the old stack pointer plus a constant */
    bool sets_stack_pointer;
} Reader;

static Point *add_point(Reader *reader, int kind, unsigned index)
{
    Point *point = &reader->survey->points[reader->survey->point_count++];
    *point = (Point){.statement = reader->statement, .kind = kind, .index = index};
    return point;
}

static void may_fault(Reader *reader)
{
    if (!reader->marked)
        add_point(reader, POINT_MAY_FAULT, reader->survey->draft.instruction_count - 1);
    reader->marked = true;
}

static void add_access(Reader *reader, AccessKind kind, IRExpr *address, Int size, IRExpr *guard)
{
    BlockDraft *draft = &reader->survey->draft;
    may_fault(reader);
    if (!reader->records_accesses)
        return;
    const Point *read = reader->last_read;
    reader->last_read = NULL;
    if (read && kind == ACCESS_WRITE && !guard && draft->accesses[read->index].size == size &&
        eqIRAtom(read->address, address)) {
        draft->accesses[read->index].kind = ACCESS_WRITE;
        return;
    }
    tl_assert(draft->access_count < MAX_BLOCK_ACCESSES);
    Point *point = add_point(reader, POINT_ACCESS, draft->access_count);
    point->address = address;
    point->guard = guard;
    draft->accesses[draft->access_count++] = (Access){
        .size = (uint16_t)size,
        .kind = kind,
        .instruction = (uint8_t)(draft->instruction_count - 1),
        .guarded = guard != NULL,
    };
    if (kind == ACCESS_READ && !guard)
        reader->last_read = point;
}

/* An instruction has one at most. Returns NULL if it is not wanted. */
static Point *add_operand(Reader *reader, int kind, unsigned bits)
{
    BlockDraft *draft = &reader->survey->draft;
    uint8_t instruction = (uint8_t)(draft->instruction_count - 1);
    if (!engine->chip || (draft->operand_count &&
                          draft->operands[draft->operand_count - 1].instruction == instruction))
        return NULL;
    draft->operands[draft->operand_count] = (DraftOperand){instruction, (uint8_t)bits};
    return add_point(reader, kind, draft->operand_count++);
}

static void add_lock(Reader *reader)
{
    BlockDraft *draft = &reader->survey->draft;
    draft->instructions[draft->instruction_count - 1].locks++;
}

/* Whether the exit leaves its instruction undone, with a signal. */
static bool is_fault(IRJumpKind kind)
{
    return kind == Ijk_NoDecode || kind == Ijk_SigILL || kind == Ijk_SigSEGV ||
           kind == Ijk_SigBUS || kind == Ijk_SigFPE || kind == Ijk_EmFail;
}

static void add_exit(Reader *reader, IRJumpKind kind, const IRConst *target, bool is_last)
{
    Survey *survey = reader->survey;
    BlockDraft *draft = &survey->draft;
    reader->last_read = NULL;
    if (is_fault(kind)) {
        may_fault(reader);
        return;
    }
    const CodeInstruction *instruction = &draft->instructions[draft->instruction_count - 1];
    Transfer transfer =
        is_last ? arch_transfer(kind, draft->bytes + instruction->offset) : TRANSFER_NONE;
    tl_assert(draft->exit_count < MAX_BLOCK_EXITS);
    add_point(reader, POINT_EXIT, draft->exit_count);
    draft->exits[draft->exit_count++] = (DraftExit){
        .target = target ? target->Ico.U64 : 0,
        .accesses = (uint16_t)draft->access_count,
        .instructions = (uint8_t)draft->instruction_count,
        .transfer = transfer == TRANSFER_NONE && !target ? TRANSFER_INDIRECT_JUMP : transfer,
        .is_conditional = !is_last && (kind == Ijk_Boring || kind == Ijk_Call || kind == Ijk_Ret),
        .is_system_call = kind == Ijk_Sys_syscall,
        .sets_stack_pointer = reader->sets_stack_pointer,
    };
    survey->may_loop |= !target || target->Ico.U64 <= draft->address;
    reader->marked = false;
}

static void add_instruction(Reader *reader, const IRStmt *mark)
{
    BlockDraft *draft = &reader->survey->draft;
    tl_assert(draft->instruction_count < MAX_BLOCK_INSTRUCTIONS);
    add_point(reader, POINT_FETCH, draft->instruction_count);
    draft->instructions[draft->instruction_count++] = (CodeInstruction){
        .offset = (uint16_t)(mark->Ist.IMark.addr - draft->address),
        /* An undecodable instruction has no length. */
        .length = (uint8_t)GREATER(mark->Ist.IMark.len, VG_MIN_INSTR_SZB),
    };
    reader->marked = false;
    reader->last_read = NULL;
}

static bool is_stack_pointer(const Reader *reader, const IRExpr *value)
{
    if (value->tag == Iex_Get)
        return value->Iex.Get.offset == reader->layout->offset_SP;
    if (value->tag == Iex_Binop && value->Iex.Binop.arg2->tag == Iex_Const)
        value = value->Iex.Binop.arg1;
    return value->tag == Iex_RdTmp && reader->is_stack_pointer[value->Iex.RdTmp.tmp];
}

static void add_division(Reader *reader, unsigned bits)
{
    may_fault(reader);
    Point *point = add_operand(reader, POINT_QUOTIENT, bits);
    if (point)
        point->statement++; /* when there is a quotient */
}

static Int size_of(const Reader *reader, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(reader->ir->tyenv, value));
}

/* A wider access counts as one of the smallest line, so that it never spans more than two. */
static void add_helper_access(Reader *reader, const IRDirty *call)
{
    Int size = LESSER(call->mSize, MAX_ACCESS_SIZE);
    for (unsigned level = 0; level < CACHE_COUNT && options.cache_sim; level++)
        size = LESSER(size, (Int)options.caches.geometry[level].line_size);
    if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify)
        add_access(reader, ACCESS_READ, call->mAddr, size, NULL);
    if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify)
        add_access(reader, ACCESS_WRITE, call->mAddr, size, NULL);
}

static void read_statement(Reader *reader, const IRStmt *statement, bool is_dead_load)
{
    switch (statement->tag) {
    case Ist_IMark:
        add_instruction(reader, statement);
        break;
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        reader->is_stack_pointer[statement->Ist.WrTmp.tmp] = is_stack_pointer(reader, value);
        if (is_dead_load)
            may_fault(reader);
        else if (operands_quotient_bits(value))
            add_division(reader, operands_quotient_bits(value));
        else if (value->tag == Iex_Load)
            add_access(reader, ACCESS_READ, value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty),
                       NULL);
        break;
    }
    case Ist_Put:
        if (statement->Ist.Put.offset == reader->layout->offset_SP)
            reader->sets_stack_pointer |= !is_stack_pointer(reader, statement->Ist.Put.data);
        break;
    case Ist_Store:
        add_access(reader, ACCESS_WRITE, statement->Ist.Store.addr,
                   size_of(reader, statement->Ist.Store.data), NULL);
        break;
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        add_access(reader, ACCESS_WRITE, store->addr, size_of(reader, store->data), store->guard);
        break;
    }
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType widened;
        IRType loaded;
        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        add_access(reader, ACCESS_READ, load->addr, sizeofIRType(loaded), load->guard);
        break;
    }
    case Ist_CAS: {
        const IRCAS *cas = statement->Ist.CAS.details;
        Int size = size_of(reader, cas->dataLo) * (cas->dataHi ? 2 : 1);
        add_access(reader, ACCESS_READ, cas->addr, size, NULL);
        add_access(reader, ACCESS_WRITE, cas->addr, size, NULL);
        add_lock(reader);
        break;
    }
    case Ist_LLSC:
        if (statement->Ist.LLSC.storedata) {
            add_access(reader, ACCESS_WRITE, statement->Ist.LLSC.addr,
                       size_of(reader, statement->Ist.LLSC.storedata), NULL);
            add_lock(reader);
        } else {
            IRType loaded = typeOfIRTemp(reader->ir->tyenv, statement->Ist.LLSC.result);
            add_access(reader, ACCESS_READ, statement->Ist.LLSC.addr, sizeofIRType(loaded), NULL);
        }
        break;
    case Ist_Dirty:
        add_helper_access(reader, statement->Ist.Dirty.details);
        break;
    case Ist_Exit:
        add_exit(reader, statement->Ist.Exit.jk, statement->Ist.Exit.dst, false);
        break;
    default:
        break;
    }
}

/* Their addresses by statement, or NULL if the block has none. */
static IRExpr **take_prefetches(IRSB *ir)
{
    IRExpr **addresses = NULL;
    for (Int i = 0; i < ir->stmts_used && engine->chip; i++) {
        IRExpr *address = operands_take_prefetch(ir->stmts[i]);
        if (address && !addresses)
            addresses = ir_zeroed((SizeT)ir->stmts_used * sizeof(IRExpr *));
        if (address)
            addresses[i] = address;
    }
    return addresses;
}

Survey *survey_block(IRSB *ir, const VexGuestLayout *layout, Addr address)
{
    static Survey survey;
    BlockDraft *draft = &survey.draft;
    draft->address = address;
    draft->bytes = client_pointer(address);
    draft->instruction_count = draft->access_count = draft->operand_count = draft->exit_count = 0;
    survey.point_count = 0;
    survey.may_loop = false;

    SizeT temporaries = (SizeT)ir->tyenv->types_used + 1;
    Reader reader = {
        .survey = &survey,
        .ir = ir,
        .layout = layout,
        .records_accesses = engine->events.groups & (GROUP_CACHE | GROUP_MODEL),
        .is_stack_pointer = VG_(memset)(LibVEX_Alloc(temporaries), 0, temporaries),
    };
    IRExpr **prefetched = take_prefetches(ir);
    /* A load that only a prefetch needs is dead to Callgrind. */
    bool may_have_dead_loads =
        reader.records_accesses && (prefetched || faults_keep_loads(address));
    const bool *is_dead = may_have_dead_loads ? faults_find_dead_loads(ir, layout) : NULL;
    /* What stands before the first instruction is the core's own. */
    while (reader.statement < ir->stmts_used && ir->stmts[reader.statement]->tag != Ist_IMark)
        reader.statement++;
    for (; reader.statement < ir->stmts_used; reader.statement++) {
        read_statement(&reader, ir->stmts[reader.statement], is_dead && is_dead[reader.statement]);
        if (prefetched && prefetched[reader.statement])
            add_operand(&reader, POINT_PREFETCH, 64)->address = prefetched[reader.statement];
    }
    if (draft->instruction_count)
        add_exit(&reader, ir->jumpkind, ir->next->tag == Iex_Const ? ir->next->Iex.Const.con : NULL,
                 true);
    return &survey;
}
