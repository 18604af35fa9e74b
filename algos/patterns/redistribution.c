/* Lists a partition's indices, and orders a step so that nothing is read after it is written. */
#include "algos/patterns/redistribution.h"

#include "algos/layout/integers.h"
#include "algos/patterns/index_lists.h"
#include "algos/patterns/triangle.h"

static void list_runs(struct redistribution *transfer, int dim, struct step *out)
{
    const struct plan *plan = transfer->plan;
    const struct operand *a = &plan->problem.operand[OPERAND_A];
    const struct view *c = plan_get_stationary_view(plan);
    const int a_coordinate = grid_get_coordinate(&a->view.grid, out->rank, dim ^ a->transposed);
    const int c_coordinate = grid_get_coordinate(&c->grid, out->rank, dim);
    const struct axis_partition partition = {plan_get_partitioned_axis(plan, dim),
                                             plan->partition[dim], transfer->partition[dim], false};
    struct index_lists lists;
    if (plan_partitions_input(plan, dim)) {
        lists = build_index_lists(out, &c->axis[dim], c_coordinate, &partition, a_coordinate);
        lists = (struct index_lists){lists.incoming, lists.outgoing};
        runs_reverse(out, lists.outgoing);
        runs_reverse(out, lists.incoming);
    } else {
        lists = build_index_lists(out, operand_get_axis(a, dim), a_coordinate, &partition,
                                  c_coordinate);
    }
    transfer->outgoing[dim] = lists.outgoing;
    transfer->incoming[dim] = lists.incoming;
}

/* Whether every rank's part of the partition is outside C's triangle. */
static bool is_outside_triangle(const struct plan *plan, const int64_t *partition)
{
    const enum triangle triangle = plan->problem.operand[OPERAND_C].triangle;
    struct interval bounds[2] = {{INT64_MAX, 0}, {INT64_MAX, 0}};
    for (int dim = ROWS; dim <= COLUMNS && triangle != TRIANGLE_NONE; dim++) {
        const struct axis *axis = plan_get_partitioned_axis(plan, dim);
        for (int coordinate = 0; coordinate < axis->ranks; coordinate++) {
            auto local = axis_get_partition(axis, coordinate, plan->partition[dim], partition[dim]);
            if (local.begin < local.end) {
                bounds[dim].begin =
                    min64(bounds[dim].begin, axis_get_global_index(axis, coordinate, local.begin));
                bounds[dim].end = max64(bounds[dim].end,
                                        axis_get_global_index(axis, coordinate, local.end - 1) + 1);
            }
        }
    }
    const int dim = triangle == TRIANGLE_LOWER ? ROWS : COLUMNS;
    return triangle != TRIANGLE_NONE && bounds[dim].end <= bounds[!dim].begin;
}

static void init_redistribution(struct redistribution *transfer, struct step *out)
{
    const struct plan *plan = transfer->plan;
    const struct operand *a = &plan->problem.operand[OPERAND_A];
    transfer->exchange = (struct exchange){
        .step = out,
        .source = {{.space = OPERAND_A}, &a->view.grid, a->transposed ? COLUMNS : ROWS},
        .target = {{.space = OPERAND_C}, &plan_get_stationary_view(plan)->grid, ROWS},
        .transposed = a->transposed,
        .conjugated = a->conjugated,
        .update = UPDATE_AXPBY,
        .mask = add_output_mask(plan, out),
        .message = plan->message,
        .local_buffer = plan->problem.in_place ? &transfer->local_buffer : nullptr};
    list_runs(transfer, ROWS, out);
    list_runs(transfer, COLUMNS, out);
}

static void send_all(struct redistribution *transfer, const void *partner)
{
    transfer->exchange.partner = partner;
    emit_sends(&transfer->exchange, transfer->outgoing);
}

static void receive_all(struct redistribution *transfer, const void *partner)
{
    transfer->exchange.partner = partner;
    emit_receives(&transfer->exchange, transfer->incoming);
}

struct exchange_ops make_direct_exchange(const int *partner)
{
    return (struct exchange_ops){send_all, receive_all, partner};
}

bool redistribution_swaps_partitions(const struct problem *problem)
{
    return problem->in_place && problem->operand[OPERAND_A].transposed;
}

void emit_redistribution(const struct plan *plan, const int64_t *partition, struct exchange_ops ops,
                         struct step *out)
{
    struct redistribution transfers[2];
    int count = 1;
    if (redistribution_swaps_partitions(&plan->problem) && partition[ROWS] != partition[COLUMNS]) {
        count = partition[ROWS] > partition[COLUMNS] ? 2 : 0;
    }
    struct redistribution *end = transfers;
    for (int i = 0; i < count; i++) {
        *end = (struct redistribution){plan, .partition = {partition[i], partition[!i]}};
        if (!is_outside_triangle(plan, end->partition)) {
            init_redistribution(end, out);
            ops.send(end++, ops.user_data);
        }
    }
    for (struct redistribution *transfer = transfers; transfer < end; transfer++) {
        ops.receive(transfer, ops.user_data);
    }
}

int64_t redistribution_get_max_extent(const struct plan *plan, enum space operand, int dim)
{
    const struct axis *axis = operand_get_axis(&plan->problem.operand[operand], dim);
    return plan_get_max_local_extent(plan, axis, dim);
}

double redistribution_bound_packed_elements(const struct plan *plan)
{
    double bound = redistribution_swaps_partitions(&plan->problem) ? 2 : 1;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        bound *= (double)min64(redistribution_get_max_extent(plan, OPERAND_A, dim),
                               redistribution_get_max_extent(plan, OPERAND_C, dim));
    }
    return bound;
}
