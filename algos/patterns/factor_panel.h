/* Applies one panel of a symmetric, Hermitian or triangular A, with C stationary. */
#ifndef ALGOS_PATTERNS_FACTOR_PANEL_H
#define ALGOS_PATTERNS_FACTOR_PANEL_H

#include "algos/schedule/plan.h"

/* For the `index`th panel: all of it, or in a solve, optionally only its diagonal block. */
void emit_factor_panel(const struct plan *plan, const int64_t *partition, int64_t index,
                       bool is_whole, struct step *out);

double factor_panel_bound_elements(const struct plan *plan, bool is_whole);

#endif
