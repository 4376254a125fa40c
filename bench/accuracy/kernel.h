/* Short pieces of code that are measured from inside the process: probes and rewrites. */
#pragma once

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>

/* Returns a checksum of its results. */
typedef uint64_t Kernel(void);

/* Shows one parameter of a core, as the cycles of one operation. */
typedef struct {
    const char *name;
    void (*prepare)(void); /* may be NULL; runs once, unmeasured */
    Kernel *run;           /* returns the number of operations that it did */
} Probe;

/* Two ways to the same checksum. */
typedef struct {
    const char *name;
    Kernel *before, *after;
} Rewrite;

/* Each list ends with a null name. */
extern const Probe core_probes[], front_end_probes[], memory_probes[];
extern const Rewrite arithmetic_rewrites[], branches_rewrites[], containers_rewrites[],
    data_rewrites[], dispatch_rewrites[], memory_rewrites[], numeric_rewrites[], text_rewrites[];
extern const Rewrite held_out_bytes_rewrites[], held_out_maths_rewrites[],
    held_out_structures_rewrites[];

/* What the rewrites work on. Random, and too long for a branch predictor to learn. */
enum { COUNT = 1 << 18, SIDE = 512 };
extern uint32_t numbers[COUNT];
extern double reals[COUNT];
extern char text[COUNT + 1]; /* words of mixed case, spaces and newlines */
extern uint32_t scratch[COUNT];

extern uint64_t zeros[64]; /* for the probes */

#define SIZED(kernel, size)                                                                        \
    static uint64_t kernel##_##size(void)                                                          \
    {                                                                                              \
        return kernel(opaque(size));                                                               \
    }

#define PROBE(kernel)                                                                              \
    {                                                                                              \
#kernel, NULL, kernel                                                                      \
    }

/* The next of a fixed sequence. */
uint32_t random_number(void);

/* Hides a constant from the compiler. */
static inline uint64_t opaque(uint64_t value)
{
    __asm__ volatile("" : "+r"(value));
    return value;
}

/* Keeps the compiler from turning the enclosing branch into a conditional move. */
#define KEEP_BRANCH() __asm__ volatile("")
#define OUT_OF_LINE __attribute__((noinline))
