/* Recursive exchange: for each bit from the top, ranks whose row and column differ in it swap
 * blocks, by flipping it in the row and then in the column. */
#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "algos/patterns/store_and_forward.h"

/* The highest `count` bits of a coordinate. */
static int get_top_bits(const struct route *route, int count)
{
    return route->extent - (route->extent >> count);
}

static struct grid_position get_position(const struct route *route, struct grid_position origin,
                                         int hop)
{
    const int differing = origin.row ^ origin.column;
    return (struct grid_position){origin.row ^ (differing & get_top_bits(route, (hop + 1) / 2)),
                                  origin.column ^ (differing & get_top_bits(route, hop / 2))};
}

/* A whole phase is its own inverse. Halfway through one, the row bit has also been flipped. */
static struct grid_position get_transit_origin(const struct route *route,
                                               struct grid_position position, int index)
{
    position.row ^= index % 2 == 1 ? route->extent >> (index + 1) / 2 : 0;
    return get_position(route, position, index / 2 * 2);
}

static struct route make_route(const struct plan *plan)
{
    const int extent = problem_get_grid(&plan->problem)->size[ROWS];
    const int hop_count = 2 * floor_log2(extent);
    return (struct route){extent, hop_count, get_position, hop_count + 1, get_transit_origin};
}

static struct unsupported_reason check_supported(const struct problem *problem)
{
    const struct grid *grid = problem_get_grid(problem);
    const int extent = 1 << floor_log2(torus_get_size(&grid->torus)) / 2;
    if (grid->size[ROWS] != extent || grid->size[COLUMNS] != extent) {
        return (struct unsupported_reason){"needs a square grid whose extent is a power of two",
                                           {2, {extent, extent}}};
    }
    return store_and_forward_check_supported(problem);
}

const struct method method_hypercube = {"hypercube", OPERAND_C, store_and_forward_bound_slot,
                                        emit_store_and_forward, check_supported,
                                        /* On a q x q grid, a route has at most 2 log2(q) hops. */
                                        .only_for_networks = true, .make_route = make_route};
