/* A times its transpose: stationary A on half of each panel's rows. GEMM stores that half both
 * as it is and transposed, and a rank-k update in whichever way reaches C's triangle.
 *
 * With small blocks that half is the upper triangle. Large blocks would leave that to a few ranks,
 * so then it is the n/2 rows that end at the diagonal, wrapping from the top to the bottom. */
#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "algos/methods/stationary.h"
#include "algos/patterns/rank_update.h"
#include "algos/patterns/triangle.h"

static const struct axis *get_row_axis(const struct problem *problem)
{
    return operand_get_axis(&problem->operand[OPERAND_A], ROWS);
}

/* Wrapping takes a second step, for the rows at the bottom. */
static int count_panel_steps(const struct problem *problem)
{
    const struct axis *axis = get_row_axis(problem);
    return axis->ranks > 1 && axis->block > axis->size / 8 / axis->ranks ? 2 : 1;
}

/* The panels of rows that are computed for a panel of columns; negative ones are at the bottom. */
static struct interval get_row_panels(const struct problem *problem, int64_t panel, int64_t panels)
{
    /* Of two panels that are n/2 apart, the later one computes the block that they share. */
    const int64_t distance = (panels - (panel < panels / 2)) / 2;
    return (struct interval){count_panel_steps(problem) == 2 ? panel - distance : 0, panel + 1};
}

/* Reduces a product for `rows` of a panel, and stores it in the ways that C needs. */
static void emit_stores(const struct plan *plan, const struct panel_redistribution *direct,
                        struct interval rows, struct step *out)
{
    const struct operand *output = &plan->problem.operand[OPERAND_C];
    const int64_t first_column = direct->panel->index * plan->panel;
    const enum triangle computed = rows.begin > first_column ? TRIANGLE_LOWER : TRIANGLE_UPPER;
    if (output->triangle == computed) {
        emit_panel_reduce(direct, nullptr, out);
        return;
    }
    /* GEMM's direct store has the whole diagonal block. */
    const bool stores_both = output->triangle == TRIANGLE_NONE;
    const int64_t end = stores_both && computed == TRIANGLE_UPPER ? first_column : rows.end;
    struct view transposed_c = output->view;
    transposed_c.axis[COLUMNS] =
        axis_make_window(&output->view.axis[COLUMNS], rows.begin, end - rows.begin);
    const struct operand *inputs = direct->plan->problem.operand;
    struct panel_redistribution transposed = *direct;
    transpose_redistribution(&transposed, &transposed_c,
                             inputs[OPERAND_A].conjugated || inputs[OPERAND_B].conjugated, out);
    emit_panel_reduce(stores_both ? direct : &transposed, stores_both ? &transposed : nullptr, out);
}

/* Computes rows `rows` of the panel's columns. */
static void emit_rows(const struct plan *plan, const int64_t *partition, int64_t panel_index,
                      struct interval rows, struct step *out)
{
    const struct operand *output = &plan->problem.operand[OPERAND_C];

    struct plan part = make_rank_update_product(plan, OPERAND_A);
    struct operand *operands = part.problem.operand;
    const int dim = get_stored_dim(&part.problem, OPERAND_A, DIMENSION_M);
    struct axis *a_rows = &operands[OPERAND_A].view.axis[dim];
    *a_rows = axis_restrict(a_rows, rows);
    operands[OPERAND_C].view.axis[ROWS] =
        axis_make_window(&output->view.axis[ROWS], rows.begin, a_rows->size);
    if (partition[dim] * plan->partition[dim] >= axis_get_max_local_length(a_rows)) {
        return;
    }
    auto panel = panel_init(&part, partition, panel_index, should_sort_panel(&part), out);
    struct panel_redistribution term = emit_stationary_product(&panel, 0, out);
    term.mask = add_output_mask(plan, out);
    struct region columns = get_local_output(plan, out->rank);
    columns.box[COLUMNS] = view_get_local_part(&output->view, out->rank, COLUMNS, panel.range);
    emit_real_diagonal(plan, columns, out);
    emit_stores(plan, &term, rows, out);
    emit_real_diagonal(plan, columns, out);
}

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t step_index,
                      struct step *out)
{
    const int64_t n = plan_get_panel_extent(plan);
    const int64_t panels = ceil_div(n, plan->panel);
    const int steps = count_panel_steps(&plan->problem);
    /* Panels that are n/2 apart are consecutive, since they load different ranks. */
    const int64_t order = step_index / steps;
    const int64_t panel = order / 2 + order % 2 * ceil_div(panels, 2);
    const struct interval range = get_row_panels(&plan->problem, panel, panels);
    const bool wraps = step_index % steps == 1;
    const int64_t begin = (wraps ? panels + range.begin : max64(0, range.begin)) * plan->panel;
    const int64_t end = wraps ? n : min64(n, range.end * plan->panel);
    if (begin < end) {
        emit_rows(plan, partition, panel, (struct interval){begin, end}, out);
    }
}

static struct unsupported_reason check_supported(const struct problem *problem)
{
    const struct operand *x = problem->operand;
    const bool fits = problem->same_inputs && x[OPERAND_A].transposed != x[OPERAND_B].transposed;
    const char *reason = "needs A and B to be the same matrix, with one of them transposed";
    return (struct unsupported_reason){.reason = fits ? nullptr : reason};
}

/* Diagonal panels are computed whole, which wastes width / n; repacking A costs 20 / width. */
static int64_t get_panel_width(const struct problem *problem)
{
    int64_t width = 64;
    while (width < 1024 && width * width < 20 * get_row_axis(problem)->size) {
        width += 64;
    }
    return width;
}

const struct method method_symmetric = {"symmetric", OPERAND_A, rank_update_bound_stationary,
                                        emit_step, check_supported, get_panel_width,
                                        /* Only half of each panel's rows are computed. */
                                        .count_panel_steps = count_panel_steps,
                                        .saved_flop_fraction = 0.5, .uses_submatrices = true};

/* The routine's terms already count half of the product. */
const struct method method_symmetric_rank_k = {"symmetric",
                                               OPERAND_A,
                                               rank_update_bound_stationary,
                                               emit_step,
                                               .get_panel_width = get_panel_width,
                                               .count_panel_steps = count_panel_steps,
                                               .uses_submatrices = true};
