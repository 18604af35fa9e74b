/* Enumerates a plan's steps partition by partition, and splits work on C into task tiles. */
#include "algos/schedule/plan.h"

#include <math.h>

#include "algos/layout/integers.h"
#include "algos/layout/saturating.h"

enum dimension plan_get_panel_dimension(const struct plan *plan)
{
    return (enum dimension)plan->method->stationary;
}

int64_t plan_get_panel_extent(const struct plan *plan)
{
    return problem_get_gemm_extent(&plan->problem, plan_get_panel_dimension(plan));
}

static double get_period(const struct axis *axis)
{
    const double cycle = (double)axis->block * axis->ranks;
    return axis->ranks > 1 ? fmin(cycle, (double)axis->size) : 0;
}

bool plan_partitions_input(const struct plan *plan, int dim)
{
    const struct problem *problem = &plan->problem;
    const struct operand *a = &problem->operand[OPERAND_A];
    if (!problem->routine->is_elementwise) {
        return false;
    }
    const struct axis *source = operand_get_axis(a, dim);
    const struct axis *target = &problem->operand[OPERAND_C].view.axis[dim];
    /* In place, this tie-break selects the same stored axis for both dims. */
    return get_period(source) == get_period(target) ? a->transposed && dim == ROWS
                                                    : get_period(source) > get_period(target);
}

const struct axis *plan_get_partitioned_axis(const struct plan *plan, int dim)
{
    return plan_partitions_input(plan, dim)
               ? operand_get_axis(&plan->problem.operand[OPERAND_A], dim)
               : &plan_get_stationary_view(plan)->axis[dim];
}

int64_t plan_get_max_local_length(const struct plan *plan, int dim)
{
    return max64(1, axis_get_max_local_length(plan_get_partitioned_axis(plan, dim)));
}

static int64_t count_partitions(const struct plan *plan, int dim)
{
    return ceil_div(plan_get_max_local_length(plan, dim), plan->partition[dim]);
}

int64_t plan_count_partition_steps(const struct plan *plan)
{
    const struct method *method = plan->method;
    return ceil_div(plan_get_panel_extent(plan), plan->panel) *
           (method->count_panel_steps != nullptr ? method->count_panel_steps(&plan->problem) : 1);
}

int64_t plan_count_steps(const struct plan *plan)
{
    const struct axis *c = plan->problem.operand[OPERAND_C].view.axis;
    if (c[ROWS].size == 0 || c[COLUMNS].size == 0) {
        return 0;
    }
    const int64_t partition_count =
        multiply_saturating(count_partitions(plan, ROWS), count_partitions(plan, COLUMNS));
    return multiply_saturating(partition_count, plan_count_partition_steps(plan));
}

void plan_emit_step(const struct plan *plan, int rank, int64_t index, struct step *out)
{
    const int64_t step_count = plan_count_partition_steps(plan);
    const int64_t row_count = count_partitions(plan, ROWS);
    const int64_t partition[2] = {index / step_count % row_count, index / step_count / row_count};
    step_begin(out, rank, problem_count_ranks(&plan->problem));
    plan->method->emit(plan, partition, index % step_count, out);
}

struct region plan_get_partition(const struct plan *plan, int rank, const int64_t *partition)
{
    const struct view *view = plan_get_stationary_view(plan);
    struct region region = {.space = problem_get_space(&plan->problem, plan->method->stationary)};
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const int coordinate = grid_get_coordinate(&view->grid, rank, dim);
        region.box[dim] =
            axis_get_partition(&view->axis[dim], coordinate, plan->partition[dim], partition[dim]);
    }
    return region;
}

int64_t plan_get_max_local_extent(const struct plan *plan, const struct axis *axis, int dim)
{
    const struct axis *split = plan_get_partitioned_axis(plan, dim);
    const int64_t length = plan->partition[dim];
    const int64_t max_length = axis_get_max_local_length(axis);
    if (axes_are_aligned(axis, split)) {
        return min64(max_length, length);
    }
    /* All coordinates' partitions lie within `span` indices, which `axis` distributes. */
    const double span =
        split->ranks * ((double)length + 2 * (double)split->block) + (double)split->first;
    const double bound = span / axis->ranks + (double)axis->block + (double)axis->first;
    const int64_t total = multiply_saturating(split->ranks, length);
    return (int64_t)fmin(bound, (double)min64(max_length, total));
}

/* Restricts the target to `tile` on `dim`, and likewise the input that shares that dim. */
static void restrict_to_tile(struct operation *part, const struct view *c, int dim, int64_t tile)
{
    struct interval *box = &part->target.box[dim];
    const struct interval clipped = intersect_intervals(
        *box, (struct interval){tile * c->tile[dim], (tile + 1) * c->tile[dim]});
    if (kernels[part->kernel].input_count == 2) {
        struct input *input = dim == ROWS ? &part->a : &part->b;
        struct interval *shared = &input->region.box[dim ^ input->transposed];
        shared->begin += clipped.begin - box->begin;
        shared->end = shared->begin + interval_length(clipped);
    }
    *box = clipped;
}

void emit_by_tile(const struct plan *plan, const struct operation *operation, struct step *out)
{
    const struct view *c = &plan->problem.operand[OPERAND_C].view;
    const struct interval rows = view_get_tile_range(c, ROWS, operation->target.box[ROWS]);
    const struct interval columns = view_get_tile_range(c, COLUMNS, operation->target.box[COLUMNS]);
    for (int64_t j = columns.begin; j < columns.end; j++) {
        for (int64_t i = rows.begin; i < rows.end; i++) {
            struct operation part = *operation;
            restrict_to_tile(&part, c, ROWS, i);
            restrict_to_tile(&part, c, COLUMNS, j);
            step_add(out, &part);
        }
    }
}
