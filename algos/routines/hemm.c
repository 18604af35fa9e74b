/* C = alpha A B + beta C, or alpha B A + beta C, for a Hermitian A. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

const struct routine routine_hemm = {
    .name = "hemm",
    .operands = {{"A", "mm", nullptr, STRUCTURE_HERMITIAN},
                 {"B", .shape = "mn"},
                 {"C", .shape = "mn"}},
    .terms = {"alpha AB", "beta C"},
    .blocking = &structured_blocking,
    .methods = {&method_structured_summa, &method_structured_stationary},
    .select_method = select_stationary_output};
