/* The terms of a rank-k or rank-2k update, as products that the patterns of GEMM can emit. */
#ifndef ALGOS_PATTERNS_RANK_UPDATE_H
#define ALGOS_PATTERNS_RANK_UPDATE_H

#include "algos/patterns/panel.h"

/* The plan of the term whose left factor is the operand `left`. A GEMM's plan is unchanged. */
struct plan make_rank_update_product(const struct plan *plan, enum space left);

/* The slot bound of a stationary A whose product is also stored transposed. */
double rank_update_bound_stationary(const struct plan *plan);

/* Sets the inputs of a product with C stationary. In a rank-k update on one grid row or column, one
 * of them is copied from the other instead of communicated. */
void emit_product_inputs(const struct panel *panel, struct operation *gemm, struct step *out);

#endif
