/* Arm Neoverse V1: a Graviton 3.
 *
 * [1] Jiajie Chen, CPU microarchitecture diagrams, github.com/jiegec/cpu, docs/cortex_x1.d2
 * [2] WikiChip, Neoverse V1, "Key changes from Neoverse N1"
 * Unmarked figures are estimates. Nothing here was checked against hardware. */
#include "cpu/cores/cores.h"

const Cpu cpu_neoverse_v1 = {
    .name = "neoverse-v1",
    .isa = ISA_ARM64,
    .costs = &cost_table_neoverse_v1,
    .l1i = {KIB(64), 4, 64},
    .l1d = {KIB(64), 4, 64},
    .l2 = {MIB(1), 8, 64},
    .l3 = {MIB(32), 16, 64},
    .front_end =
        {
            .fetch_bytes = 32,
            .decode_width = 5,         /* [2] */
            .decode_depth = CYCLES(1), /* [2] */
            .op_cache_entries = 384,
            .entry_ops = 8, /* [2] */
            .entry_span = 64,
            .queue_ops = 32,
            .run_ahead = CYCLES(16),
        },
    .branches =
        {
            .penalty = CYCLES(10),
            .taken = CYCLES(0.5), /* [1] */
            .call = CYCLES(1),
            .first_targets = 96, /* [2] */
            .all_targets = 8192, /* [2] */
            .second_bubble = CYCLES(1),
            .history_bubble = CYCLES(1),
            .indirect_bubble = CYCLES(1),
            .decode_bubble = CYCLES(5),
            .return_stack = 16, /* [1] */
            .indirect_entries = 2048,
            .path_length = 32,
            .path_bits = 6,
        },
    .back_end =
        {
            .dispatch_width = 8, /* [1] */
            .window = 256,       /* [2] */
            .integer_registers = 170,
            .vector_registers = 150,
            .scheduler = 80,
            .port_scheduler = 20,
            .vector_scheduler = 40,
            .quotient_bits = 4,
            .fuses = TRAIT_FUSES_COMPARE | TRAIT_FUSES_ARITHMETIC,
            .eliminates_integer_moves = true,
            .eliminates_vector_moves = true,
        },
    .load_store =
        {
            .latency = CYCLES(4),
            .vector_latency = CYCLES(2),
            .forward = CYCLES(4),
            .vector_forward = CYCLES(6),
            .failed_forward = CYCLES(11),
            .store_queue = 72,
            .commit = CYCLES(1),
        },
    .memory =
        {
            .latency = {CYCLES(11), CYCLES(75), CYCLES(300)},
            .interval = {CYCLES(2), CYCLES(5), CYCLES(8)},
            .scattered = {CYCLES(2), CYCLES(8), CYCLES(12)},
            .l3_share = 16384,
            .miss_buffers = 24,
        },
    .translation =
        {
            .data_entries = 40,
            .code_entries = 48,          /* [1] */
            .second_data_entries = 2048, /* [1] */
            .second_code_entries = 2048, /* [1] */
            .second_latency = CYCLES(5),
            .walk_latency = CYCLES(50),
            .walk_interval = CYCLES(14),
        },
};
