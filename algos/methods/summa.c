/* SUMMA: for each panel of k, multicast A along rows and B along columns, and add the product. A
 * rank-k or rank-2k update adds it to C's triangle, with one step for each term. */
#include <math.h>

#include "algos/methods/methods.h"
#include "algos/patterns/panel_collectives.h"
#include "algos/patterns/rank_update.h"
#include "algos/patterns/triangle.h"

static int count_terms(const struct problem *problem)
{
    const bool is_rank_update = problem->operand[OPERAND_C].triangle != TRIANGLE_NONE;
    return is_rank_update && problem_uses_operand(problem, OPERAND_B) ? 2 : 1;
}

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t step_index,
                      struct step *out)
{
    const int term_count = count_terms(&plan->problem);
    const enum space left = step_index % term_count == 0 ? OPERAND_A : OPERAND_B;
    const struct plan product = make_rank_update_product(plan, left);
    auto panel =
        panel_init(&product, partition, step_index / term_count, should_sort_panel(&product), out);
    struct operation gemm = {
        .kernel = KERNEL_GEMM, .update = UPDATE_AXPY, .mask = add_output_mask(plan, out)};
    gemm.target = plan_get_partition(plan, out->rank, partition);
    emit_product_inputs(&panel, &gemm, out);
    if (step_index == 0) {
        gemm.update = UPDATE_AXPBY;
        emit_real_diagonal(plan, gemm.target, out);
    } else if (left == OPERAND_B && plan->problem.operand[OPERAND_C].is_hermitian) {
        gemm.update = UPDATE_CONJUGATE_AXPY;
    }
    emit_by_tile(plan, &gemm, out);
    if (step_index + 1 == plan_count_partition_steps(plan)) {
        emit_real_diagonal(plan, gemm.target, out);
    }
}

static double bound_slot_elements(const struct plan *plan)
{
    double bound = 0;
    for (int term = 0; term < count_terms(&plan->problem); term++) {
        const struct plan product =
            make_rank_update_product(plan, term == 0 ? OPERAND_A : OPERAND_B);
        bound = fmax(bound, bound_panel_collectives(&product));
    }
    return bound;
}

const struct method method_summa = {"summa", OPERAND_C, bound_slot_elements, emit_step,
                                    .count_panel_steps = count_terms};
