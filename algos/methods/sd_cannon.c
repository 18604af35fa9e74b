/* Bidirectional split-dimensional Cannon, on a torus of h pairs of equal rings.
 *
 * Each block of k is cut into 2h streams. Stream (g, direction) traverses all blocks by h nested
 * loops, the innermost over pair g, so that together the streams use every link at every shift. */
#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "algos/patterns/circular_shift.h"

/* The rings longer than one, on each dim of the grid, least significant first. */
struct ring_pairs {
    int count[2];
    int dimension[2][TORUS_MAX_DIMENSIONS], length[2][TORUS_MAX_DIMENSIONS];
};

static struct ring_pairs find_pairs(const struct grid *grid)
{
    struct ring_pairs pairs = {};
    for (int d = 0; d < grid->torus.dimensions; d++) {
        const int dim = grid_get_dim(grid, d);
        if (grid->torus.length[d] > 1) {
            pairs.dimension[dim][pairs.count[dim]] = d;
            pairs.length[dim][pairs.count[dim]++] = grid->torus.length[d];
        }
    }
    return pairs;
}

static int count_streams(const struct ring_pairs *pairs)
{
    return pairs->count[ROWS] > 0 ? 2 * pairs->count[ROWS] : 1;
}

static int get_direction(int stream)
{
    return stream % 2 == 0 ? 1 : -1;
}

/* The number of the stream's first `shift` shifts that are along pair `a`. */
static int count_moves(const struct ring_pairs *pairs, const struct shift_state *state, int a)
{
    int shift = state->shift;
    for (int inner = state->stream / 2; inner != a; inner = (inner + 1) % pairs->count[ROWS]) {
        shift /= pairs->length[ROWS][inner];
    }
    return shift - shift / pairs->length[ROWS][a];
}

/* After the skew a rank holds the block with digits i_a + j_a. Each move decrements one digit. */
static int get_chunk(const struct shift_state *state)
{
    const struct ring_pairs pairs = find_pairs(state->grid);
    int digits[TORUS_MAX_DIMENSIONS];
    torus_get_coordinates(&state->grid->torus, state->rank, digits);
    int block = 0;
    for (int a = pairs.count[ROWS] - 1; a >= 0; a--) {
        const int moved = get_direction(state->stream) * count_moves(&pairs, state, a);
        const int sum = digits[pairs.dimension[ROWS][a]] + digits[pairs.dimension[COLUMNS][a]];
        block = block * pairs.length[ROWS][a] + floor_mod(sum - moved, pairs.length[ROWS][a]);
    }
    return block * count_streams(&pairs) + state->stream;
}

/* Digit by digit: unlike Cannon's skew, this has no carries. */
static int get_skew_root(const struct grid *grid, int dim, int chunk, int ring)
{
    const struct ring_pairs pairs = find_pairs(grid);
    const int block = chunk / count_streams(&pairs);
    int coordinate = 0;
    for (int a = 0, weight = 1; a < pairs.count[dim]; weight *= pairs.length[dim][a++]) {
        coordinate += weight * floor_mod(block / weight - ring / weight, pairs.length[dim][a]);
    }
    return coordinate;
}

static int get_neighbour(const struct shift_state *state, int dim, int direction)
{
    const struct ring_pairs pairs = find_pairs(state->grid);
    int shift = state->shift + (direction > 0);
    if (shift == 0 || shift == state->grid->size[dim]) {
        return -1;
    }
    int a = state->stream / 2;
    for (; shift % pairs.length[dim][a] == 0; a = (a + 1) % pairs.count[dim]) {
        shift /= pairs.length[dim][a];
    }
    return torus_shift(&state->grid->torus, state->rank, pairs.dimension[dim][a],
                       direction * get_direction(state->stream));
}

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t step_index,
                      struct step *out)
{
    const struct grid *grid = problem_get_grid(&plan->problem);
    const struct ring_pairs pairs = find_pairs(grid);
    const struct shift_pattern pattern = {grid->size[ROWS], count_streams(&pairs), get_chunk,
                                          get_skew_root, get_neighbour};
    emit_circular_shifts(plan, &pattern, partition, step_index, out);
}

/* The nearest torus gives each pair the longest equal rings that need no additional ranks. */
static struct unsupported_reason check_supported(const struct problem *problem)
{
    if (problem_get_grid(problem)->rank_map != nullptr) {
        return (struct unsupported_reason){.reason = SHIFTS_NEED_ALL_RANKS};
    }
    const struct ring_pairs pairs = find_pairs(problem_get_grid(problem));
    struct unsupported_reason result = {};
    for (int a = 0; a < max64(pairs.count[ROWS], pairs.count[COLUMNS]); a++) {
        const int64_t ranks = max64(1, pairs.length[ROWS][a]) * max64(1, pairs.length[COLUMNS][a]);
        int length = 1;
        while (length + 1 <= ranks / (length + 1)) {
            length++;
        }
        for (int i = 0; i < 2 && (length > 1 || a == 0) && 2 * a < TORUS_MAX_DIMENSIONS; i++) {
            result.nearest.length[result.nearest.dimensions++] = length;
        }
        if (pairs.length[ROWS][a] != pairs.length[COLUMNS][a]) {
            result.reason = "needs a torus whose rings come in pairs of equal length";
        }
    }
    return result;
}

static int count_shifts(const struct problem *problem)
{
    return problem_get_grid(problem)->size[ROWS];
}

const struct method method_sd_cannon = {"sd-cannon", OPERAND_C, circular_shift_bound_slot,
                                        emit_step, check_supported,
                                        /* One shift for each block of k. */
                                        .count_shifts = count_shifts, .only_for_networks = true};
