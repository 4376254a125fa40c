/* Probes of dispatch, the execution units and the store queue. */
#include "assembly.h"
#include "kernel.h"

#include <string.h>

CORE_PROBE(dispatch_width, TIMES(6, NOP), TIMES(6, NOP))
CORE_PROBE(integer_ports,
           "add %%rax, %%rdx; add %%rax, %%rsi; add %%rax, %%r8; add %%rax, %%r9; add %%rax, "
           "%%r10; add %%rax, %%r11",
           "add x10, x10, x9; add x11, x11, x9; add x12, x12, x9; add x13, x13, x9; add x14, x14, "
           "x9; add x15, x15, x9")
CORE_PROBE(load_ports, "mov (%[data]), %%rdx; mov 8(%[data]), %%rsi; mov 16(%[data]), %%r8",
           "ldr x11, [%[data]]; ldr x12, [%[data], 8]; ldr x13, [%[data], 16]")
CORE_PROBE(store_ports, "mov %%rax, (%[data]); mov %%rax, 8(%[data])",
           "str x9, [%[data]]; str x9, [%[data], 8]")
CORE_PROBE(store_lines, "mov %%rax, (%[data]); mov %%rax, 64(%[data])",
           "str x9, [%[data]]; str x9, [%[data], 64]")
ASSEMBLY_PROBE(store_lines_narrow, 100000, 1, zeros,
               PER_ISA("mov %%al, (%[data]); mov %%rax, 64(%[data])",
                       "strb w9, [%[data]]; str x9, [%[data], 64]"))
CORE_PROBE(divider, "mov $1000000, %%eax; xor %%edx, %%edx; mov $7, %%ecx; div %%ecx",
           "mov w9, 60000; mov w10, 7; udiv w9, w9, w10")
CORE_PROBE(move_elimination, "mov %%rax, %%rdx; add %%rcx, %%rdx; mov %%rdx, %%rax",
           "mov x11, x9; add x11, x11, x10; mov x9, x11")
CORE_PROBE(zero_idiom, "imul %%eax, %%eax; xor %%eax, %%eax", "mul x9, x9, x9; mov x9, 0")
CORE_PROBE(fusion, "cmp $1, %%eax; je 7f; 7:" TIMES(5, NOP), "cmp x9, 1; b.eq 7f; 7:" TIMES(5, NOP))
CORE_PROBE(stack_engine, "push %%rax; push %%rax; pop %%rdx; pop %%rsi",
           "stp x9, x9, [sp, -16]!; ldp x11, x12, [sp], 16")
CORE_PROBE(load_latency, "add %[data], %%rax; mov (%%rax), %%rax",
           "add x9, x9, %[data]; ldr x9, [x9]")
CORE_PROBE(load_latency_indexed, "mov (%[data], %%rax, 8), %%rax", "ldr x9, [%[data], x9, lsl 3]")
CORE_PROBE(load_latency_unscaled, "mov (%[data], %%rax), %%rax", "ldr x9, [%[data], x9]")
CORE_PROBE(forward_unpredicted, "mov %%rax, 8(%[data]); mov 8(%[data]), %%rax; imul %%rax, %%rax",
           "str x9, [%[data], 8]; ldr x9, [%[data], 8]; mul x9, x9, x9")
ASSEMBLY_PROBE(forward_renamed, 50000, 4, zeros,
               PER_ISA("mov %%rax, 8(%[data]); mov 8(%[data]), %%rax; imul %%rax, %%rax",
                       "str x9, [%[data], 8]; ldr x9, [%[data], 8]; mul x9, x9, x9"))
CORE_PROBE(forward_stack, "push %%rax; pop %%rax; imul %%rax, %%rax",
           "str x9, [sp, -16]!; ldr x9, [sp], 16; mul x9, x9, x9")
