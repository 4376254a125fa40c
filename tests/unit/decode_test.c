#include "decode/signature.h"

#include "base/compiler.h"
#include "hex.h"

typedef struct {
    const char *hex;
    const char *assembly;
    const char *facts; /* reads -> writes; memory; branch; traits */
} Case;

static const Case x86_cases[] = {
    {"4801d8", "add rax, rbx", "rax rbx -> rax flags carry; fuses-arithmetic"},
    {"a901000000", "test eax, 1", "rax -> flags carry; fuses-compare immediate"},
    {"48397708", "cmp qword ptr [rdi+8], rsi",
     "rsi -> flags carry; load 8 at rdi+8; fuses-compare"},
    {"01448ffc", "add dword ptr [rdi+rcx*4-4], eax",
     "rax -> flags carry; load 4 store 4 at rdi+rcx-4; scaled"},
    {"4d89c1", "mov r9, r8", "r8 -> r9; move"},
    {"88dc", "mov ah, bl", "rax rbx -> rax; merges"},
    {"488b0534120000", "mov rax, [rip+0x1234]", "-> rax; load 8 at +4660; transfer pc-relative"},
    {"66c7072c01", "mov word ptr [rdi], 300",
     "->; store 2 at rdi; transfer immediate length-changing"},
    {"0fb606", "movzx eax, byte ptr [rsi]", "-> rax; load 1 at rsi; transfer"},
    {"488d44cb08", "lea rax, [rbx+rcx*8+8]", "rbx rcx -> rax"},
    {"31c0", "xor eax, eax", "-> rax flags carry; zero fuses-logic"},
    {"30c0", "xor al, al", "rax -> rax flags carry; fuses-logic"},
    {"ffc1", "inc ecx", "rcx -> rcx flags; fuses-arithmetic"},
    {"4811d0", "adc rax, rdx", "rax rdx carry -> rax flags carry"},
    {"f3480f38f6c2", "adox rax, rdx", "rax rdx flags -> rax flags"},
    {"48d3e0", "shl rax, cl", "rax rcx -> rax flags carry"},
    {"0f92c0", "setb al", "rax carry -> rax; merges"},
    {"480f47c3", "cmova rax, rbx", "rax rbx flags carry -> rax"},
    {"486bc303", "imul rax, rbx, 3", "rbx -> rax flags carry; immediate"},
    {"48f7eb", "imul rbx", "rbx rax -> rax rdx flags carry"},
    {"f6e3", "mul bl", "rbx rax -> rax flags carry"},
    {"c462b3f6c1", "mulx r8, r9, rcx", "rcx rdx -> r8 r9"},
    {"48f73424", "div qword ptr [rsp]", "rax rdx -> rax rdx flags carry; load 8 at rsp; divide"},
    {"4899", "cqo", "rax -> rdx"},
    {"f3480fb8c3", "popcnt rax, rbx", "rbx -> rax flags carry; false-dependence"},
    {"c4e260f2c1", "andn eax, ebx, ecx", "rbx rcx -> rax flags carry"},
    {"8707", "xchg [rdi], eax", "rax -> rax; load 4 store 4 at rdi; locked"},
    {"f0480fb11f", "lock cmpxchg [rdi], rbx",
     "rbx rax -> rax flags carry; load 8 store 8 at rdi; locked"},
    {"53", "push rbx", "rbx ->; store 8 at rsp; stack transfer"},
    {"5b", "pop rbx", "-> rbx; load 8 at rsp; stack transfer"},
    {"c9", "leave", "-> rsp rbp; load 8 at rbp"},
    {"75fe", "jne .", "flags ->; conditional"},
    {"ebfe", "jmp .", "->; jump"},
    {"3effe0", "notrack jmp rax", "rax ->; indirect-jump"},
    {"e8fbffffff", "call .", "->; store 8 at rsp; call; stack"},
    {"ff5010", "call [rax+16]", "->; load 8 store 8 at rax+16; indirect-call; stack"},
    {"f2c3", "bnd ret", "->; load 8 at rsp; return; stack"},
    {"f3c3", "rep ret", "->; load 8 at rsp; return; stack"},
    {"f30f1efa", "endbr64", "->; nop"},
    {"f3480f1ec8", "rdsspq rax", "->; nop"},
    {"2e660f1f840000010000", "cs nop word ptr [rax+rax+0x100]", "->; nop"},
    {"f348ab", "rep stosq", "rax rcx rdi -> rcx rdi; store 8 at rdi; repeated"},
    {"a5", "movsd", "rsi rdi -> rsi rdi; load 4 store 4 at rsi"},
    {"0f180f", "prefetcht0 [rdi]", "->; at rdi; prefetch"},
    {"0faef0", "mfence", "->; fence"},
    {"0f28ca", "movaps xmm1, xmm2", "v2 -> v1; move vector"},
    {"0f111f", "movups [rdi], xmm3", "v3 ->; store 16 at rdi; vector transfer"},
    {"f20f10c1", "movsd xmm0, xmm1", "v0 v1 -> v0; vector merges"},
    {"f20f1007", "movsd xmm0, [rdi]", "-> v0; load 8 at rdi; vector transfer"},
    {"0f1707", "movhps [rdi], xmm0", "v0 ->; store 8 at rdi; vector"},
    {"f2480f2ac0", "cvtsi2sd xmm0, rax", "v0 rax -> v0; vector merges"},
    {"f2480f2cc0", "cvttsd2si rax, xmm0", "v0 -> rax; vector"},
    {"660f2f07", "comisd xmm0, [rdi]", "v0 -> flags carry; load 8 at rdi; vector"},
    {"f20fc2c101", "cmpltsd xmm0, xmm1", "v0 v1 -> v0; vector immediate"},
    {"660f3814ca", "blendvps xmm1, xmm2", "v1 v2 v0 -> v1; vector"},
    {"660f76c9", "pcmpeqd xmm1, xmm1", "-> v1; vector"},
    {"c5f1efc1", "vpxor xmm0, xmm1, xmm1", "-> v0; zero vector"},
    {"c5f45807", "vaddps ymm0, ymm1, [rdi]", "v1 -> v0; load 32 at rdi; vector"},
    {"c4e3754ac230", "vblendvps ymm0, ymm1, ymm2, ymm3", "v1 v2 v3 -> v0; vector"},
    {"c4e3754ac240", "vblendvps ymm0, ymm1, ymm2, ymm4", "v1 v2 v4 -> v0; vector"},
    {"c4e2f5b8c2", "vfmadd231pd ymm0, ymm1, ymm2", "v0 v1 v2 -> v0; vector"},
    {"c4e27d5a07", "vbroadcasti128 ymm0, [rdi]", "-> v0; load 16 at rdi; vector transfer"},
    {"c4e26d90048f", "vpgatherdd ymm0, [rdi+ymm1*4], ymm2",
     "v0 v2 -> v0 v2; load 4 at rdi+v1; vector gather scaled"},
    {"660f3a63c10c", "pcmpistri xmm0, xmm1, 12", "v0 v1 -> rcx flags carry; vector immediate"},
    {"dc0f", "fmul qword ptr [rdi]", "x87 -> x87; load 8 at rdi; vector"},
    {"db3f", "fstp tbyte ptr [rdi]", "x87 -> x87; store 10 at rdi; vector"},
    {"666648e800000000", "the padded call of __tls_get_addr", "->; store 8 at rsp; call; stack"},
    {"48c1c70348c1c70d48c1c73d48c1c7334887db", "a client request", "->"},
};

