/* What the methods with a stationary input share. */
#ifndef ALGOS_METHODS_STATIONARY_H
#define ALGOS_METHODS_STATIONARY_H

#include "algos/patterns/panel_collectives.h"

/* Emits this rank's term of one panel of the product. Returns it, for emit_panel_reduce.
 * `mask` is zero, or applies to the stationary operand as the term's left factor. */
struct panel_redistribution emit_stationary_product(const struct panel *panel, int mask,
                                                    struct step *out);

/* BLAS repacks the stationary operand for each panel. */
int64_t stationary_get_panel_width(const struct problem *problem);

#endif
