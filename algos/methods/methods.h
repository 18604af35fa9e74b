/* The methods of the routines that have several. */
#ifndef ALGOS_METHODS_METHODS_H
#define ALGOS_METHODS_METHODS_H

#include "algos/schedule/plan.h"

extern const struct method method_summa, method_cannon, method_sd_cannon, method_stationary_a,
    method_stationary_b, method_symmetric, method_direct, method_alltoall, method_mesh,
    method_hypercube;

/* The forms of those methods for rank updates, and for a symmetric or triangular A. */
extern const struct method method_symmetric_rank_k, method_stationary_rank_2k,
    method_structured_summa, method_structured_stationary;

/* For those routines: the default method if C is the operand to leave in place, or else NULL. */
const struct method *select_stationary_output(const struct problem *problem);

#endif