static const Case arm64_cases[] = {
    {"200c028b", "add x0, x1, x2, lsl #3", "x1 x2 -> x0"},
    {"fd430091", "add x29, sp, #16", "sp -> x29; immediate"},
    {"3f140071", "cmp w1, #5", "x1 -> flags; fuses-compare immediate"},
    {"000001eb", "subs x0, x0, x1", "x0 x1 -> x0 flags; fuses-arithmetic"},
    {"20109f9a", "csel x0, x1, xzr, ne", "x1 flags -> x0; immediate"},
    {"000041fa", "ccmp x0, x1, #0, eq", "x0 x1 flags -> flags; immediate"},
    {"e30304aa", "mov x3, x4", "x4 -> x3; move"},
    {"03008052", "mov w3, #0", "-> x3; zero immediate"},
    {"2000a0f2", "movk x0, #1, lsl #16", "x0 -> x0; merges immediate"},
    {"200c029b", "madd x0, x1, x2, x3", "x1 x2 x3 -> x0"},
    {"2008c21a", "udiv w0, w1, w2", "x1 x2 -> x0; divide"},
    {"200c40f9", "ldr x0, [x1, #24]", "-> x0; load 8 at x1+24; transfer"},
    {"2078e278", "ldrsh w0, [x1, x2, lsl #1]", "-> x0; load 2 at x1+x2; transfer"},
    {"20144038", "ldrb w0, [x1], #1", "-> x0; load 1 at x1; writes-back transfer"},
    {"00000058", "ldr x0, .", "-> x0; load 8; transfer pc-relative"},
    {"fd7bbea9", "stp x29, x30, [sp, #-32]!",
     "x29 x30 ->; store 16 at sp-32; writes-back transfer"},
    {"000440ad", "ldp q0, q1, [x0]", "-> v0 v1; load 32 at x0; vector transfer"},
    {"1f0000b9", "str wzr, [x0]", "->; store 4 at x0; transfer"},
    {"41fc00c8", "stlxr w0, x1, [x2]", "x1 -> x0; store 8 at x2"},
    {"4100e0b8", "ldaddal w0, w1, [x2]", "x0 -> x1; load 4 store 4 at x2; locked"},
    {"ff032038", "staddb w0, [sp]", "x0 ->; load 1 store 1 at sp; locked"},
    {"418060f8", "swpl x0, x1, [x2]", "x0 -> x1; load 8 store 8 at x2; locked"},
    {"41fce048", "casalh w0, w1, [x2]", "x0 x1 -> x0; load 2 store 2 at x2; locked"},
    {"827c6048", "caspa x0, x1, x2, x3, [x4]",
     "x0 x1 x2 x3 -> x0 x1; load 16 store 16 at x4; locked"},
    {"20c0bff8", "ldapr x0, [x1]", "-> x0; load 8 at x1"},
    {"002080f9", "prfm pldl1keep, [x0, #64]", "->; at x0+64; prefetch immediate"},
    {"23740bd5", "dc zva, x3", "->; store 64 at x3"},
    {"40d03bd5", "mrs x0, tpidr_el0", "-> x0; immediate"},
    {"bf3b03d5", "dmb ish", "->; fence immediate"},
    {"5f2403d5", "bti c", "->; nop"},
    {"3f2303d5", "paciasp", "x30 -> x30"},
    {"01000054", "b.ne .", "flags ->; conditional"},
    {"00001836", "tbz w0, #3, .", "x0 ->; conditional"},
    {"00000014", "b .", "->; jump"},
    {"00021fd6", "br x16", "x16 ->; indirect-jump"},
    {"00000094", "bl .", "-> x30; call"},
    {"20003fd6", "blr x1", "x1 -> x30; indirect-call"},
    {"c0035fd6", "ret", "x30 ->; return"},
    {"2018c24f", "fmla v0.2d, v1.2d, v2.d[1]", "v0 v1 v2 -> v0; vector"},
    {"0820601e", "fcmp d0, #0.0", "v0 -> flags; vector immediate"},
    {"2028e21e", "fadd h0, h1, h2", "v1 v2 -> v0; vector"},
    {"201c0c4e", "ins v0.s[1], w1", "v0 x1 -> v0; vector merges"},
    {"203c070e", "umov w0, v1.b[3]", "v1 -> x0; vector"},
    {"00e4006f", "movi v0.2d, #0", "-> v0; zero vector immediate"},
    {"1f88c14c", "ld2 {v31.4s, v0.4s}, [x0], x1",
     "-> v31 v0; load 32 at x0+x1; vector writes-back"},
    {"00c4404d", "ld1r {v0.8h}, [x0]", "-> v0; load 2 at x0; vector"},
    {"2020034e", "tbl v0.16b, {v1.16b, v2.16b}, v3.16b", "v1 v2 v3 -> v0; vector"},
    {"20e0a26f", "udot v0.4s, v1.16b, v2.4b[1]", "v0 v1 v2 -> v0; vector"},
    {"8c0dcc938c35cc938ccdcc938cf5cc934a010aaa", "a client request", "->"},
};

