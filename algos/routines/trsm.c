/* B = alpha op(A)^-1 B, or alpha B op(A)^-1, for a triangular A. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_trsm = {
    .name = "trsm",
    .operands = {{"A", "mm", "transpose", STRUCTURE_TRIANGULAR}, {}, {"B", .shape = "mn"}},
    .terms = {"alpha A~C"},
    .blocking = &structured_blocking,
    .methods = {&method_structured_summa, &method_structured_stationary},
    .select_method = select_stationary_output};
