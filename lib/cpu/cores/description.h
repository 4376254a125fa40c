/* What the pipeline model knows of a core, besides its cost table and its caches' geometry.
 * docs/model.md explains each mechanism. Times are in hundredths of a cycle. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CYCLES(count) ((uint32_t)(100 * (count) + 0.5))

typedef struct {
    uint32_t fetch_bytes;  /* an aligned window a cycle, into the decoders */
    uint32_t decode_width; /* instructions a cycle */
    uint32_t decode_depth; /* how much longer the way through the decoders is than the op cache's */
    uint32_t prefix_stall; /* for a length-changing prefix */
    bool one_complex_decoder;  /* only the first decoder takes instructions of several micro-ops */
    bool fuses_in_decoders;    /* a fused pair takes one decoder */
    uint32_t op_cache_entries; /* 0 without an op cache */
    uint32_t entry_ops;        /* micro-ops in an op cache entry, which is read in a cycle */
    /* An entry's storage, of which a micro-op takes two words and an immediate, displacement or
     * branch target one. 0 if it never runs out. */
    uint32_t entry_words;
    uint32_t entry_span; /* an entry stays within this many aligned bytes; 0 for any */
    uint32_t queue_ops;  /* between the front end and dispatch */
    uint32_t run_ahead;  /* how far prediction, and so code prefetch, can be ahead of fetch */
} FrontEndDescription;

typedef struct {
    uint32_t penalty;         /* from a wrong branch's execution to the next dispatch */
    uint32_t taken;           /* between taken branches that hit the first target buffer */
    uint32_t call;            /* the same for calls and returns */
    uint32_t first_targets;   /* entries of the first target buffer */
    uint32_t all_targets;     /* entries of the last */
    uint32_t second_bubble;   /* added by the last target buffer */
    uint32_t history_bubble;  /* added when history overrules a branch's own counter */
    uint32_t indirect_bubble; /* added to `taken` for a branch that has had several targets */
    uint32_t decode_bubble;   /* added when the decoders find a direct jump */
    uint32_t return_stack;
    uint32_t indirect_entries;
    uint32_t path_length; /* taken branches in the path history; at most 32 */
    uint32_t path_bits;   /* address bits, from bit 2 up, that each of them contributes */
} BranchDescription;

typedef struct {
    uint32_t dispatch_width;
    /* Micro-ops a cycle that mixed code sustains, where each is bound to a port at dispatch and the
     * choice is often poor. 0 if the ports alone set the limit. */
    uint32_t issue_width;
    uint32_t taken_slots;       /* of that width, lost behind a taken branch */
    uint32_t stack_width;       /* pushes and pops that take all of that width */
    uint32_t window;            /* reorder buffer entries; at most 960 */
    uint32_t integer_registers; /* free for renaming */
    uint32_t vector_registers;
    /* How many micro-ops of one kind can wait for operands. Kinds that wait together share the
     * room. 0 for a kind that takes none of it. */
    uint32_t scheduler;        /* integer operations */
    uint32_t port_scheduler;   /* those that have only one port */
    uint32_t access_scheduler; /* loads and stores */
    uint32_t vector_scheduler;
    uint32_t quotient_bits; /* that an integer division finds in a cycle; 0 if its time is fixed */
    uint32_t fuses;         /* the TRAIT_FUSES_* that fuse with a conditional branch */
    bool eliminates_integer_moves, eliminates_vector_moves;
    bool syncs_stack; /* explicit use of the stack pointer after a push or pop takes a micro-op */
    uint32_t stack_adjustment;  /* dispatch slots lost where the stack pointer is written */
    bool has_false_dependences; /* see TRAIT_FALSE_DEPENDENCE */
} BackEndDescription;

typedef struct {
    uint32_t latency;
    uint32_t indexed_latency; /* added by a scaled index register */
    bool delays_any_index;    /* and by any other */
    uint32_t vector_latency;  /* added for a vector destination */
    uint32_t forward;         /* from a store's data to a load's result */
    uint32_t vector_forward;
    uint32_t failed_forward;  /* for a load that is wider than the store */
    uint32_t renamed_pairs;   /* loads, off the stack, that can be forwarded at no cost */
    uint32_t rename_distance; /* the most stores back that a renamed load can reach */
    /* A load that overtook its store waits for all store addresses in so many runs; at most 255. */
    uint32_t wary_runs;
    uint32_t wary_latency;  /* from the last of those addresses */
    uint32_t store_queue;   /* at most 112 */
    uint32_t commit;        /* between stores to different lines */
    uint32_t narrow_commit; /* added once where one of those writes less than four bytes */
    bool atomics_drain;     /* an atomic waits for older work and holds up newer */
} LoadStoreDescription;

typedef enum { LEVEL_L2, LEVEL_L3, LEVEL_MEMORY, LEVEL_COUNT } Level;

typedef struct {
    uint32_t latency[LEVEL_COUNT];   /* load to use */
    uint32_t interval[LEVEL_COUNT];  /* between the lines of a stream */
    uint32_t scattered[LEVEL_COUNT]; /* between other lines */
    uint32_t l3_share;               /* KiB of the last level that one program can count on */
    uint32_t l3_lifetime; /* whole cycles in which other guests replace that share; 0 for never */
    uint32_t set_read, set_write; /* between misses in one set of the first level */
    uint32_t miss_buffers;        /* at most 32 */
} MemoryDescription;

typedef struct {
    uint32_t data_entries, code_entries; /* first level; at most 256 */
    uint32_t second_data_entries, second_code_entries;
    uint32_t second_latency, walk_latency; /* added to the access */
    uint32_t walk_interval;                /* between walks, with every walker busy */
    uint32_t page_fault;                   /* the part of it that counts as user time */
} TranslationDescription;