static void append_register(GString *text, Isa isa, Register name)
{
    static const char *const legacy[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"};
    static const char *const special[] = {"flags", "carry", "x87"};
    unsigned number = name - REGISTER_GENERAL;
    if (name >= REGISTER_FLAGS)
        g_string_append(text, special[name - REGISTER_FLAGS]);
    else if (name >= REGISTER_VECTOR)
        g_string_append_printf(text, "v%d", name - REGISTER_VECTOR);
    else if (isa == ISA_X86_64 && number < COUNT_OF(legacy))
        g_string_append(text, legacy[number]);
    else if (name == REGISTER_ARM64_SP)
        g_string_append(text, "sp");
    else
        g_string_append_printf(text, "%c%u", isa == ISA_X86_64 ? 'r' : 'x', number);
}

static void append_memory(GString *text, Isa isa, const Instruction *instruction)
{
    if (!instruction->load_size && !instruction->store_size && !instruction->base)
        return;
    g_string_append(text, ";");
    if (instruction->load_size)
        g_string_append_printf(text, " load %u", instruction->load_size);
    if (instruction->store_size)
        g_string_append_printf(text, " store %u", instruction->store_size);
    if (instruction->base || instruction->displacement)
        g_string_append(text, " at ");
    if (instruction->base)
        append_register(text, isa, instruction->base);
    if (instruction->index)
        append_register(g_string_append(text, "+"), isa, instruction->index);
    if (instruction->displacement)
        g_string_append_printf(text, "%+d", instruction->displacement);
}

static char *facts_of(Isa isa, const Instruction *instruction)
{
    static const char *const branches[] = {
        "", "conditional", "jump", "indirect-jump", "call", "indirect-call", "return",
    };
    static const char *const traits[] = {
        "zero",
        "move",
        "nop",
        "stack",
        "fuses-compare",
        "fuses-arithmetic",
        "fuses-logic",
        "locked",
        "repeated",
        "fence",
        "serializing",
        "divide",
        "prefetch",
        "vector",
        "merges",
        "false-dependence",
        "writes-back",
        "transfer",
        "immediate",
        "pc-relative",
        "length-changing",
        "gather",
        "scaled",
    };
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < instruction->reads.count; i++) {
        append_register(text, isa, instruction->reads.at[i]);
        g_string_append(text, " ");
    }
    g_string_append(text, "->");
    for (unsigned i = 0; i < instruction->writes.count; i++)
        append_register(g_string_append(text, " "), isa, instruction->writes.at[i]);
    append_memory(text, isa, instruction);
    if (instruction->branch)
        g_string_append_printf(text, "; %s", branches[instruction->branch]);
    g_string_append(text, instruction->traits ? ";" : "");
    for (unsigned i = 0; i < COUNT_OF(traits); i++)
        if (instruction->traits >> i & 1)
            g_string_append_printf(text, " %s", traits[i]);
    return g_string_free(text, false);
}

