/* Lets a program resume after a fault.
 *
 * Callgrind has VEX keep only the stack pointer up to date at memory accesses, so a handler that
 * returns restarts a half-done block. Cyclegrind does the same until the program installs a handler
 * for faults, and from then on has all registers kept. That keeps loads alive whose results are
 * never used; they stay uncounted, as they are for Callgrind. */
#pragma once

#include "core.h"

/* Before and after the command line is read. Settings that the user changes are left alone. */
void faults_set_defaults(void);
void faults_init(void);

void faults_note_handler(UWord signal, UWord action);

/* False if the user has chosen which registers are kept up to date. */
bool faults_are_managed(void);

/* Whether all registers are kept for the code in this mapping, which may be NULL. */
bool faults_can_resume(const NSegment *code);

/* Whether the code at this address may keep loads that Callgrind's settings would have removed. */
bool faults_keep_loads(Addr address);

/* By statement, whether it is such a load. The array lasts as long as the translation's IR. */
const bool *faults_find_dead_loads(const IRSB *ir, const VexGuestLayout *layout);
