/* kernels [PREFIX...]: runs the probes and rewrites whose names start with a prefix, or all.
 *
 * Prints NAME OPERATIONS CYCLES for each. Under Valgrind CYCLES is 0, and each kernel's second run
 * is dumped under its name instead. */
#include "clock.h"
#include "kernel.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <valgrind/callgrind.h>

enum { NATIVE_RUNS = 5, NAME_SIZE = 100 };
#define NATIVE_SECONDS 0.04

uint32_t numbers[COUNT];
double reals[COUNT];
char text[COUNT + 1];
uint32_t scratch[COUNT];
_Alignas(64) uint64_t zeros[64];

static char **prefixes;
static int counter;

uint32_t random_number(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(state >> 32);
}

static void fill_inputs(void)
{
    static const char alphabet[] = "eeettaaooiinnsshrdlucmfwypvbgkTAIS      \n";
    for (size_t i = 0; i < COUNT; i++) {
        numbers[i] = random_number();
        reals[i] = 1 + random_number() % 1000;
        text[i] = alphabet[random_number() % (sizeof alphabet - 1)];
    }
}

static bool is_wanted(const char *name)
{
    for (char **prefix = prefixes; *prefix; prefix++)
        if (strncmp(name, *prefix, strlen(*prefix)) == 0)
            return true;
    return !*prefixes;
}

/* Interference only slows a run, so the fastest counts. The runs are back to back and go on for a
 * while: after light work such as clock_frequency, a core can take milliseconds to reach full pace.
 */
static double native_cycles(Kernel *kernel)
{
    double least = INFINITY, hertz = fmax(clock_frequency(), clock_frequency());
    double until = monotonic_seconds() + NATIVE_SECONDS;
    for (int run = 0; run < NATIVE_RUNS || monotonic_seconds() < until; run++) {
        double start = counter < 0 ? monotonic_seconds() : cycle_counter_read(counter);
        kernel();
        double end = counter < 0 ? monotonic_seconds() : cycle_counter_read(counter);
        least = fmin(least, end - start);
    }
    return counter < 0 ? least * fmax(hertz, clock_frequency()) : least;
}

static void measure(const char *name, Kernel *kernel, uint64_t operations)
{
    double cycles = 0;
    if (RUNNING_ON_VALGRIND) {
        CALLGRIND_ZERO_STATS;
        kernel();
        CALLGRIND_DUMP_STATS_AT(name);
    } else {
        cycles = native_cycles(kernel);
    }
    printf("%s %llu %.0f\n", name, (unsigned long long)operations, cycles);
}

static void run_probes(const Probe *probe)
{
    for (char name[NAME_SIZE]; probe->name; probe++) {
        snprintf(name, sizeof name, "probe/%s", probe->name);
        if (!is_wanted(name))
            continue;
        if (probe->prepare)
            probe->prepare();
        measure(name, probe->run, probe->run());
    }
}

static uint64_t run_side(const char *pair, const char *side, Kernel *kernel)
{
    char name[2 * NAME_SIZE];
    snprintf(name, sizeof name, "%s/%s", pair, side);
    uint64_t checksum = kernel();
    measure(name, kernel, 1);
    return checksum;
}

static void run_rewrites(const char *set, const Rewrite *rewrite)
{
    for (char name[NAME_SIZE]; rewrite->name; rewrite++) {
        snprintf(name, sizeof name, "rewrite/%s/%s", set, rewrite->name);
        if (!is_wanted(name))
            continue;
        uint64_t before = run_side(name, "before", rewrite->before);
        if (run_side(name, "after", rewrite->after) != before)
            errx(1, "the two sides of %s disagree", name);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    prefixes = argv + 1;
    counter = RUNNING_ON_VALGRIND ? -1 : cycle_counter_open(0);
    fill_inputs();
    run_rewrites("tuning", arithmetic_rewrites);
    run_rewrites("tuning", branches_rewrites);
    run_rewrites("tuning", containers_rewrites);
    run_rewrites("tuning", data_rewrites);
    run_rewrites("tuning", dispatch_rewrites);
    run_rewrites("tuning", memory_rewrites);
    run_rewrites("tuning", numeric_rewrites);
    run_rewrites("tuning", text_rewrites);
    run_rewrites("held-out", held_out_bytes_rewrites);
    run_rewrites("held-out", held_out_maths_rewrites);
    run_rewrites("held-out", held_out_structures_rewrites);
    run_probes(core_probes);
    run_probes(front_end_probes);
    run_probes(memory_probes);
    return 0;
}