static bool decode_hex(Isa isa, const char *hex, Instruction *instruction)
{
    g_autoptr(GBytes) code = bytes_of_hex(hex);
    return instruction_decode(isa, g_bytes_get_data(code, NULL), g_bytes_get_size(code),
                              instruction);
}

/* The second pass is answered from the memo. */
static void check_cases(Isa isa, const Case *cases, size_t count)
{
    for (size_t i = 0; i < 2 * count; i++) {
        const Case *tested = &cases[i % count];
        Instruction instruction;
        g_assert_true(decode_hex(isa, tested->hex, &instruction));
        g_assert_cmpuint(instruction.length, ==, strlen(tested->hex) / 2);
        g_autofree char *facts = facts_of(isa, &instruction);
        g_autofree char *found = g_strconcat(tested->assembly, ": ", facts, NULL);
        g_autofree char *expected = g_strconcat(tested->assembly, ": ", tested->facts, NULL);
        g_assert_cmpstr(found, ==, expected);
    }
}

static void test_x86(void)
{
    check_cases(ISA_X86_64, x86_cases, COUNT_OF(x86_cases));
}

static void test_arm64(void)
{
    check_cases(ISA_ARM64, arm64_cases, COUNT_OF(arm64_cases));
}

static void test_memo_keeps_displacements_apart(void)
{
    Instruction first;
    Instruction second;
    decode_hex(ISA_X86_64, "488b4708", &first);
    decode_hex(ISA_X86_64, "488b47f0", &second);
    g_assert_cmpint(first.displacement, ==, 8);
    g_assert_cmpint(second.displacement, ==, -16);
    g_assert_cmpuint(first.signature, ==, second.signature);
}

