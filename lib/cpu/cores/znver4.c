/* AMD Zen 4: one core complex of an EPYC 9004.
 *
 * [1] Jiajie Chen, CPU microarchitecture diagrams, github.com/jiegec/cpu, docs/zen4.d2
 * Unmarked figures are Zen 3's. Nothing here was checked against hardware. */
#include "cpu/cores/cores.h"

const Cpu cpu_znver4 = {
    .name = "znver4",
    .isa = ISA_X86_64,
    .costs = &cost_table_znver4,
    .l1i = {KIB(32), 8, 64},
    .l1d = {KIB(32), 8, 64},
    .l2 = {MIB(1), 8, 64},
    .l3 = {MIB(32), 16, 64},
    .front_end =
        {
            .fetch_bytes = 16,
            .decode_width = 4, /* [1] */
            .decode_depth = CYCLES(3),
            .op_cache_entries = 768, /* [1] */
            .entry_ops = 9,          /* [1] */
            .entry_span = 64,
            .queue_ops = 72,
            .run_ahead = CYCLES(16),
        },
    .branches =
        {
            .penalty = CYCLES(16),
            .taken = CYCLES(1),
            .call = CYCLES(2),
            .first_targets = 1536, /* [1] */
            .all_targets = 7168,   /* [1] */
            .second_bubble = CYCLES(3),
            .history_bubble = CYCLES(2),
            .indirect_bubble = CYCLES(3),
            .decode_bubble = CYCLES(10),
            .return_stack = 32,       /* [1] */
            .indirect_entries = 3072, /* [1] */
            .path_length = 10,
            .path_bits = 2,
        },
    .back_end =
        {
            .dispatch_width = 6, /* [1] */
            .issue_width = 5,
            .taken_slots = 1,
            .stack_width = 2,
            .window = 320,            /* [1] */
            .integer_registers = 172, /* [1] */
            .vector_registers = 152,  /* [1] */
            .scheduler = 88,
            .port_scheduler = 22,
            .access_scheduler = 58,
            .vector_scheduler = 56,
            .quotient_bits = 9,
            .fuses = TRAIT_FUSES_COMPARE | TRAIT_FUSES_ARITHMETIC | TRAIT_FUSES_LOGIC,
            .eliminates_integer_moves = true, /* [1] */
            .eliminates_vector_moves = true,  /* [1] */
            .stack_adjustment = 2,
        },
    .load_store =
        {
            .latency = CYCLES(4),
            .indexed_latency = CYCLES(1),
            .vector_latency = CYCLES(4),
            .forward = CYCLES(6),
            .vector_forward = CYCLES(9),
            .failed_forward = CYCLES(18),
            .renamed_pairs = 32,
            .rename_distance = 14,
            .wary_runs = 32,
            .wary_latency = CYCLES(4),
            .store_queue = 64, /* [1] */
            .commit = CYCLES(1),
            .narrow_commit = CYCLES(2.25),
        },
    .memory =
        {
            .latency = {CYCLES(14), CYCLES(50), CYCLES(500)}, /* [1] */
            .interval = {CYCLES(2), CYCLES(2.6), CYCLES(16)},
            .scattered = {CYCLES(2), CYCLES(4.3), CYCLES(24)},
            .l3_share = 8192,
            .set_read = CYCLES(8),
            .set_write = CYCLES(14),
            .miss_buffers = 24,
        },
    .translation =
        {
            .data_entries = 72,          /* [1] */
            .code_entries = 64,          /* [1] */
            .second_data_entries = 3072, /* [1] */
            .second_code_entries = 512,  /* [1] */
            .second_latency = CYCLES(7),
            .walk_latency = CYCLES(115),
            .walk_interval = CYCLES(24),
        },
};
