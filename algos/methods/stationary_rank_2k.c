/* A rank-2k update with A stationary. The second term is the transpose of the first, so the first
 * is computed whole, and added to C's triangle both as it is and transposed. */
#include "algos/methods/methods.h"
#include "algos/methods/stationary.h"
#include "algos/patterns/rank_update.h"
#include "algos/patterns/triangle.h"

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t step_index,
                      struct step *out)
{
    const struct operand *c = &plan->problem.operand[OPERAND_C];
    const struct region local = get_local_output(plan, out->rank);
    const struct plan product = make_rank_update_product(plan, OPERAND_A);
    auto panel = panel_init(&product, partition, step_index, should_sort_panel(&product), out);
    struct panel_redistribution direct = emit_stationary_product(&panel, 0, out);
    if (step_index == 0 && partition[ROWS] == 0 && partition[COLUMNS] == 0) {
        emit_output_scaling(plan, local, out);
    }
    direct.update = UPDATE_AXPY;
    direct.mask = add_output_mask(plan, out);
    struct panel_redistribution transposed = direct;
    transposed.update = c->is_hermitian ? UPDATE_CONJUGATE_AXPY : UPDATE_AXPY;
    transpose_redistribution(&transposed, &c->view, c->is_hermitian, out);
    emit_panel_reduce(&direct, &transposed, out);
    if (step_index + 1 == plan_count_partition_steps(plan)) {
        emit_real_diagonal(plan, local, out);
    }
}

const struct method method_stationary_rank_2k = {"stationary-a", OPERAND_A,
                                                 rank_update_bound_stationary, emit_step,
                                                 .get_panel_width = stationary_get_panel_width};
