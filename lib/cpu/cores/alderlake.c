/* Intel Golden Cove: a performance core of a Core i7-12700H.
 *
 * [1] Jiajie Chen, CPU microarchitecture diagrams, github.com/jiegec/cpu, docs/golden_cove.d2
 * Unmarked figures are estimates. Nothing here was checked against hardware. */
#include "cpu/cores/cores.h"

const Cpu cpu_alderlake = {
    .name = "alderlake",
    .isa = ISA_X86_64,
    .costs = &cost_table_alderlake,
    .l1i = {KIB(32), 8, 64},
    .l1d = {KIB(48), 12, 64},
    .l2 = {KIB(1280), 10, 64},
    .l3 = {MIB(24), 12, 64},
    .front_end =
        {
            .fetch_bytes = 32,
            .decode_width = 6, /* [1] */
            .decode_depth = CYCLES(3),
            .prefix_stall = CYCLES(3),
            .one_complex_decoder = true,
            .fuses_in_decoders = true,
            .op_cache_entries = 512,
            .entry_ops = 8,
            .entry_span = 64,
            .queue_ops = 144, /* [1] */
            .run_ahead = CYCLES(32),
        },
    .branches =
        {
            .penalty = CYCLES(16),
            .taken = CYCLES(1),
            .call = CYCLES(2),
            .first_targets = 128, /* [1] */
            .all_targets = 12288, /* [1] */
            .second_bubble = CYCLES(1),
            .history_bubble = CYCLES(1),
            .indirect_bubble = CYCLES(1),
            .decode_bubble = CYCLES(8),
            .return_stack = 20, /* [1] */
            .indirect_entries = 4096,
            .path_length = 32,
            .path_bits = 8,
        },
    .back_end =
        {
            .dispatch_width = 6,      /* [1] */
            .window = 512,            /* [1] */
            .integer_registers = 247, /* [1] */
            .vector_registers = 296,  /* [1] */
            .scheduler = 97,          /* [1] */
            .vector_scheduler = 97,
            .fuses = TRAIT_FUSES_COMPARE | TRAIT_FUSES_ARITHMETIC,
            .eliminates_integer_moves = true, /* [1] */
            .eliminates_vector_moves = true,  /* [1] */
            .syncs_stack = true,
        },
    .load_store =
        {
            .latency = CYCLES(5),
            .vector_latency = CYCLES(2),
            .forward = CYCLES(5),
            .vector_forward = CYCLES(7),
            .failed_forward = CYCLES(19),
            .renamed_pairs = 32,
            .rename_distance = 14,
            .store_queue = 112, /* [1] */
            .commit = CYCLES(1),
            .atomics_drain = true,
        },
    .memory =
        {
            .latency = {CYCLES(15), CYCLES(65), CYCLES(380)},
            .interval = {CYCLES(2), CYCLES(5), CYCLES(12)},
            .scattered = {CYCLES(2), CYCLES(8), CYCLES(18)},
            .l3_share = 24576,
            .miss_buffers = 16, /* [1] */
        },
    .translation =
        {
            .data_entries = 96,          /* [1] */
            .code_entries = 256,         /* [1] */
            .second_data_entries = 2048, /* [1] */
            .second_code_entries = 2048, /* [1] */
            .second_latency = CYCLES(7),
            .walk_latency = CYCLES(30),
            .walk_interval = CYCLES(8),
        },
};