CORE_PROBE(forward_byte, "mov %%al, 8(%[data]); movzbl 8(%[data]), %%eax; imul %%rax, %%rax",
           "strb w9, [%[data], 8]; ldrb w9, [%[data], 8]; mul x9, x9, x9")
CORE_PROBE(forward_vector,
           "movups %%xmm0, (%[data]); movups (%[data]), %%xmm0; pand %%xmm1, %%xmm0",
           "str q0, [%[data]]; ldr q0, [%[data]]; and v0.16b, v0.16b, v1.16b")
CORE_PROBE(forward_failed, "mov %%eax, 128(%[data]); mov 128(%[data]), %%rax",
           "str w9, [%[data], 128]; ldr x9, [%[data], 128]")
CORE_PROBE(forward_failed_independent, "mov %%eax, 128(%[data]); add 128(%[data]), %%rdx",
           "str w9, [%[data], 128]; ldr x11, [%[data], 128]; add x12, x12, x11")
CORE_PROBE(add_to_memory, "addq $1, 256(%[data])",
           "ldr x9, [%[data], 256]; add x9, x9, 1; str x9, [%[data], 256]")
CORE_PROBE(stack_adjustment, "sub $16, %%rsp;" TIMES(5, NOP) "add $16, %%rsp;" TIMES(5, NOP),
           "sub sp, sp, 16;" TIMES(5, NOP) "add sp, sp, 16;" TIMES(5, NOP))
/* Loops as compilers write them, which no one port and no chain holds up. */
#define LOAD_AND_MIX(offset)                                                                       \
    PER_ISA("mov " #offset                                                                         \
            "(%[data]), %%rax; and $63, %%eax; xor 8(%[data], %%rax), %%rax; shr $3, %%rax;",      \
            "ldr x9, [%[data], " #offset                                                           \
            "]; and x9, x9, 63; ldr x11, [%[data], x9]; eor x9, x9, x11; lsr x9, x9, 3;")
#define ACCUMULATE PER_ISA("add %%rax, %%rdx;", "add x12, x12, x9;")
#define KEEP PER_ISA("mov %%rax, 320(%[data]);", "str x9, [%[data], 320];")
#define MULTIPLY PER_ISA("imul %%rcx, %%rax;", "mul x9, x9, x10;")
ASSEMBLY_PROBE(mixed_integer, 100000, 1, zeros,
               LOAD_AND_MIX(0) ACCUMULATE LOAD_AND_MIX(16) KEEP LOAD_AND_MIX(32) KEEP)
ASSEMBLY_PROBE(mixed_multiply, 100000, 1, zeros,
               LOAD_AND_MIX(0) MULTIPLY ACCUMULATE LOAD_AND_MIX(16) KEEP)
ASSEMBLY_PROBE(short_loop, 200000, 1, zeros, LOAD_AND_MIX(0) ACCUMULATE)

