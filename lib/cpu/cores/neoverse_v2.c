/* Arm Neoverse V2: a Graviton 4.
 *
 * [1] Jiajie Chen, CPU microarchitecture diagrams, github.com/jiegec/cpu, docs/neoverse_v2.d2
 * Unmarked figures are estimates. Nothing here was checked against hardware. */
#include "cpu/cores/cores.h"

const Cpu cpu_neoverse_v2 = {
    .name = "neoverse-v2",
    .isa = ISA_ARM64,
    .costs = &cost_table_neoverse_v2,
    .l1i = {KIB(64), 4, 64},
    .l1d = {KIB(64), 4, 64},
    .l2 = {MIB(2), 8, 64},
    .l3 = {MIB(36), 18, 64},
    .front_end =
        {
            .fetch_bytes = 32,
            .decode_width = 6, /* [1] */
            .decode_depth = CYCLES(1),
            .op_cache_entries = 192,
            .entry_ops = 8, /* [1] */
            .entry_span = 64,
            .queue_ops = 32,
            .run_ahead = CYCLES(32), /* [1] */
        },
    .branches =
        {
            .penalty = CYCLES(10),
            .taken = CYCLES(0.5), /* [1] */
            .call = CYCLES(1),
            .first_targets = 1024,
            .all_targets = 12288,
            .second_bubble = CYCLES(1),
            .history_bubble = CYCLES(1),
            .indirect_bubble = CYCLES(1),
            .decode_bubble = CYCLES(5),
            .return_stack = 32,
            .indirect_entries = 4096,
            .path_length = 32,
            .path_bits = 6,
        },
    .back_end =
        {
            .dispatch_width = 8, /* [1] */
            .window = 320,
            .integer_registers = 180,
            .vector_registers = 156,
            .scheduler = 132,       /* [1] */
            .port_scheduler = 22,   /* [1] */
            .vector_scheduler = 56, /* [1] */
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
            .store_queue = 80,
            .commit = CYCLES(1),
        },
    .memory =
        {
            .latency = {CYCLES(11), CYCLES(75), CYCLES(320)},
            .interval = {CYCLES(2), CYCLES(5), CYCLES(8)},
            .scattered = {CYCLES(2), CYCLES(8), CYCLES(12)},
            .l3_share = 18432,
            .miss_buffers = 24,
        },
    .translation =
        {
            .data_entries = 48,
            .code_entries = 48,
            .second_data_entries = 2048,
            .second_code_entries = 2048,
            .second_latency = CYCLES(5),
            .walk_latency = CYCLES(50),
            .walk_interval = CYCLES(14),
        },
};
