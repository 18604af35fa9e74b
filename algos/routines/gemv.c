/* y = alpha op(A) x + beta y. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_gemv = {
    .name = "gemv",
    .operands = {{"A", "mk", .transpose = "transpose"}, {"x", .shape = "k1"}, {"y", .shape = "m1"}},
    .terms = {"alpha AB", "beta C"},
    .blocking = &gemm_blocking,
    .methods = {&method_stationary_a}};

/* A row y is x^T op(A)^T. */
const struct routine routine_gemv_row = {
    .name = "gemv",
    .operands = {{"x", .shape = "1k"}, {"A", "kn", .transpose = "transpose"}, {"y", .shape = "1n"}},
    .terms = {"alpha AB", "beta C"},
    .blocking = &gemm_blocking,
    .methods = {&method_stationary_b}};
