/* C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, on one triangle. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_her2k = {.name = "her2k",
                                      .operands = {{"A", "nk", .transpose = "transpose"},
                                                   {"B", "nk", .transpose = "transpose"},
                                                   {"C", "nn", nullptr, STRUCTURE_HERMITIAN}},
                                      .terms = {"alpha AB'", "conj(alpha) BA'", "beta C"},
                                      .blocking = &gemm_blocking,
                                      .methods = {&method_summa, &method_stationary_rank_2k},
                                      .select_method = select_stationary_output};