/* A chain of divisions by 1, with two cycles between them. */
#define QUOTIENT_PROBE(bits)                                                                       \
    ASSEMBLY_PROBE(                                                                                \
        quotient_bits_##bits, 4000, 12, zeros,                                                     \
        PER_ISA("mov $1, %%ecx; movabs $(1 << " #bits                                              \
                ") - 1, %%rsi; and %%rcx, %%rax; or %%rsi, %%rax; xor %%edx, %%edx; div %%rcx",    \
                "mov x10, 1; and x9, x9, 1; orr x9, x9, (1 << " #bits ") - 1; udiv x9, x9, x10"))
QUOTIENT_PROBE(8)
QUOTIENT_PROBE(32)
QUOTIENT_PROBE(56)

/* Independent chains, which overlap as far as the vector schedulers reach. */
ASSEMBLY_PROBE(vector_chains, 4000, 1, zeros,
               PER_ISA("xorps %%xmm0, %%xmm0; xorps %%xmm1, %%xmm1;" TIMES(
                           48, "mulsd %%xmm1, %%xmm0; addsd %%xmm1, %%xmm0"),
                       "movi v0.2d, 0; movi v1.2d, 0;" TIMES(48,
                                                             "fmul d0, d0, d1; fadd d0, d0, d1")))

/* A chain of 12 cycles or so passes through memory, with other stores between. */
#define FAR_FORWARD_PROBE(name, stores)                                                            \
    ASSEMBLY_PROBE(                                                                                \
        name, 50000, 1, zeros,                                                                     \
        PER_ISA(                                                                                   \
            "mov 8(%[data]), %%rax;" TIMES(4, "imul %%rax, %%rax") "mov %%rax, 8(%[data]);" TIMES( \
                stores, "mov %%rcx, 16(%[data])"),                                                 \
            "ldr x9, [%[data], 8];" TIMES(4, "mul x9, x9, x9") "str x9, [%[data], 8];" TIMES(      \
                stores, "str x10, [%[data], 16]")))
FAR_FORWARD_PROBE(forward_far_12, 12)
FAR_FORWARD_PROBE(forward_far_16, 16)

/* A store's address comes from the load before it, and is the next load's once in a while. */
static uint64_t overtaking(size_t rarity)
{
    volatile uint64_t *cells = zeros;
    uint64_t loaded = 0, one = opaque(1);
    cells[0] = 0;
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t place = loaded + ((numbers[i] & (rarity - 1)) != 0);
        cells[opaque(opaque(opaque(place * one) * one) * one) * one] = 0;
        loaded = cells[opaque(0)];
    }
    return COUNT;
}

static uint64_t scatter(void)
{
    uint32_t ends[16] = {0};
    for (size_t i = 0; i < COUNT; i++)
        scratch[ends[numbers[i] % COUNT_OF(ends)]++ % 1024] = 0;
    return COUNT;
}

static uint64_t locked_add(void)
{
    for (size_t i = 0; i < COUNT; i++)
        __atomic_fetch_add(&zeros[40], 1, __ATOMIC_SEQ_CST);
    return COUNT;
}

static uint64_t string_move(size_t size)
{
    size_t rounds = COUNT / size;
    for (size_t round = 0; round < rounds; round++) {
        void *to = scratch, *from = numbers;
        size_t left = size;
#ifdef __aarch64__
        memcpy(to, from, opaque(left));
#else
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(left) : : "memory");
#endif
    }
    return rounds;
}

SIZED(overtaking, 8)
SIZED(overtaking, 64)
SIZED(overtaking, 512)
SIZED(string_move, 32)
SIZED(string_move, 4096)

const Probe core_probes[] = {
    PROBE(dispatch_width),
    PROBE(integer_ports),
    PROBE(load_ports),
    PROBE(store_ports),
    PROBE(store_lines),
    PROBE(store_lines_narrow),
    PROBE(mixed_integer),
    PROBE(mixed_multiply),
    PROBE(short_loop),
    PROBE(divider),
    PROBE(quotient_bits_8),
    PROBE(quotient_bits_32),
    PROBE(quotient_bits_56),
    PROBE(vector_chains),
    PROBE(move_elimination),
    PROBE(zero_idiom),
    PROBE(fusion),
    PROBE(stack_engine),
    PROBE(load_latency),
    PROBE(load_latency_indexed),
    PROBE(load_latency_unscaled),
    PROBE(forward_renamed),
    PROBE(forward_stack),
    PROBE(forward_unpredicted),
    PROBE(forward_byte),
    PROBE(forward_vector),
    PROBE(forward_failed),
    PROBE(forward_failed_independent),
    PROBE(add_to_memory),
    PROBE(forward_far_12),
    PROBE(forward_far_16),
    PROBE(overtaking_8),
    PROBE(overtaking_64),
    PROBE(overtaking_512),
    PROBE(scatter),
    PROBE(stack_adjustment),
    PROBE(locked_add),
    PROBE(string_move_32),
    PROBE(string_move_4096),
    {0},
};
