/* Values that the pipeline model needs besides the data addresses: what a prefetch asks for, and
 * how large a quotient is. */
#pragma once

#include "core.h"

/* If the statement only keeps a prefetch's address alive, removes it and returns the address. */
IRExpr *operands_take_prefetch(IRStmt *statement);

/* The width of the quotient, or 0 if the value is no integer division. */
unsigned operands_quotient_bits(const IRExpr *value);

/* Each is a word below 2^63, which cannot pass for a fault mark. */
IRExpr *operands_prefetched(IRSB *out, IRExpr *address);
IRExpr *operands_quotient_magnitude(IRSB *out, const IRStmt *division);
