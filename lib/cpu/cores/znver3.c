/* AMD Zen 3: one core complex of an EPYC 7003, in a virtual machine.
 *
 * [1] Jiajie Chen, CPU microarchitecture diagrams, github.com/jiegec/cpu, docs/zen3.d2
 * A name is that of a probe in bench/accuracy. Unmarked figures are estimates. */
#include "cpu/cores/cores.h"

const Cpu cpu_znver3 = {
    .name = "znver3",
    .isa = ISA_X86_64,
    .costs = &cost_table_znver3,
    .l1i = {KIB(32), 8, 64},
    .l1d = {KIB(32), 8, 64},
    .l2 = {KIB(512), 8, 64},
    .l3 = {MIB(32), 16, 64},
    .front_end =
        {
            .fetch_bytes = 16, /* decode_windows */
            .decode_width = 4, /* [1] */
            .decode_depth = CYCLES(3),
            .op_cache_entries = 512, /* [1] */
            .entry_ops = 8,          /* [1] */
            .entry_words = 20,       /* entry_constants_* */
            .queue_ops = 72,
            .run_ahead = CYCLES(16),
        },
    .branches =
        {
            .penalty = CYCLES(16),        /* mispredicted_branch */
            .taken = CYCLES(1),           /* taken_branch */
            .call = CYCLES(2),            /* call_return */
            .first_targets = 1024,        /* [1] */
            .all_targets = 6656,          /* [1] */
            .second_bubble = CYCLES(3),   /* [1] */
            .history_bubble = CYCLES(2),  /* branch_pattern_2048 */
            .indirect_bubble = CYCLES(3), /* target_pattern_16 */
            .decode_bubble = CYCLES(10),  /* target_buffer_miss */
            .return_stack = 32,           /* [1] */
            .indirect_entries = 1536,     /* [1] */
            .path_length = 10,            /* path_length */
            .path_bits = 2,               /* path_bits */
        },
    .back_end =
        {
            .dispatch_width = 6,      /* [1] */
            .issue_width = 5,         /* mixed_* */
            .taken_slots = 1,         /* short_loop */
            .stack_width = 2,         /* stack_engine */
            .window = 256,            /* [1] */
            .integer_registers = 140, /* window */
            .vector_registers = 128,
            .scheduler = 88,        /* scheduler_70, _100 */
            .port_scheduler = 22,   /* scheduler_multiplies_* */
            .access_scheduler = 58, /* scheduler_loads_* */
            .vector_scheduler = 56, /* vector_chains */
            .quotient_bits = 9,     /* quotient_bits_* */
            .fuses = TRAIT_FUSES_COMPARE | TRAIT_FUSES_ARITHMETIC | TRAIT_FUSES_LOGIC, /* fusion */
            .eliminates_integer_moves = true, /* move_elimination */
            .eliminates_vector_moves = true,  /* [1] */
            .stack_adjustment = 2,            /* stack_adjustment */
        },
    .load_store =
        {
            .latency = CYCLES(4),         /* load_latency */
            .indexed_latency = CYCLES(1), /* load_latency_indexed */
            .vector_latency = CYCLES(4),
            .forward = CYCLES(6),          /* forward_byte */
            .vector_forward = CYCLES(9),   /* forward_vector */
            .failed_forward = CYCLES(18),  /* forward_failed */
            .renamed_pairs = 32,           /* forward_renamed */
            .rename_distance = 14,         /* forward_far */
            .wary_runs = 32,               /* overtaking_* */
            .wary_latency = CYCLES(4),     /* scatter */
            .store_queue = 64,             /* [1] */
            .commit = CYCLES(1),           /* store_lines */
            .narrow_commit = CYCLES(2.25), /* store_lines_narrow */
        },
    .memory =
        {
            .latency = {CYCLES(12), CYCLES(50), CYCLES(500)},  /* *_latency */
            .interval = {CYCLES(2), CYCLES(2.6), CYCLES(16)},  /* *_read_bandwidth */
            .scattered = {CYCLES(2), CYCLES(4.3), CYCLES(24)}, /* *_parallel_misses */
            .l3_share = 32768,                                 /* [1] */
            /* l3_after_* show 30 million on a busy host; an idle one has no limit. */
            .l3_lifetime = 100000000,
            .set_read = CYCLES(8),   /* one_set_reads */
            .set_write = CYCLES(14), /* one_set_writes */
            .miss_buffers = 24,      /* memory_parallel_misses */
        },
    .translation =
        {
            .data_entries = 64,          /* [1] */
            .code_entries = 64,          /* [1] */
            .second_data_entries = 2048, /* [1] */
            .second_code_entries = 512,  /* [1] */
            .second_latency = CYCLES(7), /* l2_tlb_latency */
            .walk_latency = CYCLES(115), /* page_walk_latency */
            .walk_interval = CYCLES(24), /* page_walkers */
            .page_fault = CYCLES(1000),  /* page_faults */
        },
};
