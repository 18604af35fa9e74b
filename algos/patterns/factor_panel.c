/* Multicasts a panel of T and the matching rows of X, and multiplies them into C. */
#include "algos/patterns/factor_panel.h"

#include "algos/patterns/substitution.h"

static void emit_symmetric(struct factor_step *state, struct vector_panel x)
{
    const struct problem *problem = &state->plan->problem;
    struct ordered_panel *t = &state->t;
    const struct factor_part parts[2] = {get_factor_part(problem, false),
                                         get_factor_part(problem, true)};
    t->rows = (struct interval){0, plan_get_panel_extent(state->plan)};
    ordered_panel_allocate(t, &parts[parts[0].source.dim == ROWS].source, state->out);
    for (int i = 0; i < 2; i++) {
        ordered_panel_gather(t, &parts[i].source, factor_step_get_rows(state, parts[i].triangle),
                             get_triangle_band(parts[i].triangle, i == 1), state->out);
    }
    if (problem->operand[OPERAND_A].is_hermitian) {
        ordered_panel_modify(t, (struct operation){.kernel = KERNEL_REAL}, DIAGONAL_BAND,
                             state->out);
    }
    ordered_panel_multicast(t, state->out);
    emit_factor_product(
        state, t->rows, x,
        (struct operation){.update = get_off_diagonal_update(problem, state->index)});
}

static void emit_multiplication(struct factor_step *state, struct vector_panel x)
{
    const struct problem *problem = &state->plan->problem;
    const struct factor_part part = get_factor_part(problem, false);
    const bool is_unit = problem->operand[OPERAND_A].has_unit_diagonal;
    struct ordered_panel *t = &state->t;
    t->rows = factor_step_get_rows(state, part.triangle);
    ordered_panel_allocate(t, &part.source, state->out);
    ordered_panel_gather(t, &part.source, t->rows, get_triangle_band(part.triangle, is_unit),
                         state->out);
    ordered_panel_modify(t, (struct operation){.kernel = KERNEL_SCALE},
                         get_triangle_band(get_opposite_triangle(part.triangle), true), state->out);
    if (is_unit) {
        ordered_panel_modify(t, (struct operation){.kernel = KERNEL_SET}, DIAGONAL_BAND,
                             state->out);
    }
    ordered_panel_multicast(t, state->out);
    emit_factor_product(state, t->columns, x, (struct operation){.update = UPDATE_ALPHA});
    emit_factor_product(state, get_off_diagonal_rows(state->plan, part.triangle, t->columns), x,
                        (struct operation){.update = UPDATE_AXPY});
}

static struct panel_source get_vector_source(const struct problem *problem, bool is_whole)
{
    const bool is_triangular = problem_reads_output(problem);
    const enum space space = is_triangular ? OPERAND_C : OPERAND_B;
    return (struct panel_source){&problem->operand[space].view, space, problem->side,
                                 .is_lookahead = is_triangular && is_whole};
}

static bool is_read_in_place(const struct plan *plan, const struct panel_source *x)
{
    return is_solve(&plan->problem) ? is_solved_in_place(plan)
                                    : x->space == OPERAND_B && are_vectors_local(plan, x->view);
}

static struct vector_panel emit_vector_input(const struct vector_range *range, struct step *out)
{
    const struct view *x = range->source.view;
    if (!are_vectors_local(range->plan, x)) {
        return emit_vector_broadcast(range, out);
    }
    const struct vector_panel stored = vector_range_get_stored(range, out->rank);
    if (is_read_in_place(range->plan, &range->source) || interval_length(stored.vectors) == 0) {
        return stored;
    }
    const struct vector_panel copy = allocate_vector_panel(range, stored.vectors, out);
    emit_vector_gather(range, copy, axis_find_single_owner(&x->axis[range->source.dim]), out);
    return copy;
}

void emit_factor_panel(const struct plan *plan, const int64_t *partition, int64_t index,
                       bool is_whole, struct step *out)
{
    const struct problem *problem = &plan->problem;
    const int side = problem->side;
    const struct interval columns = get_factor_panel(plan, index);
    struct factor_step state = {
        plan,
        out,
        index,
        is_whole,
        {plan, side, .rows = {columns.end, columns.end}, .columns = columns},
        {plan, get_vector_source(problem, is_whole), partition[!side], columns}};
    if (is_solve(problem)) {
        emit_substitution(&state);
    } else {
        (problem_reads_output(problem) ? emit_multiplication
                                       : emit_symmetric)(&state, emit_vector_input(&state.x, out));
    }
}

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): a dim is ROWS or COLUMNS. */
double factor_panel_bound_elements(const struct plan *plan, bool is_whole)
{
    const struct problem *problem = &plan->problem;
    const int side = problem->side;
    const double width = (double)plan->panel;
    const struct panel_source x = get_vector_source(problem, is_whole);
    const double x_elements = (double)plan->partition[!side] * width;
    /* A diagonal block, with a packed buffer at both ends for each part of T. */
    const double block_elements = 5 * width * width;
    /* A range of the vectors may be on fewer ranks than all are, and be packed where those are not.
     */
    const double x_packed =
        is_whole ? ordered_panel_bound_packed(plan, !side, &x, &x) : 2 * x_elements;
    /* A solve also has the solution, or if it is shared, a packed buffer for every element. */
    const bool is_shared = is_solve(problem) && plan->shares_solve;
    const double x_bound = (1 + is_solve(problem)) * x_elements + (is_shared ? 0 : x_packed);
    const double bound =
        (is_read_in_place(plan, &x) ? 0 : x_bound) + (is_solve(problem) ? block_elements : 0);
    if (!is_whole) {
        return bound;
    }
    const struct panel_source parts[2] = {get_factor_part(problem, false).source,
                                          get_factor_part(problem, true).source};
    const bool is_triangular = problem_reads_output(problem);
    const struct panel_source *owners = &parts[!is_triangular && parts[0].dim == ROWS];
    return bound + (double)plan->partition[side] * width +
           ordered_panel_bound_packed(plan, side, &parts[0], owners) +
           (is_triangular ? 0 : ordered_panel_bound_packed(plan, side, &parts[1], owners));
}
/* NOLINTEND(clang-analyzer-security.ArrayBound) */
