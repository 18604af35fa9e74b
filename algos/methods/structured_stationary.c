/* A symmetric or triangular A on few vectors. Each panel is a masked product in which A is
 * stationary. Only a solve moves the diagonal blocks. */
#include <math.h>

#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "algos/methods/stationary.h"
#include "algos/patterns/factor_panel.h"
#include "algos/patterns/gemv_split.h"
#include "algos/patterns/multicast.h"
#include "algos/patterns/structured_factor.h"
#include "algos/patterns/triangle.h"

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): a dim is ROWS or COLUMNS. */
static void restrict_view(struct view *view, int dim, struct interval range)
{
    view->axis[dim] = axis_restrict(&view->axis[dim], range);
}
/* NOLINTEND(clang-analyzer-security.ArrayBound) */

/* Returns the plan of C[rows] += T[rows, columns] X[columns], as a GEMM in C's orientation. */
static struct plan make_product(const struct plan *plan, const struct panel_source *t,
                                struct interval rows, struct interval columns)
{
    const int side = plan->problem.side;
    const int x_space = problem_reads_output(&plan->problem) ? OPERAND_C : OPERAND_B;
    const int t_index = side == ROWS ? OPERAND_A : OPERAND_B;
    const int x_index = side == ROWS ? OPERAND_B : OPERAND_A;
    struct plan product = *plan;
    struct operand *operands = product.problem.operand;
    operands[t_index] = (struct operand){*t->view, t->dim == side, t->conjugated,
                                         .space_offset = OPERAND_A - t_index};
    operands[x_index] =
        (struct operand){plan->problem.operand[x_space].view, .space_offset = x_space - x_index};
    restrict_view(&operands[t_index].view, !t->dim, rows);
    restrict_view(&operands[t_index].view, t->dim, columns);
    restrict_view(&operands[x_index].view, side, columns);
    restrict_view(&operands[OPERAND_C].view, side, rows);
    product.method = side == ROWS ? &method_stationary_a : &method_stationary_b;
    product.panel = operands[OPERAND_C].view.axis[!side].size;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        product.partition[dim] = plan_get_max_local_length(&product, dim);
    }
    return product;
}

/* The vectors are cut into equal ranges of indices, one for each partition. */
static int64_t get_vector_count(const struct plan *plan)
{
    const int dim = !plan->problem.side;
    return ceil_div(plan->problem.operand[OPERAND_C].view.axis[dim].size,
                    ceil_div(plan_get_max_local_length(plan, dim), plan->partition[dim]));
}

static struct plan restrict_to_vectors(const struct plan *plan, const int64_t *partition)
{
    const int dim = !plan->problem.side;
    const int64_t count = get_vector_count(plan);
    const struct interval range = intersect_intervals(
        (struct interval){partition[dim] * count, (partition[dim] + 1) * count},
        (struct interval){0, plan->problem.operand[OPERAND_C].view.axis[dim].size});
    struct plan part = *plan;
    restrict_view(&part.problem.operand[OPERAND_B].view, dim, range);
    restrict_view(&part.problem.operand[OPERAND_C].view, dim, range);
    part.partition[dim] = count;
    return part;
}

/* The mask of one part of T, in the storage of A. It lacks a unit or a mirrored diagonal. */
static int add_factor_mask(const struct problem *problem, bool is_mirrored, struct step *out)
{
    const struct operand *a = &problem->operand[OPERAND_A];
    const bool is_strict = is_mirrored || a->has_unit_diagonal;
    struct mask mask =
        view_make_mask(&a->view, out->rank, get_triangle_band(a->triangle, is_strict));
    mask.has_real_diagonal = a->is_hermitian && !is_strict;
    const bool is_transposed = get_factor_part(problem, is_mirrored).source.dim == ROWS;
    return step_add_mask(out, is_transposed ? mask_transpose(mask) : mask);
}

/* Prepares a range of C's rows for sums: multiplies them by the target's factor in `update`. */
static void emit_scaling(const struct plan *plan, struct interval rows, enum update_mode update,
                         struct step *out)
{
    const int side = plan->problem.side;
    struct operation scale = {
        .kernel = KERNEL_SCALE, .target = get_local_output(plan, out->rank), .update = update};
    scale.target.box[side] =
        view_get_local_part(plan_get_stationary_view(plan), out->rank, side, rows);
    emit_by_tile(plan, &scale, out);
}

