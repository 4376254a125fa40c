/* One machine instruction, reduced to what the cost tables and the pipeline model need. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { ISA_X86_64, ISA_ARM64 } Isa;

/* A renamed register: al, eax and rax are one, as are s0, q0 and v0. The program counter, segment
 * registers and arm64's zero register carry no dependence and are REGISTER_NONE. */
typedef uint8_t Register;
enum {
    REGISTER_NONE = 0,
    REGISTER_GENERAL = 1, /* plus the number in the encoding; arm64's sp is 31 */
    REGISTER_VECTOR = REGISTER_GENERAL + 32,
    REGISTER_FLAGS = REGISTER_VECTOR + 32, /* x86-64: all but carry; arm64: NZCV */
    REGISTER_CARRY,                        /* x86-64 only */
    REGISTER_X87,                          /* the whole x87 stack and the MMX registers */
    REGISTER_COUNT,

    REGISTER_X86_RSP = REGISTER_GENERAL + 4,
    REGISTER_ARM64_SP = REGISTER_GENERAL + 31,
};

enum { MAX_LISTED_REGISTERS = 7 };

/* Without repeats or REGISTER_NONE. */
typedef struct {
    uint8_t count;
    Register at[MAX_LISTED_REGISTERS];
} RegisterList;

typedef enum {
    BRANCH_NONE,
    BRANCH_CONDITIONAL,
    BRANCH_JUMP,
    BRANCH_INDIRECT_JUMP,
    BRANCH_CALL,
    BRANCH_INDIRECT_CALL,
    BRANCH_RETURN,
} BranchKind;

typedef enum {
    STRING_NONE,
    STRING_MOVE,
    STRING_STORE,
    STRING_LOAD,
    STRING_COMPARE,
    STRING_SCAN,
} StringKind;

/* Facts about the instruction itself. Whether a core exploits one is for the core to say. */
enum {
    TRAIT_ZERO_IDIOM = 1 << 0, /* xor eax, eax and its kin; `reads` is empty */
    TRAIT_MOVE = 1 << 1, /* copies all of reads.at[0] to writes.at[0], so can be renamed away */
    TRAIT_NOP = 1 << 2,  /* takes a slot and no port */
    /* push, pop, call and ret. The stack engine moves rsp by `stack_change`: rsp is the `base`
     * (unless there is a memory operand too) and is not among `writes`. */
    TRAIT_STACK = 1 << 3,
    /* First halves of a macro-fused pair with a conditional branch. */
    TRAIT_FUSES_COMPARE = 1 << 4,    /* cmp and test; arm64's cmp, cmn and tst */
    TRAIT_FUSES_ARITHMETIC = 1 << 5, /* add, sub, and, inc, dec; arm64's adds, subs and ands */
    TRAIT_FUSES_LOGIC = 1 << 6,      /* or, xor */
    TRAIT_LOCKED = 1 << 7,           /* an atomic read-modify-write */
    TRAIT_REPEATED = 1 << 8,         /* a string instruction with a rep prefix */
    TRAIT_FENCE = 1 << 9,            /* orders memory accesses */
    TRAIT_SERIALIZING = 1 << 10,     /* waits for everything older, and holds up everything newer */
    TRAIT_DIVIDE = 1 << 11,          /* division or square root */
    TRAIT_PREFETCH = 1 << 12,        /* has an address, but neither loads nor stores */
    TRAIT_VECTOR = 1 << 13,          /* names a vector, floating-point or x87 register */
    /* Keeps part of its destination (mov al, bl; sqrtsd; ins), which is therefore in `reads`. */
    TRAIT_MERGES = 1 << 14,
    /* popcnt, lzcnt and tzcnt: some Intel cores wait for writes.at[0], which is not in `reads`. */
    TRAIT_FALSE_DEPENDENCE = 1 << 15,
    /* arm64: also sets `base`, from `base` and `index` alone. `base` is not among `writes`. */
    TRAIT_WRITES_BACK = 1 << 16,
    /* A load or store with no operation besides (mov, movzx, push, pop, ldr, stp). */
    TRAIT_TRANSFER = 1 << 17,
    TRAIT_IMMEDIATE = 1 << 18,   /* has an immediate operand, other than a branch target */
    TRAIT_PC_RELATIVE = 1 << 19, /* its address is relative to the program counter */
    TRAIT_LENGTH_CHANGING =
        1 << 20,                  /* a 66 prefix shortens its immediate: Intel's decoders stall */
    TRAIT_GATHER = 1 << 21,       /* one load for each element; `index` is a vector */
    TRAIT_SCALED_INDEX = 1 << 22, /* x86-64 only */
};

typedef struct {
    uint64_t signature; /* see signature.h */
    uint32_t traits;
    int32_t displacement;

    /* What the operation reads: the value that a store stores, and lea's operands, but not the
     * registers that only form an address. */
    RegisterList reads;
    RegisterList writes; /* the main result first */
    Register base, index;

    /* Bytes, or 0. A string instruction and a gather give one element's. */
    uint16_t load_size, store_size;

    uint8_t length;      /* bytes */
    uint8_t branch;      /* a BranchKind */
    uint8_t string;      /* a StringKind */
    int8_t stack_change; /* bytes, with TRAIT_STACK */
} Instruction;

/* Decodes the instruction at the start of `bytes`. Bytes that are no instruction give false and
 * an Instruction that is still safe to price and to model. A marker sequence of valgrind.h counts
 * as one instruction, as it does for Valgrind. */
bool instruction_decode(Isa isa, const uint8_t *bytes, size_t size, Instruction *instruction);

enum { INSTRUCTION_TEXT_SIZE = 200 };

/* Writes the assembly text (Intel syntax on x86-64) of the instruction at the start of `bytes`,
 * which lie at `address`. Returns its length in bytes, or 0 and "(bad)" if there is none. */
size_t instruction_text(Isa isa, const uint8_t *bytes, size_t size, uint64_t address,
                        char text[INSTRUCTION_TEXT_SIZE]);
