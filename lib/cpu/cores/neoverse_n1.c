/* Arm Neoverse N1: a Graviton 2.
 *
 * [1] Jiajie Chen, CPU microarchitecture diagrams, github.com/jiegec/cpu, docs/cortex_a76.d2
 * [2] WikiChip, Neoverse V1, "Key changes from Neoverse N1"
 * Unmarked figures are estimates. Nothing here was checked against hardware. */
#include "cpu/cores/cores.h"

const Cpu cpu_neoverse_n1 = {
    .name = "neoverse-n1",
    .isa = ISA_ARM64,
    .costs = &cost_table_neoverse_n1,
    .l1i = {KIB(64), 4, 64},
    .l1d = {KIB(64), 4, 64},
    .l2 = {MIB(1), 8, 64},
    .l3 = {MIB(32), 16, 64},
    .front_end =
        {
            .fetch_bytes = 16,
            .decode_width = 4, /* [1] */
            .entry_ops = 4,
            .entry_span = 32,
            .queue_ops = 16,
            .run_ahead = CYCLES(12),
        },
    .branches =
        {
            .penalty = CYCLES(10),
            .taken = CYCLES(1),
            .call = CYCLES(1),
            .first_targets = 16,        /* [1] */
            .all_targets = 6144,        /* [1] */
            .second_bubble = CYCLES(1), /* [1] */
            .history_bubble = CYCLES(1),
            .indirect_bubble = CYCLES(1),
            .decode_bubble = CYCLES(5),
            .return_stack = 16,
            .indirect_entries = 1024,
            .path_length = 32,
            .path_bits = 6,
        },
    .back_end =
        {
            .dispatch_width = 4, /* [1] */
            .window = 128,       /* [2] */
            .integer_registers = 88,
            .vector_registers = 96,
            .scheduler = 48,
            .port_scheduler = 16,
            .vector_scheduler = 32,
            .quotient_bits = 4,
            .fuses = TRAIT_FUSES_COMPARE,
        },
    .load_store =
        {
            .latency = CYCLES(4),
            .vector_latency = CYCLES(1),
            .forward = CYCLES(4),
            .vector_forward = CYCLES(5),
            .failed_forward = CYCLES(11),
            .store_queue = 72,
            .commit = CYCLES(1),
        },
    .memory =
        {
            .latency = {CYCLES(11), CYCLES(80), CYCLES(280)},
            .interval = {CYCLES(2), CYCLES(6), CYCLES(12)},
            .scattered = {CYCLES(2), CYCLES(9), CYCLES(18)},
            .l3_share = 16384,
            .miss_buffers = 20,
        },
    .translation =
        {
            .data_entries = 48,
            .code_entries = 48,
            .second_data_entries = 1280,
            .second_code_entries = 1280,
            .second_latency = CYCLES(5),
            .walk_latency = CYCLES(50),
            .walk_interval = CYCLES(14),
        },
};
