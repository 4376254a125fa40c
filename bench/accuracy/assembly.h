/* Probes written in assembly, once for each architecture.
 *
 * %[data] points at memory of the probe's choice. The text may change rax, rcx, rdx, rsi, r8 to r11
 * and xmm0 to xmm3, or x9 to x15, x30 and v0 to v3. rax, rcx, x9 and x10 start at zero. */
#pragma once

#ifdef __aarch64__
#define PER_ISA(x86_64, arm64) arm64
#define SCRATCH_REGISTERS                                                                          \
    "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x30", "v0", "v1", "v2", "v3"
#else
#define PER_ISA(x86_64, arm64) x86_64
#define SCRATCH_REGISTERS                                                                          \
    "rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3"
#endif

/* On x86-64, the probe's pushes and calls stay clear of the red zone. */
#define LOOP_START                                                                                 \
    PER_ISA("sub $128, %%rsp; xor %%eax, %%eax; xor %%ecx, %%ecx", "mov x9, 0; mov x10, 0")
#define LOOP_END                                                                                   \
    PER_ISA("dec %[rounds]; jnz 9b; add $128, %%rsp",                                              \
            "subs %[rounds], %[rounds], 1; b.eq 8f; b 9b; 8:")

#define TIMES(count, text) "\n.rept " #count "\n" text "\n.endr\n"

/* Defines a kernel that loops `round_count` times over `copies` copies of `text`. Each copy is one
 * operation. */
#define ASSEMBLY_PROBE(name, round_count, copies, memory, text)                                    \
    static uint64_t name(void)                                                                     \
    {                                                                                              \
        uint64_t rounds = (round_count);                                                           \
        void *data = (memory);                                                                     \
        __asm__ volatile(LOOP_START "\n.p2align 6\n9:\n" TIMES(copies, text) LOOP_END              \
                         : [rounds] "+r"(rounds), [data] "+r"(data)                                \
                         :                                                                         \
                         : "cc", "memory", SCRATCH_REGISTERS);                                     \
        return (uint64_t)(round_count) * (copies);                                                 \
    }

#define CORE_PROBE(name, x86_64, arm64)                                                            \
    ASSEMBLY_PROBE(name, 4000, 48, zeros, PER_ISA(x86_64, arm64))

/* Four bytes on both. */
#define NOP PER_ISA("nopl 1(%%rax)", "nop")
