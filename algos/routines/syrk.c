/* C = alpha op(A) op(A)^T + beta C, on one triangle. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_syrk = {.name = "syrk",
                                     .operands = {{"A", "nk", .transpose = "transpose"},
                                                  {},
                                                  {"C", "nn", nullptr, STRUCTURE_SYMMETRIC}},
                                     .terms = {"alpha AA^", "beta C"},
                                     .blocking = &gemm_blocking,
                                     .methods = {&method_summa, &method_symmetric_rank_k},
                                     .select_method = select_stationary_output};
