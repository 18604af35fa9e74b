/* Cannon's pattern on one panel: skew its chunks, then alternately shift and multiply them. */
#ifndef ALGOS_PATTERNS_CIRCULAR_SHIFT_H
#define ALGOS_PATTERNS_CIRCULAR_SHIFT_H

#include "algos/schedule/plan.h"

#define SHIFTS_NEED_ALL_RANKS "needs C on all ranks, in rank order"

/* One stream of one rank at one shift. Streams shift concurrently, and each holds one chunk. */
struct shift_state {
    const struct grid *grid;
    int rank, shift, stream;
};

/* The panel is cut into shift_count x stream_count chunks. Each rank multiplies each once. */
struct shift_pattern {
    int shift_count, stream_count;
    /* The same for A and B. */
    int (*get_chunk)(const struct shift_state *state);
    /* The coordinate on `dim` to which the skew moves `chunk`, in the given grid row or column. */
    int (*get_skew_root)(const struct grid *grid, int dim, int chunk, int ring);
    /* The rank along `dim` that receives the chunk (`direction` 1) or sent it (-1); -1 if none. */
    int (*get_neighbour)(const struct shift_state *state, int dim, int direction);
};

void emit_circular_shifts(const struct plan *plan, const struct shift_pattern *pattern,
                          const int64_t *partition, int64_t step_index, struct step *out);

double circular_shift_bound_slot(const struct plan *plan);

#endif
