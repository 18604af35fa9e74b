/* Lists the blocks that pass through this rank, and emits their messages hop by hop. */
#include "algos/patterns/store_and_forward.h"

#include <math.h>

/* A block on this rank, stored in the step's scratch list. A hop of -1 means none. */
struct transit {
    struct grid_position origin;
    int arrival, departure;
    int from, to; /* ranks */
    struct region buffer;
};

static bool is_same_position(struct grid_position x, struct grid_position y)
{
    return x.row == y.row && x.column == y.column;
}

static struct grid_position get_rank_position(const struct exchange *exchange)
{
    const int rank = exchange->step->rank;
    return (struct grid_position){grid_get_coordinate(exchange->target.grid, rank, ROWS),
                                  grid_get_coordinate(exchange->target.grid, rank, COLUMNS)};
}

static struct transit trace_route(const struct redistribution *transfer, const struct route *route,
                                  struct grid_position origin, struct grid_position self)
{
    const struct grid *grid = transfer->exchange.target.grid;
    struct transit transit = {origin, -1, -1, -1, -1, transfer->local_buffer};
    struct grid_position before = origin;
    for (int hop = 0; hop < route->hop_count; hop++) {
        const struct grid_position after = route->get_position(route, origin, hop + 1);
        if (is_same_position(after, self) && !is_same_position(before, self)) {
            transit.arrival = hop;
            transit.from = grid_get_rank(grid, ROWS, before.row, before.column);
        } else if (is_same_position(before, self) && !is_same_position(after, self)) {
            transit.departure = hop;
            transit.to = grid_get_rank(grid, ROWS, after.row, after.column);
        }
        before = after;
    }
    return transit;
}

/* The extent of the block from `origin` on one dim of C. */
static int64_t get_block_extent(const struct redistribution *transfer, struct grid_position origin,
                                int dim)
{
    const struct axis *axis = &plan_get_stationary_view(transfer->plan)->axis[dim];
    const int owner = dim == ROWS ? origin.column : origin.row;
    const int64_t length = transfer->plan->partition[dim];
    return interval_length(axis_get_partition(axis, owner, length, transfer->partition[dim]));
}

static void list_transits(const struct redistribution *transfer, const struct route *route,
                          struct step *out)
{
    const struct grid_position self = get_rank_position(&transfer->exchange);
    out->scratch.count = 0;
    for (int index = 0; index < route->transit_count; index++) {
        const struct grid_position origin = route->get_transit_origin(route, self, index);
        const int64_t rows = get_block_extent(transfer, origin, ROWS);
        const int64_t columns = get_block_extent(transfer, origin, COLUMNS);
        const struct transit *transits = out->scratch.items;
        bool is_needed = rows > 0 && columns > 0;
        for (int64_t i = 0; i < out->scratch.count; i++) {
            is_needed = is_needed && !is_same_position(transits[i].origin, origin);
        }
        struct transit transit = trace_route(transfer, route, origin, self);
        if (is_needed && transit.arrival >= 0) {
            transit.buffer = allocate_packed_buffer(&transfer->exchange, rows, columns);
        }
        if (is_needed && (transit.arrival >= 0 || transit.departure >= 0)) {
            step_append(out, &out->scratch, &transit, sizeof transit);
        }
    }
}

static bool has_elements(const struct interval *runs)
{
    return interval_length(runs[ROWS]) > 0 && interval_length(runs[COLUMNS]) > 0;
}

static void pack_block(struct redistribution *transfer, const void *)
{
    const struct grid_position self = get_rank_position(&transfer->exchange);
    const bool is_packed = self.row != self.column || transfer->exchange.local_buffer != nullptr;
    if (is_packed && has_elements(transfer->outgoing)) {
        transfer->local_buffer = emit_pack(&transfer->exchange, transfer->outgoing);
    }
}

static void emit_hops(struct redistribution *transfer, const void *user_data)
{
    struct step *out = transfer->exchange.step;
    const struct route *route = user_data;
    if (grid_get_position(transfer->exchange.target.grid, out->rank) < 0) {
        return;
    }
    list_transits(transfer, route, out);
    const struct transit *list = out->scratch.items;
    const struct region *last = transfer->exchange.local_buffer;
    for (int hop = 0; hop < route->hop_count; hop++) {
        for (int64_t i = 0; i < out->scratch.count; i++) {
            if (list[i].departure == hop) {
                step_add_messages(out, OPERATION_SEND, list[i].to, list[i].buffer.segments);
            }
        }
        for (int64_t i = 0; i < out->scratch.count; i++) {
            if (list[i].arrival == hop) {
                step_add_messages(out, OPERATION_RECEIVE, list[i].from, list[i].buffer.segments);
                last = list[i].departure < 0 ? &list[i].buffer : last;
            }
        }
    }
    if (has_elements(transfer->incoming)) {
        emit_unpack(&transfer->exchange, transfer->incoming, last);
    }
}

void emit_store_and_forward(const struct plan *plan, const int64_t *partition, int64_t,
                            struct step *out)
{
    const struct route route = plan->method->make_route(plan);
    emit_redistribution(plan, partition, (struct exchange_ops){pack_block, emit_hops, &route}, out);
}

double store_and_forward_bound_slot(const struct plan *plan)
{
    const struct route route = plan->method->make_route(plan);
    return route.transit_count * redistribution_bound_packed_elements(plan);
}

struct unsupported_reason store_and_forward_check_supported(const struct problem *problem)
{
    const struct operand *a = &problem->operand[OPERAND_A];
    const struct view *c = &problem->operand[OPERAND_C].view;
    if (!a->transposed) {
        return (struct unsupported_reason){.reason = "needs A to be transposed"};
    }
    if (c->grid.size[ROWS] != c->grid.size[COLUMNS]) {
        const int extent = (int)sqrt(torus_get_size(&c->grid.torus));
        return (struct unsupported_reason){"needs a square grid", {2, {extent, extent}}};
    }
    const bool matches = grids_are_equal(&a->view.grid, &c->grid) &&
                         axes_are_aligned(operand_get_axis(a, ROWS), &c->axis[ROWS]) &&
                         axes_are_aligned(operand_get_axis(a, COLUMNS), &c->axis[COLUMNS]);
    const char *reason = "needs both matrices on one grid, with the rows of each distributed like "
                         "the columns of the other";
    return (struct unsupported_reason){.reason = matches ? nullptr : reason};
}
