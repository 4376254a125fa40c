#include "pipeline/steady_state.h"

#include "base/compiler.h"
#include "hex.h"

typedef struct {
    const char *name, *cpu, *hex;
    uint32_t cycles;
    const char *bottleneck;
} Case;

static const Case cases[] = {
    /* imul rax, rax */
    {"latency", "znver3", "480fafc0", 300, "dependences"},
    /* imul eax, ecx, 3 */
    {"one-port", "skylake", "6bc103", 100, "ports p1"},
    /* imul eax, eax; xor eax, eax */
    {"zero-idiom", "skylake", "0fafc031c0", 100, "ports p1"},
    /* mov edx, eax; imul edx, edx; mov eax, edx */
    {"move-elimination", "skylake", "89c20fafd289d0", 300, "dependences"},
    {"no-move-elimination", "icelake-server", "89c20fafd289d0", 500, "dependences"},
    /* Eight nops on four slots. */
    {"dispatch", "skylake", "9090909090909090", 200, "dispatch width"},
    /* Three nops; cmp eax, ecx; je */
    {"fusion", "skylake", "90909039c87400", 100, "dispatch width"},
    /* movabs rax, 1; movabs rcx, 1: 20 bytes at 16 a cycle */
    {"fetch", "skylake", "48b8010000000000000048b90100000000000000", 125, "front end"},
    /* cmp cx, 0x1234: 5 bytes, and a stall of 3 cycles */
    {"prefix-stall", "skylake", "6681f93412", 331, "front end"},
    /* mov rax, [rax], then with a scaled index and a plain one */
    {"load", "znver3", "488b00", 400, "dependences"},
    {"indexed-load", "znver3", "488b04c7", 500, "dependences"},
    {"unscaled-load", "znver3", "488b0407", 400, "dependences"},
    /* mov [rdi+8], rax; movups xmm0, [rdi]: the second word of the pair cannot be forwarded */
    {"second-word", "znver3", "488947080f1007", 1800, "dependences"},
    /* inc byte [rdi]: forwarded in 6, and 1 to add */
    {"forward", "znver3", "fe07", 700, "dependences"},
    /* mov [rdi], eax; mov rax, [rdi] */
    {"failed-forward", "znver3", "8907488b07", 1800, "dependences"},
    /* push rax; pop rax; imul eax, eax */
    {"renamed-stack", "znver3", "50580fafc0", 300, "dependences"},
    {"forwarded-stack", "skylake", "50580fafc0", 700, "dependences"},
    /* inc byte [rdi]; add rdi, 1: the address moves on */
    {"no-alias", "znver3", "fe074883c701", 100, "dependences"},
    /* mov [rdi], eax; mov [rsi], eax; mov [rdx], eax: three changes of line */
    {"commit", "znver3", "890789068902", 300, "stores"},
    /* mov [rdi], al; mov [rsi], eax */
    {"narrow-commit", "znver3", "88078906", 425, "stores"},
    /* adc rax, rcx; adc rdx, rcx: one chain through the carry */
    {"carry", "znver3", "4811c84811ca", 200, "dependences"},
    /* ldr x0, [x0] */
    {"arm64-load", "neoverse-n1", "000040f9", 400, "dependences"},
    /* ldr x1, [x0], 8 */
    {"arm64-write-back", "neoverse-n1", "018440f8", 100, "dependences"},
};

static SteadyState steady_state_of(const Cpu *cpu, const char *hex)
{
    g_autoptr(GBytes) code = bytes_of_hex(hex);
    return steady_state(cpu, g_bytes_get_data(code, NULL), g_bytes_get_size(code));
}

static void test_case(const void *data)
{
    const Case *expected = data;
    SteadyState state = steady_state_of(cpu_named(expected->cpu), expected->hex);
    g_assert_cmpuint(state.cycles, ==, expected->cycles);
    g_assert_cmpstr(state.bottleneck, ==, expected->bottleneck);
}

static void test_longer_than_a_plan(void)
{
    g_autoptr(GString) hex = g_string_new(NULL);
    for (int i = 0; i < 250; i++)
        g_string_append(hex, "480fafc0");
    g_assert_cmpuint(steady_state_of(cpu_named("znver3"), hex->str).cycles, ==, 250 * 300);
}

/* Whatever the bytes, a block takes time, and the sanitizers stay quiet. */
static void test_random_bytes(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t index = 0; cpu_at(index); index++)
        for (int round = 0; round < 4; round++) {
            uint8_t bytes[400];
            for (size_t i = 0; i < sizeof bytes; i++)
                bytes[i] = (uint8_t)g_rand_int(random);
            g_assert_cmpuint(steady_state(cpu_at(index), bytes, sizeof bytes).cycles, >, 100);
        }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        g_autofree char *path = g_strconcat("/steady-state/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    g_test_add_func("/steady-state/longer-than-a-plan", test_longer_than_a_plan);
    g_test_add_func("/steady-state/random-bytes", test_random_bytes);
    return g_test_run();
}
