/* B = alpha op(A) B, or alpha B op(A), for a triangular A. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_trmm = {
    .name = "trmm",
    .operands = {{"A", "mm", "transpose", STRUCTURE_TRIANGULAR}, {}, {"B", .shape = "mn"}},
    .terms = {"alpha AC"},
    .blocking = &structured_blocking,
    .methods = {&method_structured_summa, &method_structured_stationary},
    .select_method = select_stationary_output};
