/* C = alpha op(A) op(B) + beta C. */
#include "algos/methods/methods.h"
#include "algos/routines/table.h"

/* With a vector as the result, the matrix stays in place. */
static const struct method *select_method(const struct problem *problem)
{
    if (problem_get_extent(problem, 'n') == 1) {
        return &method_stationary_a;
    }
    return problem_get_extent(problem, 'm') == 1 ? &method_stationary_b : nullptr;
}

const struct routine routine_gemm = {.name = "gemm",
                                     .operands = {{"A", "mk", .transpose = "transpose_a"},
                                                  {"B", "kn", .transpose = "transpose_b"},
                                                  {"C", .shape = "mn"}},
                                     .terms = {"alpha AB", "beta C"},
                                     .blocking = &gemm_blocking,
                                     .methods = {&method_summa, &method_cannon, &method_sd_cannon,
                                                 &method_stationary_a, &method_stationary_b,
                                                 &method_symmetric},
                                     .select_method = select_method};
