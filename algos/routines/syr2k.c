/* C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C, on one triangle. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_syr2k = {.name = "syr2k",
                                      .operands = {{"A", "nk", .transpose = "transpose"},
                                                   {"B", "nk", .transpose = "transpose"},
                                                   {"C", "nn", nullptr, STRUCTURE_SYMMETRIC}},
                                      .terms = {"alpha AB^", "alpha BA^", "beta C"},
                                      .blocking = &gemm_blocking,
                                      .methods = {&method_summa, &method_stationary_rank_2k},
                                      .select_method = select_stationary_output};
