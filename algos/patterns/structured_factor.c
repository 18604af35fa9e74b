/* The geometry of T's panels, and their product with rows of X. */
#include "algos/patterns/structured_factor.h"

#include <string.h>

#include "algos/layout/integers.h"

bool is_solve(const struct problem *problem)
{
    return strchr(problem->routine->terms[0], '~') != nullptr;
}

struct factor_part get_factor_part(const struct problem *problem, bool is_mirrored)
{
    const struct operand *a = &problem->operand[OPERAND_A];
    const bool transposed = (a->transposed != is_mirrored) != (problem->side == COLUMNS);
    return (struct factor_part){{&a->view, OPERAND_A, transposed ? ROWS : COLUMNS,
                                 .conjugated = is_mirrored ? a->is_hermitian : a->conjugated},
                                transposed ? get_opposite_triangle(a->triangle) : a->triangle};
}

struct interval get_factor_panel(const struct plan *plan, int64_t index)
{
    const int64_t order = plan_get_panel_extent(plan);
    const bool is_lower = get_factor_part(&plan->problem, false).triangle == TRIANGLE_LOWER;
    const int64_t position =
        is_lower == is_solve(&plan->problem) ? index : ceil_div(order, plan->panel) - 1 - index;
    return (struct interval){position * plan->panel, min64(order, (position + 1) * plan->panel)};
}

struct interval get_off_diagonal_rows(const struct plan *plan, enum triangle triangle,
                                      struct interval columns)
{
    return triangle == TRIANGLE_LOWER ? (struct interval){columns.end, plan_get_panel_extent(plan)}
                                      : (struct interval){0, columns.begin};
}

enum update_mode get_off_diagonal_update(const struct problem *problem, int64_t index)
{
    if (!is_solve(problem)) {
        return index == 0 && !problem_reads_output(problem) ? UPDATE_AXPBY : UPDATE_AXPY;
    }
    return index == 0 ? UPDATE_SCALE_SUBTRACT : UPDATE_SUBTRACT;
}

struct interval factor_step_get_rows(const struct factor_step *state, enum triangle triangle)
{
    const struct interval columns = state->t.columns;
    const struct interval rest =
        state->is_whole ? get_off_diagonal_rows(state->plan, triangle, columns) : columns;
    return join_intervals(columns, rest);
}

void emit_factor_product(const struct factor_step *state, struct interval rows,
                         struct vector_panel x, struct operation gemm)
{
    const struct problem *problem = &state->plan->problem;
    const int side = problem->side;
    const int rank = state->out->rank;
    struct input t = {state->t.array, .transposed = side == COLUMNS};
    t.region.box[ROWS] = view_get_local_part(&problem->operand[OPERAND_C].view, rank, side, rows);
    if (problem_reads_output(problem)) {
        /* The mask skips a diagonal block's zeroes. It also selects GEMMT, which is a little faster
         * than BLAS unless C is large. */
        const struct interval band =
            get_triangle_band(get_factor_part(problem, false).triangle, false);
        const struct mask mask = ordered_panel_make_mask(&state->t, rank, band);
        gemm.mask = step_add_mask(state->out, side == ROWS ? mask : mask_transpose(mask));
        gemm.masked = side == ROWS ? MASKED_A : MASKED_B;
    }
    gemm.kernel = KERNEL_GEMM;
    gemm.a = side == ROWS ? t : x.input;
    gemm.b = side == ROWS ? x.input : t;
    gemm.target =
        (struct region){OPERAND_C, .box = {side == ROWS ? t.region.box[ROWS] : x.vectors,
                                           side == ROWS ? x.vectors : t.region.box[ROWS]}};
    emit_by_tile(state->plan, &gemm, state->out);
}
