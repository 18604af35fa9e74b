/* One step of a triangular solve: substitution in a panel's rows of C, and the update of the rest.
 */
#ifndef ALGOS_PATTERNS_SUBSTITUTION_H
#define ALGOS_PATTERNS_SUBSTITUTION_H

#include "algos/patterns/structured_factor.h"

/* Whether C's rows are solved where they are stored, with no copy in the slot. */
bool is_solved_in_place(const struct plan *plan);

void emit_substitution(struct factor_step *state);

#endif
