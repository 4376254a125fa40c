/* Intel Skylake: a Core i7-6700.
 *
 * [1] Jiajie Chen, CPU microarchitecture diagrams, github.com/jiegec/cpu, docs/skylake.d2
 * [2] Abel and Reineke, uiCA, github.com/andreas-abel/uiCA, microArchConfigs.py
 * Unmarked figures are estimates. Only basic blocks were checked against hardware. */
#include "cpu/cores/cores.h"

const Cpu cpu_skylake = {
    .name = "skylake",
    .isa = ISA_X86_64,
    .costs = &cost_table_skylake,
    .l1i = {KIB(32), 8, 64},
    .l1d = {KIB(32), 8, 64},
    .l2 = {KIB(256), 4, 64},
    .l3 = {MIB(8), 16, 64},
    .front_end =
        {
            .fetch_bytes = 16,         /* [2] */
            .decode_width = 4,         /* [2] */
            .decode_depth = CYCLES(3), /* [2] */
            .prefix_stall = CYCLES(3),
            .one_complex_decoder = true, /* [2] */
            .fuses_in_decoders = true,
            .op_cache_entries = 256, /* [1] */
            .entry_ops = 6,          /* [2] */
            .entry_span = 32,        /* [2] */
            .queue_ops = 64,         /* [2] */
            .run_ahead = CYCLES(16),
        },
    .branches =
        {
            .penalty = CYCLES(15),
            .taken = CYCLES(1),
            .call = CYCLES(2),
            .first_targets = 128,
            .all_targets = 4096,
            .second_bubble = CYCLES(1),
            .history_bubble = CYCLES(1),
            .indirect_bubble = CYCLES(1),
            .decode_bubble = CYCLES(8),
            .return_stack = 16,
            .indirect_entries = 2048,
            .path_length = 32,
            .path_bits = 8,
        },
    .back_end =
        {
            .dispatch_width = 4,      /* [2] */
            .window = 224,            /* [2] */
            .integer_registers = 141, /* [1] */
            .vector_registers = 106,  /* [1] */
            .scheduler = 97,          /* [1] */
            .access_scheduler = 97,
            .vector_scheduler = 97,
            .fuses = TRAIT_FUSES_COMPARE | TRAIT_FUSES_ARITHMETIC,
            .eliminates_integer_moves = true, /* [2] */
            .eliminates_vector_moves = true,  /* [2] */
            .syncs_stack = true,
            .has_false_dependences = true,
        },
    .load_store =
        {
            .latency = CYCLES(4),
            .indexed_latency = CYCLES(1),
            .delays_any_index = true,
            .vector_latency = CYCLES(2),
            .forward = CYCLES(4),
            .vector_forward = CYCLES(5),
            .failed_forward = CYCLES(15),
            .store_queue = 56, /* [1] */
            .commit = CYCLES(1),
            .atomics_drain = true,
        },
    .memory =
        {
            .latency = {CYCLES(12), CYCLES(42), CYCLES(250)},
            .interval = {CYCLES(2), CYCLES(5), CYCLES(16)},
            .scattered = {CYCLES(2), CYCLES(8), CYCLES(24)},
            .l3_share = 8192,
            .miss_buffers = 10, /* [1] */
        },
    .translation =
        {
            .data_entries = 64,
            .code_entries = 128,
            .second_data_entries = 1536,
            .second_code_entries = 1536,
            .second_latency = CYCLES(9),
            .walk_latency = CYCLES(26),
            .walk_interval = CYCLES(13),
        },
};
