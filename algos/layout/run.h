/* The unit in which copies are described, by schedules and kernels alike. */
#ifndef ALGOS_LAYOUT_RUN_H
#define ALGOS_LAYOUT_RUN_H

#include <stdint.h>

/* Along one dimension, `length` indices at `from` in the source map to `to` in the target.
 *
 * Consecutive runs of a list can form a loop, so that a periodic list is as short as its period.
 * The loop is traversed 1 + `repeats` times, and each iteration adds the strides to `from` and
 * `to`. All runs of a loop have the same `peer`, `repeats` and strides. Loops do not nest. */
struct run {
    int64_t from, to, length;
    int peer;        /* the grid coordinate at the other end */
    int loop_length; /* the loop's run count on its last run; zero on all other runs */
    int64_t repeats; /* zero outside a loop */
    int64_t from_stride, to_stride;
};

/* Returns the successor of `run` in traversal order. `*iteration` starts at zero. */
static inline const struct run *run_get_next(const struct run *run, int64_t *iteration)
{
    if (run->loop_length > 0) {
        if (*iteration < run->repeats) {
            ++*iteration;
            return run + 1 - run->loop_length;
        }
        *iteration = 0;
    }
    return run + 1;
}

/* Returns one iteration of `run` as a run outside any loop. */
static inline struct run run_get_iteration(const struct run *run, int64_t iteration)
{
    const int64_t from = run->from + iteration * run->from_stride;
    return (struct run){from, run->to + iteration * run->to_stride, run->length, .peer = run->peer};
}

#endif
