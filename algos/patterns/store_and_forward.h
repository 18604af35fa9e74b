/* Transposition on a square grid, with each rank's block forwarded hop by hop along a route. */
#ifndef ALGOS_PATTERNS_STORE_AND_FORWARD_H
#define ALGOS_PATTERNS_STORE_AND_FORWARD_H

#include "algos/patterns/redistribution.h"

struct grid_position {
    int row, column;
};

/* All blocks move at once, by at most one link in each hop, and never return to a position. */
struct route {
    int extent; /* of the grid */
    int hop_count;
    /* Maps a block's origin to its position after `hop` hops. */
    struct grid_position (*get_position)(const struct route *, struct grid_position, int hop);
    /* Enumerates the origins of all blocks that may reach a position. Extra ones are harmless. */
    int transit_count;
    struct grid_position (*get_transit_origin)(const struct route *, struct grid_position, int i);
};

/* The step and the slot bound of every method that has a route. */
void emit_store_and_forward(const struct plan *plan, const int64_t *partition, int64_t step_index,
                            struct step *out);
double store_and_forward_bound_slot(const struct plan *plan);

/* Requires that the part of op(A) at grid position (i, j) is the whole part of C at (j, i). */
struct unsupported_reason store_and_forward_check_supported(const struct problem *problem);

#endif
