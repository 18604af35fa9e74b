/* Operations on the referenced triangle of C. */
#ifndef ALGOS_PATTERNS_TRIANGLE_H
#define ALGOS_PATTERNS_TRIANGLE_H

#include "algos/schedule/plan.h"

/* Returns the mask of C's triangle, or zero if C has no structure. */
int add_output_mask(const struct plan *plan, struct step *out);

/* This rank's whole part of C. */
struct region get_local_output(const struct plan *plan, int rank);

/* If C is Hermitian, clears the imaginary parts of its diagonal within `c`. That must precede a
 * scaling by beta, which would spread a NaN there to the real part, and follow the last update. */
void emit_real_diagonal(const struct plan *plan, struct region c, struct step *out);

/* Multiplies the triangle within `c` by beta. */
void emit_output_scaling(const struct plan *plan, struct region c, struct step *out);

#endif
