/* Probes of fetch, the op cache and the predictors. */
#include "assembly.h"
#include "kernel.h"

CORE_PROBE(taken_branch, "jmp 7f; .p2align 4; 7:", "b 7f; .p2align 4; 7:")
CORE_PROBE(call_return, "call 6f; jmp 7f; .p2align 4; 6: ret; .p2align 4; 7:",
           "bl 6f; b 7f; .p2align 4; 6: ret; .p2align 4; 7:")
CORE_PROBE(indirect_jump, "lea 7f(%%rip), %%rdx; jmp *%%rdx; .p2align 4; 7:",
           "adr x11, 7f; br x11; .p2align 4; 7:")

CORE_PROBE(untaken_branch, "test %%eax, %%eax; jne 7f; 7:", "cbnz x9, 7f; 7:")
ASSEMBLY_PROBE(tight_loop, 200000, 1, zeros, NOP)

/* Eight micro-ops with the loop's own, of which so many have an immediate. */
#define IMMEDIATE PER_ISA("test $1, %%ecx", "tst x10, 1")
ASSEMBLY_PROBE(entry_constants_3, 200000, 1, zeros, TIMES(3, IMMEDIATE) TIMES(4, "nop"))
ASSEMBLY_PROBE(entry_constants_4, 200000, 1, zeros, TIMES(4, IMMEDIATE) TIMES(3, "nop"))
ASSEMBLY_PROBE(line_crossing, 200000, 1, zeros, PER_ISA(".nops 66, 11", TIMES(17, "nop")))

/* Four instructions from one taken branch to the next, too many for an op cache. */
#define SHORT_RUN TIMES(3, NOP) PER_ISA("jmp 7f;", "b 7f;")
ASSEMBLY_PROBE(decode_windows_aligned, 200, 800, zeros, SHORT_RUN ".p2align 5; 7:")
ASSEMBLY_PROBE(decode_windows_split, 200, 800, zeros, SHORT_RUN ".p2align 5;" TIMES(2, NOP) "7:")

#define SPARSE_JUMP PER_ISA("jmp 7f; .p2align 5; 7:", "b 7f; .p2align 5; 7:")
ASSEMBLY_PROBE(target_buffer_first, 800, 256, zeros, SPARSE_JUMP)
ASSEMBLY_PROBE(target_buffer_second, 100, 2048, zeros, SPARSE_JUMP)
ASSEMBLY_PROBE(target_buffer_miss, 12, 16384, zeros, SPARSE_JUMP)

#define FILLER                                                                                     \
    PER_ISA("lea 1(%%rax), %%rdx; mov 8(%[data]), %%rsi; lea 2(%%rax), %%r8; nopl 1(%%rax)",       \
            "add x11, x9, 1; ldr x12, [%[data]]; add x13, x9, 2; nop")
ASSEMBLY_PROBE(code_in_op_cache, 600, 500, zeros, FILLER)
ASSEMBLY_PROBE(code_in_l1, 200, 1800, zeros, FILLER)
ASSEMBLY_PROBE(code_in_l2, 40, 10000, zeros, FILLER)

/* Two indirect jumps in turn, whose second target follows from the first. The only trace of the
 * first is the address of a jump, `bytes` apart, with `jumps` more taken since. */
// clang-format off
#define PATH_PROBE(name, bytes, jumps)                                                             \
    ASSEMBLY_PROBE(name, 20000, 1, numbers, PER_ISA(                                               \
        "mov (%[data]), %%eax; add $4, %[data]; and $1, %%eax; shl $8, %%eax;"                     \
        "lea 1f(%%rip), %%rdx; add %%rax, %%rdx; jmp *%%rdx;"                                      \
        ".p2align 8; 1: %{disp32%} jmp 2f;"                                                        \
        ".p2align 8; .nops " #bytes "; %{disp32%} jmp 2f;"                                         \
        ".p2align 6; 2:" TIMES(jumps, "jmp 7f; .p2align 6; 7:")                                    \
        "lea 3f(%%rip), %%rdx; add %%rax, %%rdx; jmp *%%rdx;"                                      \
        ".p2align 8; 3: %{disp32%} jmp 4f; .p2align 8; %{disp32%} jmp 4f; 4:",                     \
        "ldr w9, [%[data]], 4; ubfiz x9, x9, 8, 1;"                                                \
        "adr x11, 1f; add x11, x11, x9; br x11;"                                                   \
        ".p2align 8; 1: b 2f;"                                                                     \
        ".p2align 8;" TIMES((bytes) / 4, "nop") "b 2f;"                                            \
        ".p2align 6; 2:" TIMES(jumps, "b 7f; .p2align 6; 7:")                                      \
        "adr x11, 3f; add x11, x11, x9; br x11;"                                                   \
        ".p2align 8; 3: b 4f; .p2align 8; b 4f; 4:"))
