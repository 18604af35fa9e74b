/* C = alpha op(A) op(A)^H + beta C, on one triangle. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_herk = {.name = "herk",
                                     .operands = {{"A", "nk", .transpose = "transpose"},
                                                  {},
                                                  {"C", "nn", nullptr, STRUCTURE_HERMITIAN}},
                                     .terms = {"alpha AA'", "beta C"},
                                     .blocking = &gemm_blocking,
                                     .methods = {&method_summa, &method_symmetric_rank_k},
                                     .select_method = select_stationary_output};
