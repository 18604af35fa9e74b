/* Masks operations with C's triangle or diagonal. */
#include "algos/patterns/triangle.h"

int add_output_mask(const struct plan *plan, struct step *out)
{
    const struct operand *c = &plan->problem.operand[OPERAND_C];
    if (c->triangle == TRIANGLE_NONE) {
        return 0;
    }
    return step_add_mask(
        out, view_make_mask(&c->view, out->rank, get_triangle_band(c->triangle, false)));
}

struct region get_local_output(const struct plan *plan, int rank)
{
    const struct view *c = &plan->problem.operand[OPERAND_C].view;
    return (struct region){OPERAND_C, .box = {view_get_local_range(c, rank, ROWS),
                                              view_get_local_range(c, rank, COLUMNS)}};
}

void emit_real_diagonal(const struct plan *plan, struct region c, struct step *out)
{
    const struct operand *output = &plan->problem.operand[OPERAND_C];
    if (output->is_hermitian) {
        const int mask =
            step_add_mask(out, view_make_mask(&output->view, out->rank, DIAGONAL_BAND));
        emit_by_tile(plan, &(struct operation){.kernel = KERNEL_REAL, .target = c, .mask = mask},
                     out);
    }
}

void emit_output_scaling(const struct plan *plan, struct region c, struct step *out)
{
    const struct operation scale = {.kernel = KERNEL_SCALE,
                                    .target = c,
                                    .update = UPDATE_AXPBY,
                                    .mask = add_output_mask(plan, out)};
    emit_real_diagonal(plan, c, out);
    emit_by_tile(plan, &scale, out);
    emit_real_diagonal(plan, c, out);
}
