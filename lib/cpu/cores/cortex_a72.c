/* Arm Cortex-A72: a Layerscape LX2160A.
 *
 * [1] Wikipedia, "ARM Cortex-A72"
 * Unmarked figures are estimates. Nothing here was checked against hardware. */
#include "cpu/cores/cores.h"

const Cpu cpu_cortex_a72 = {
    .name = "cortex-a72",
    .isa = ISA_ARM64,
    .costs = &cost_table_cortex_a72,
    .l1i = {KIB(48), 3, 64},
    .l1d = {KIB(32), 2, 64},
    .l2 = {MIB(1), 16, 64},
    .l3 = {MIB(8), 16, 64},
    .front_end =
        {
            .fetch_bytes = 16,
            .decode_width = 3, /* [1] */
            .entry_ops = 4,
            .entry_span = 16,
            .queue_ops = 12,
            .run_ahead = CYCLES(4),
        },
    .branches =
        {
            .penalty = CYCLES(14),
            .taken = CYCLES(2),
            .call = CYCLES(2),
            .first_targets = 64,
            .all_targets = 4096,
            .second_bubble = CYCLES(1),
            .history_bubble = CYCLES(1),
            .indirect_bubble = CYCLES(1),
            .decode_bubble = CYCLES(6),
            .return_stack = 31,
            .indirect_entries = 512,
            .path_length = 16,
            .path_bits = 4,
        },
    .back_end =
        {
            .dispatch_width = 3, /* [1] */
            .window = 128,
            .integer_registers = 96,
            .vector_registers = 64,
            .scheduler = 24,
            .port_scheduler = 8,
            .vector_scheduler = 16,
            .quotient_bits = 2,
            .fuses = TRAIT_FUSES_COMPARE,
        },
    .load_store =
        {
            .latency = CYCLES(4),
            .vector_latency = CYCLES(1),
            .forward = CYCLES(7),
            .vector_forward = CYCLES(7),
            .failed_forward = CYCLES(8),
            .store_queue = 16,
            .commit = CYCLES(1),
        },
    .memory =
        {
            .latency = {CYCLES(21), CYCLES(70), CYCLES(280)},
            .interval = {CYCLES(8), CYCLES(12), CYCLES(20)},
            .scattered = {CYCLES(8), CYCLES(18), CYCLES(30)},
            .l3_share = 8192,
            .miss_buffers = 6,
        },
    .translation =
        {
            .data_entries = 32,          /* [1] */
            .code_entries = 48,          /* [1] */
            .second_data_entries = 1024, /* [1] */
            .second_code_entries = 1024, /* [1] */
            .second_latency = CYCLES(7),
            .walk_latency = CYCLES(40),
            .walk_interval = CYCLES(20),
        },
};
