/* C = alpha op(A) + beta C, on and to one side of the diagonal. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_tradd = {.name = "tradd",
                                      .operands = {{"A", "mn", .transpose = "transpose"},
                                                   {},
                                                   {"C", "mn", nullptr, STRUCTURE_TRAPEZOIDAL}},
                                      .terms = {"alpha A", "beta C"},
                                      .blocking = &geadd_blocking,
                                      .methods = {&method_direct},
                                      .is_elementwise = true};
