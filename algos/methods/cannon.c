/* Cannon on a P x Q grid, with L = lcm(P, Q) chunks. At shift s rank (i, j) multiplies chunk
 * i L/P + j L/Q + s, then passes its A to the left and its B upwards. */
#include <math.h>

#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "algos/patterns/circular_shift.h"

enum { MAX_CHUNKS = 4096 };

static int count_chunks(const struct grid *grid)
{
    const int *size = grid->size;
    return size[ROWS] / (int)gcd64(size[ROWS], size[COLUMNS]) * size[COLUMNS];
}

/* The number of chunks that a rank has queued along `dim`: L/P of B, or L/Q of A. */
static int get_queue_length(const struct grid *grid, int dim)
{
    return count_chunks(grid) / grid->size[dim];
}

static int get_chunk(const struct shift_state *state)
{
    const struct grid *grid = state->grid;
    int64_t sum = state->shift;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        sum += (int64_t)grid_get_coordinate(grid, state->rank, dim) * get_queue_length(grid, dim);
    }
    return floor_mod(sum, count_chunks(grid));
}

static int get_skew_root(const struct grid *grid, int dim, int chunk, int ring)
{
    return floor_mod(chunk - ring * get_queue_length(grid, !dim), count_chunks(grid)) /
           get_queue_length(grid, dim);
}

static int get_neighbour(const struct shift_state *state, int dim, int direction)
{
    const struct grid *grid = state->grid;
    const int peer_shift = state->shift + direction * get_queue_length(grid, dim);
    if (peer_shift < 0 || peer_shift >= count_chunks(grid)) {
        return -1;
    }
    const int peer = grid_get_coordinate(grid, state->rank, dim) - direction;
    const int ring = grid_get_coordinate(grid, state->rank, !dim);
    return grid_get_rank(grid, dim, floor_mod(peer, grid->size[dim]), ring);
}

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t step_index,
                      struct step *out)
{
    const int count = count_chunks(problem_get_grid(&plan->problem));
    const struct shift_pattern pattern = {count, 1, get_chunk, get_skew_root, get_neighbour};
    emit_circular_shifts(plan, &pattern, partition, step_index, out);
}

static struct unsupported_reason check_supported(const struct problem *problem)
{
    const struct grid *grid = problem_get_grid(problem);
    if (grid->rank_map != nullptr) {
        return (struct unsupported_reason){.reason = SHIFTS_NEED_ALL_RANKS};
    }
    const int extent = (int)sqrt(problem_count_ranks(problem));
    const char *reason = "needs a grid whose extents have a common multiple of at most 4096";
    const bool fits = count_chunks(grid) <= MAX_CHUNKS;
    return (struct unsupported_reason){fits ? nullptr : reason, {2, {extent, extent}}};
}

static int count_shifts(const struct problem *problem)
{
    return count_chunks(problem_get_grid(problem));
}

const struct method method_cannon = {"cannon", OPERAND_C, circular_shift_bound_slot, emit_step,
                                     check_supported,
                                     /* One shift for each chunk. */
                                     .count_shifts = count_shifts, .only_for_networks = true};