/* Applies one part of a panel of T: for a solve, without the diagonal block. */
static void emit_product(const struct plan *plan, int64_t index, bool is_mirrored, struct step *out)
{
    const struct problem *problem = &plan->problem;
    const struct factor_part part = get_factor_part(problem, is_mirrored);
    const struct interval columns = get_factor_panel(plan, index);
    const struct interval rest = get_off_diagonal_rows(plan, part.triangle, columns);
    const struct interval rows = is_solve(problem) ? rest : join_intervals(columns, rest);
    if (interval_length(rows) == 0) {
        return;
    }
    const struct plan product = make_product(plan, &part.source, rows, columns);
    const int64_t partition[2] = {};
    const int mask = add_factor_mask(problem, is_mirrored, out);
    auto panel = panel_init(&product, partition, 0, should_sort_panel(&product), out);
    struct panel_redistribution term = emit_stationary_product(&panel, mask, out);
    term.update = is_solve(problem) ? get_off_diagonal_update(problem, index) : UPDATE_AXPY;
    if (!problem_reads_output(problem) && index == 0 && !is_mirrored) {
        emit_output_scaling(plan, get_local_output(plan, out->rank), out);
    } else if (problem_reads_output(problem) && !is_solve(problem)) {
        const bool is_unit = problem->operand[OPERAND_A].has_unit_diagonal;
        emit_scaling(plan, columns, is_unit ? UPDATE_SCALE_SUBTRACT : UPDATE_OVERWRITE, out);
    }
    emit_panel_reduce(&term, nullptr, out);
}

/* A solve's diagonal block and each part of a symmetric panel are separate steps, since each
 * writes C. */
static int count_panel_steps(const struct problem *problem)
{
    return problem_reads_output(problem) && !is_solve(problem) ? 1 : 2;
}

static void emit_step(const struct plan *whole, const int64_t *whole_partition, int64_t step_index,
                      struct step *out)
{
    const struct plan plan = restrict_to_vectors(whole, whole_partition);
    const int count = count_panel_steps(&plan.problem);
    const bool is_second = step_index % count == 1;
    if (operand_count_elements(&plan.problem.operand[OPERAND_C]) == 0) {
        return;
    }
    if (is_solve(&plan.problem) && !is_second) {
        emit_factor_panel(&plan, (int64_t[2]){}, step_index / count, false, out);
    } else {
        emit_product(&plan, step_index / count, is_second && !is_solve(&plan.problem), out);
    }
}

static double bound_slot_elements(const struct plan *plan)
{
    const struct problem *problem = &plan->problem;
    const struct view *a = &problem->operand[OPERAND_A].view;
    const int64_t length = max64(axis_get_max_local_length(&a->axis[ROWS]),
                                 axis_get_max_local_length(&a->axis[COLUMNS]));
    const int fanout =
        (int)max64(multicast_get_max_fanout(&(struct multicast){&a->grid, ROWS, 0}),
                   multicast_get_max_fanout(&(struct multicast){&a->grid, COLUMNS, 0}));
    const int64_t vector_count = get_vector_count(plan);
    struct plan part = *plan;
    part.partition[!problem->side] = vector_count;
    /* A term, its children's terms and its packed buffers; the buffers that C's owner receives; X.
     */
    const double rows = (2.0 + fanout) * (double)length + (double)plan->partition[problem->side] +
                        3.0 * (double)plan->panel;
    const double product = rows * (double)vector_count + bound_gemv_parts(plan, length);
    return is_solve(problem) ? fmax(factor_panel_bound_elements(&part, false), product) : product;
}

/* Its panels are of k, and its partition is C's, as if C were stationary. */
const struct method method_structured_stationary = {"stationary-a",
                                                    OPERAND_C,
                                                    bound_slot_elements,
                                                    emit_step,
                                                    .count_panel_steps = count_panel_steps,
                                                    .keeps_factor = true};
