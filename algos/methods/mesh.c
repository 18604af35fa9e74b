/* Mesh transposition: block (i, j) goes along its column to the diagonal, and then along the row to
 * (j, i), one neighbour at a time. No two blocks use one link at once. */
#include <stdlib.h>

#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "algos/patterns/store_and_forward.h"

static struct grid_position get_position(const struct route *, struct grid_position origin, int hop)
{
    const int distance = abs(origin.column - origin.row);
    const int sign = origin.column > origin.row ? 1 : -1;
    const int row_hops = (int)min64(hop, distance);
    const int column_hops = (int)min64(hop - row_hops, distance);
    return (struct grid_position){origin.row + sign * row_hops, origin.column - sign * column_hops};
}

/* The blocks that start in this column, and those that end in this row. */
static struct grid_position get_transit_origin(const struct route *route,
                                               struct grid_position position, int index)
{
    const int column = index < route->extent ? position.column : position.row;
    return (struct grid_position){index % route->extent, column};
}

static struct route make_route(const struct plan *plan)
{
    const int extent = problem_get_grid(&plan->problem)->size[ROWS];
    return (struct route){extent, 2 * (extent - 1), get_position, 2 * extent, get_transit_origin};
}

const struct method method_mesh = {"mesh", OPERAND_C, store_and_forward_bound_slot,
                                   emit_store_and_forward, store_and_forward_check_supported,
                                   /* On a q x q grid, a route has at most 2 (q - 1) hops. */
                                   .only_for_networks = true, .make_route = make_route};