// clang-format on
PATH_PROBE(path_bits_2, 4, 3)
PATH_PROBE(path_bits_3, 8, 3)
PATH_PROBE(path_bits_4, 16, 3)
PATH_PROBE(path_length_8, 4, 7)
PATH_PROBE(path_length_12, 4, 11)

static uint64_t mispredicted_branch(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT; i++)
        if (numbers[i] & 1) {
            KEEP_BRANCH();
            sum++;
        }
    opaque(sum);
    return COUNT;
}

static uint64_t branch_pattern(size_t period)
{
    uint64_t sum = 0;
    for (size_t round = 0; round < COUNT / period; round++)
        for (size_t i = 0; i < period; i++)
            if (numbers[i] & 1) {
                KEEP_BRANCH();
                sum++;
            }
    opaque(sum);
    return COUNT;
}

static uint64_t loop_exit(size_t trips)
{
    for (size_t round = 0; round < COUNT / trips; round++)
        for (size_t i = opaque(trips); i; i--)
            KEEP_BRANCH();
    return COUNT / trips;
}

#define TARGET(name)                                                                               \
    static OUT_OF_LINE void name(void)                                                             \
    {                                                                                              \
        opaque(__LINE__);                                                                          \
    }
TARGET(target_0)
TARGET(target_1)
TARGET(target_2)
TARGET(target_3)

static uint64_t target_pattern(size_t period)
{
    static void (*const targets[])(void) = {target_0, target_1, target_2, target_3};
    for (size_t round = 0; round < COUNT / period; round++)
        for (size_t i = 0; i < period; i++)
            targets[numbers[i] % COUNT_OF(targets)]();
    return COUNT;
}

/* Two call sites, so that only a return stack predicts the returns. */
// NOLINTNEXTLINE(misc-no-recursion)
static OUT_OF_LINE void descend(size_t depth)
{
    if (depth & 1) {
        descend(depth - 1);
        opaque(1);
    } else if (depth) {
        descend(depth - 1);
        opaque(2);
    }
}

static uint64_t return_stack(size_t depth)
{
    for (size_t round = 0; round < COUNT / depth; round++)
        descend(depth);
    return COUNT;
}

SIZED(branch_pattern, 256)
SIZED(branch_pattern, 2048)
SIZED(branch_pattern, 8192)
SIZED(branch_pattern, 32768)
SIZED(loop_exit, 16)
SIZED(loop_exit, 48)
SIZED(loop_exit, 80)
SIZED(loop_exit, 128)
SIZED(target_pattern, 1)
SIZED(target_pattern, 16)
SIZED(target_pattern, 256)
SIZED(target_pattern, 2048)
SIZED(target_pattern, 65536)
SIZED(return_stack, 16)
SIZED(return_stack, 64)

const Probe front_end_probes[] = {
    PROBE(untaken_branch),
    PROBE(tight_loop),
    PROBE(taken_branch),
    PROBE(call_return),
    PROBE(indirect_jump),
    PROBE(target_buffer_first),
    PROBE(target_buffer_second),
    PROBE(target_buffer_miss),
    PROBE(entry_constants_3),
    PROBE(entry_constants_4),
    PROBE(line_crossing),
    PROBE(code_in_op_cache),
    PROBE(decode_windows_aligned),
    PROBE(decode_windows_split),
    PROBE(code_in_l1),
    PROBE(code_in_l2),
    PROBE(path_bits_2),
    PROBE(path_bits_3),
    PROBE(path_bits_4),
    PROBE(path_length_8),
    PROBE(path_length_12),
    PROBE(mispredicted_branch),
    PROBE(branch_pattern_256),
    PROBE(branch_pattern_2048),
    PROBE(branch_pattern_8192),
    PROBE(branch_pattern_32768),
    PROBE(loop_exit_16),
    PROBE(loop_exit_48),
    PROBE(loop_exit_80),
    PROBE(loop_exit_128),
    PROBE(target_pattern_1),
    PROBE(target_pattern_16),
    PROBE(target_pattern_256),
    PROBE(target_pattern_2048),
    PROBE(target_pattern_65536),
    PROBE(return_stack_16),
    PROBE(return_stack_64),
    {0},
};
