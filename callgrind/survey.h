/* Reads a block's IR: its instructions, data accesses and exits, by Callgrind's conventions. */
#pragma once

#include "core.h"
#include "graph/code.h"

/* What the instrumenter has to do before a statement. */
typedef struct {
    Int statement; /* its index; the number of statements for the block's end */
    enum {
        POINT_FETCH,
        POINT_MAY_FAULT,
        POINT_ACCESS,
        POINT_PREFETCH,
        POINT_QUOTIENT,
        POINT_EXIT
    } kind;
    unsigned index;          /* of the instruction, access, operand or exit */
    IRExpr *address, *guard; /* of an access or prefetch; `guard` is NULL if it always happens */
} Point;

typedef struct {
    BlockDraft draft;
    bool may_loop; /* an exit goes backward, or to a computed address */
    unsigned point_count;
    Point points[4 * MAX_BLOCK_INSTRUCTIONS + MAX_BLOCK_ACCESSES + 2 * MAX_BLOCK_EXITS];
} Survey;

/* The result lasts until the next call. */
Survey *survey_block(IRSB *ir, const VexGuestLayout *layout, Addr address);
