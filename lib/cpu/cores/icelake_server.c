/* Intel Sunny Cove: a Xeon Platinum 8358.
 *
 * [1] Jiajie Chen, CPU microarchitecture diagrams, github.com/jiegec/cpu, docs/sunny_cove.d2
 * [2] Abel and Reineke, uiCA, github.com/andreas-abel/uiCA, microArchConfigs.py
 * Unmarked figures are estimates. Nothing here was checked against hardware. */
#include "cpu/cores/cores.h"

const Cpu cpu_icelake_server = {
    .name = "icelake-server",
    .isa = ISA_X86_64,
    .costs = &cost_table_icelake_server,
    .l1i = {KIB(32), 8, 64},
    .l1d = {KIB(48), 12, 64},
    .l2 = {KIB(1280), 20, 64},
    .l3 = {MIB(48), 12, 64},
    .front_end =
        {
            .fetch_bytes = 16,         /* [2] */
            .decode_width = 4,         /* [2] */
            .decode_depth = CYCLES(3), /* [2] */
            .prefix_stall = CYCLES(3),
            .one_complex_decoder = true, /* [2] */
            .fuses_in_decoders = true,
            .op_cache_entries = 384,
            .entry_ops = 6,   /* [2] */
            .entry_span = 64, /* [2] */
            .queue_ops = 70,  /* [2] */
            .run_ahead = CYCLES(16),
        },
    .branches =
        {
            .penalty = CYCLES(16),
            .taken = CYCLES(1),
            .call = CYCLES(2),
            .first_targets = 256, /* [1] */
            .all_targets = 5120,  /* [1] */
            .second_bubble = CYCLES(1),
            .history_bubble = CYCLES(1),
            .indirect_bubble = CYCLES(1),
            .decode_bubble = CYCLES(8),
            .return_stack = 22, /* [1] */
            .indirect_entries = 2048,
            .path_length = 32,
            .path_bits = 8,
        },
    .back_end =
        {
            .dispatch_width = 5,      /* [2] */
            .window = 352,            /* [2] */
            .integer_registers = 248, /* [1] */
            .vector_registers = 192,  /* [1] */
            .scheduler = 80,          /* [1] */
            .vector_scheduler = 80,
            .fuses = TRAIT_FUSES_COMPARE | TRAIT_FUSES_ARITHMETIC,
            .eliminates_vector_moves = true, /* [2] */
            .syncs_stack = true,
        },
    .load_store =
        {
            .latency = CYCLES(5),
            .vector_latency = CYCLES(2),
            .forward = CYCLES(5),
            .vector_forward = CYCLES(6),
            .failed_forward = CYCLES(19),
            .renamed_pairs = 32,
            .rename_distance = 14,
            .store_queue = 72, /* [1] */
            .commit = CYCLES(1),
            .atomics_drain = true,
        },
    .memory =
        {
            .latency = {CYCLES(14), CYCLES(70), CYCLES(330)},
            .interval = {CYCLES(2), CYCLES(9), CYCLES(18)},
            .scattered = {CYCLES(2), CYCLES(14), CYCLES(27)},
            .l3_share = 16384,
            .miss_buffers = 12, /* [1] */
        },
    .translation =
        {
            .data_entries = 64,          /* [1] */
            .code_entries = 128,         /* [1] */
            .second_data_entries = 2048, /* [1] */
            .second_code_entries = 2048, /* [1] */
            .second_latency = CYCLES(7),
            .walk_latency = CYCLES(60),
            .walk_interval = CYCLES(16),
        },
};
