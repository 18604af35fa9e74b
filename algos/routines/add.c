/* C = alpha op(A) + beta C: transposition, redistribution and PBLAS's geadd. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_add = {
    .name = "add",
    .operands = {{"A", "mn", .transpose = "transpose"}, {}, {"C", .shape = "mn"}},
    .terms = {"alpha A", "beta C"},
    .blocking = &geadd_blocking,
    .methods = {&method_direct, &method_alltoall, &method_mesh, &method_hypercube},
    .is_elementwise = true};

const struct routine routine_axpy = {.name = "axpy",
                                     .operands = {{"x", .shape = "mn"}, {}, {"y", .shape = "mn"}},
                                     .terms = {"alpha A", "beta C"},
                                     .blocking = &geadd_blocking,
                                     .methods = {&method_direct},
                                     .is_elementwise = true};
