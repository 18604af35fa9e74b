/* The normal operator y = A (A^H x) + alpha x, in one step. x is multicast along grid rows, and
 * the terms of y are summed along them. In between, a rank that holds whole columns makes one pass
 * over them; otherwise A^H x is summed down each grid column and multicast back. */
#include <math.h>

#include "algos/layout/integers.h"
#include "algos/patterns/gemv_split.h"
#include "algos/patterns/multicast.h"
#include "algos/patterns/panel_collectives.h"
#include "algos/routines/table.h"

/* Returns the plan of A^H x. `plan` is that of the second product, A t. */
static struct plan make_adjoint_plan(const struct plan *plan)
{
    struct plan adjoint = *plan;
    adjoint.problem.operand[OPERAND_A].transposed = true;
    return adjoint;
}

static struct input emit_adjoint(const struct plan *plan, struct operation gemm, struct step *out)
{
    const struct multicast column = {&plan_get_stationary_view(plan)->grid, ROWS, 0};
    const int64_t length = interval_length(gemm.a.region.box[COLUMNS]);
    const int64_t segments = multicast_count_segments(&column, length, plan->message);
    gemm.a.transposed = gemm.a.conjugated = true;
    gemm.target = allocate_vector(out, length, segments);
    emit_split_gemv(plan, &gemm, out);
    emit_reduction(out, &column, gemm.target.segments);
    const bool is_root = grid_get_coordinate(column.grid, out->rank, ROWS) == column.root;
    const struct region sum = is_root ? gemm.target : allocate_vector(out, length, segments);
    emit_multicast(out, &column, sum.segments);
    return (struct input){.region = sum};
}

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t step_index,
                      struct step *out)
{
    const struct view *a = plan_get_stationary_view(plan);
    const struct plan adjoint = make_adjoint_plan(plan);
    const struct panel y_panel = panel_init(plan, partition, step_index, false, out);
    struct panel x_panel = y_panel;
    x_panel.plan = &adjoint;
    const struct input x = emit_panel_broadcast(&x_panel, OPERAND_B, out);
    struct operation product = {.kernel = KERNEL_GEMM, .b = x, .update = UPDATE_OVERWRITE};
    product.a.region = plan_get_partition(plan, out->rank, partition);
    const bool has_whole_columns = axis_find_single_owner(&a->axis[ROWS]) >= 0;
    if (has_whole_columns && !a->has_tile_layout &&
        (x.region.space == WORKSPACE || !plan->problem.operand[OPERAND_B].view.has_tile_layout)) {
        product.kernel = KERNEL_NORMAL;
    } else {
        product.b = emit_adjoint(plan, product, out);
    }
    struct panel_redistribution y = allocate_output_panel(&y_panel, out);
    y.update = UPDATE_OVERWRITE;
    product.target = y.array;
    emit_split_gemv(plan, &product, out);
    const int64_t x_owner = max64(0, find_single_consumer(&adjoint, OPERAND_B));
    if (grid_get_coordinate(&a->grid, out->rank, COLUMNS) == x_owner && y.local_extent > 0) {
        emit_vector_copy(out, x.region, y.array, UPDATE_AXPY);
    }
    emit_panel_reduce(&y, nullptr, out);
}

static double bound_slot_elements(const struct plan *plan)
{
    const struct plan adjoint = make_adjoint_plan(plan);
    return bound_panel_collectives(plan) + bound_panel_collectives(&adjoint) +
           (double)plan->partition[COLUMNS];
}

/* There is one step, so long vectors need long messages. */
static void choose_sizes(struct plan *plan, const struct planner_options *options)
{
    set_window_size(plan, options, options->machine.workers + 1);
    const double needed = ceil(bound_slot_elements(plan) / MAX_STEP_MESSAGES);
    const int64_t max = MAX_SLOT_BYTES / plan->problem.element_size;
    if (options->message_bytes == 0) {
        plan->message = max64(plan->message, (int64_t)fmin(needed, (double)max));
    }
}

static bool shrink_sizes(struct plan *, const struct planner_options *)
{
    return false;
}

static const struct blocking_policy blocking = {choose_sizes, shrink_sizes, 0.25, 64 << 20};
static const struct method method = {"normal", OPERAND_A, bound_slot_elements, .emit = emit_step};

const struct routine routine_normal = {
    .name = "normal",
    .operands = {{"A", .shape = "mk"}, {"x", .shape = "m1"}, {"y", .shape = "m1"}},
    .terms = {"AA'B", "alpha B"},
    .blocking = &blocking,
    .methods = {&method},
    .alpha_name = "shift"};