static void test_memo_does_not_complete_a_cut_instruction(void)
{
    Instruction instruction;
    g_assert_true(decode_hex(ISA_X86_64, "b801000000", &instruction));
    g_assert_false(decode_hex(ISA_X86_64, "b80100", &instruction));
}

/* A byte after an opcode that is wrongly taken to have no ModRM byte is left out of the key. */
static void test_memo_agrees_on_every_legacy_opcode(void)
{
    for (unsigned code = 0; code < 2 << 16; code++) {
        const uint8_t escaped[16] = {0x0f, code >> 8, 255 - code};
        const uint8_t *bytes = &escaped[code >> 16];
        Instruction remembered;
        Instruction fresh;
        instruction_decode(ISA_X86_64, bytes, sizeof escaped - 1, &remembered);
        instruction_decode_form(ISA_X86_64, bytes, sizeof escaped - 1, &fresh, &(Form){0});
        if (remembered.signature != fresh.signature || remembered.length != fresh.length)
            g_test_fail_printf("differs on %02x %02x %02x", bytes[0], bytes[1], bytes[2]);
    }
}

static void test_bad_bytes(void)
{
    static const struct {
        Isa isa;
        unsigned length;
        const char *hex;
    } cases[] = {
        {ISA_X86_64, 0, ""},
        {ISA_X86_64, 1, "06"},
        {ISA_X86_64, 1, "48"},
        {ISA_X86_64, 1, "c4e2"},
        {ISA_X86_64, 1, "66666666666666666666666666666690"},
        {ISA_ARM64, 0, ""},
        {ISA_ARM64, 3, "200002"},
        {ISA_ARM64, 4, "ffffffff"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Instruction instruction;
        g_assert_false(decode_hex(cases[i].isa, cases[i].hex, &instruction));
        g_assert_cmpuint(instruction.length, ==, cases[i].length);
        g_autofree char *facts = facts_of(cases[i].isa, &instruction);
        g_assert_cmpstr(facts, ==, "->");
    }
}

static void test_text(void)
{
    static const struct {
        Isa isa;
        const char *hex, *text;
    } cases[] = {
        {ISA_X86_64, "e8fb0f0000", "call 0x2000"},
        {ISA_X86_64, "f0480107", "lock add qword ptr [rdi], rax"},
        {ISA_X86_64, "c4e27d5a07", "vbroadcasti128 ymm0, xmmword ptr [rdi]"},
        {ISA_ARM64, "00040094", "bl #0x2000"},
        {ISA_ARM64, "ff03e0b8", "ldaddal w0, wzr, [sp]"},
        {ISA_ARM64, "82fc6048", "caspal x0, x1, x2, x3, [x4]"},
    };
    char text[INSTRUCTION_TEXT_SIZE];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        g_autoptr(GBytes) code = bytes_of_hex(cases[i].hex);
        size_t size;
        const uint8_t *bytes = g_bytes_get_data(code, &size);
        g_assert_cmpuint(instruction_text(cases[i].isa, bytes, size, 0x1000, text), ==, size);
        g_assert_cmpstr(text, ==, cases[i].text);
    }
    g_assert_cmpuint(instruction_text(ISA_X86_64, (const uint8_t[]){6}, 1, 0, text), ==, 0);
    g_assert_cmpstr(text, ==, "(bad)");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/decode/x86-64", test_x86);
    g_test_add_func("/decode/arm64", test_arm64);
    g_test_add_func("/decode/memo/displacements", test_memo_keeps_displacements_apart);
    g_test_add_func("/decode/memo/cut", test_memo_does_not_complete_a_cut_instruction);
    g_test_add_func("/decode/memo/opcodes", test_memo_agrees_on_every_legacy_opcode);
    g_test_add_func("/decode/bad-bytes", test_bad_bytes);
    g_test_add_func("/decode/text", test_text);
    return g_test_run();
}
