#include "faults.h"

#include "ir.h"
#include "trace.h"
#include "uses.h"

enum { MAX_REGISTER_SIZE = 32 };

static bool is_managed;

void faults_set_defaults(void)
{
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdSpAtMemAccess;
    VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;
}

void faults_init(void)
{
    is_managed = VG_(clo_vex_control).iropt_register_updates_default == VexRegUpdSpAtMemAccess &&
                 VG_(clo_px_file_backed) == VexRegUpdSpAtMemAccess;
    /* The setting for generated code cannot be changed later. */
    if (is_managed)
        VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtMemAccess;
}

void faults_note_handler(UWord signal, UWord action)
{
    if (!is_managed || VG_(clo_px_file_backed) != VexRegUpdSpAtMemAccess ||
        (signal != VKI_SIGSEGV && signal != VKI_SIGBUS && signal != VKI_SIGFPE))
        return;
    const vki_sigaction_toK_t *given = client_memory(action, sizeof *given);
    if (!given || given->ksa_handler == VKI_SIG_DFL || given->ksa_handler == VKI_SIG_IGN)
        return;
    VG_(clo_px_file_backed) = VexRegUpdAllregsAtMemAccess;
    trace_retranslate();
}

/* A backward pass, with VEX's rules for which writes of registers are redundant. */
typedef struct {
    const VexGuestLayout *layout;
    bool *is_used;        /* by temporary */
    uint8_t *overwritten; /* by guest offset: the size of a later write that nothing reads before */
} Liveness;

static void read_registers(Liveness *liveness, Int offset, Int size)
{
    for (Int at = offset > MAX_REGISTER_SIZE ? offset - MAX_REGISTER_SIZE : 0; at < offset + size;
         at++)
        if (at + liveness->overwritten[at] > offset)
            liveness->overwritten[at] = 0;
}

static void read_all_registers(Liveness *liveness)
{
    VG_(memset)(liveness->overwritten, 0, (SizeT)liveness->layout->total_sizeB);
}

static void access_memory(Liveness *liveness)
{
    liveness->overwritten[liveness->layout->offset_SP] = 0;
}

static void use_operands(Liveness *liveness, const IRExpr *value)
{
    if (value->tag == Iex_Get)
        read_registers(liveness, value->Iex.Get.offset, sizeofIRType(value->Iex.Get.ty));
    uses_of_value(liveness->is_used, value);
}

/* A statement that is never removed. */
static void use_effect(Liveness *liveness, const IRStmt *statement)
{
    IRStmtTag tag = statement->tag;
    uses_of_statement(liveness->is_used, statement);
    if (tag == Ist_Store || tag == Ist_StoreG || tag == Ist_LoadG)
        access_memory(liveness);
    else if (tag != Ist_PutI && tag != Ist_IMark && tag != Ist_NoOp)
        read_all_registers(liveness);
}

bool faults_are_managed(void)
{
    return is_managed;
}

bool faults_can_resume(const NSegment *code)
{
    return !code || code->kind != SkFileC || VG_(clo_px_file_backed) != VexRegUpdSpAtMemAccess;
}

bool faults_keep_loads(Addr address)
{
    return is_managed && faults_can_resume(VG_(am_find_nsegment)(address));
}

const bool *faults_find_dead_loads(const IRSB *ir, const VexGuestLayout *layout)
{
    bool *is_dead = ir_zeroed((SizeT)ir->stmts_used);
    Liveness liveness = {layout, ir_zeroed((SizeT)ir->tyenv->types_used + 1),
                         ir_zeroed((SizeT)layout->total_sizeB)};
    uses_of_value(liveness.is_used, ir->next);
    for (Int i = ir->stmts_used - 1; i >= 0; i--) {
        const IRStmt *statement = ir->stmts[i];
        if (statement->tag == Ist_Put) {
            uint8_t *later = &liveness.overwritten[statement->Ist.Put.offset];
            uint8_t size = (uint8_t)sizeofIRType(typeOfIRExpr(ir->tyenv, statement->Ist.Put.data));
            if (*later != size)
                uses_of_value(liveness.is_used, statement->Ist.Put.data);
            *later = size;
        } else if (statement->tag == Ist_WrTmp) {
            bool is_used = liveness.is_used[statement->Ist.WrTmp.tmp];
            if (is_used)
                use_operands(&liveness, statement->Ist.WrTmp.data);
            if (statement->Ist.WrTmp.data->tag == Iex_Load) {
                is_dead[i] = !is_used;
                access_memory(&liveness);
            }
        } else {
            use_effect(&liveness, statement);
        }
    }
    return is_dead;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

/* The core's first step with any fault of the program's, whether it is handled or fatal. */
Bool __real_vgPlain_gdbserver_report_signal(vki_siginfo_t *signal, ThreadId tid);
Bool __wrap_vgPlain_gdbserver_report_signal(vki_siginfo_t *signal, ThreadId tid)
{
    trace_locate_fault(tid);
    return __real_vgPlain_gdbserver_report_signal(signal, tid);
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
