/* Operations on the run lists of a step. A list is an interval of the step's runs. */
#ifndef ALGOS_SCHEDULE_RUNS_H
#define ALGOS_SCHEDULE_RUNS_H

#include "algos/schedule/step.h"

/* The iteration count of a loop, and what each iteration adds to `from` and `to`. */
struct loop {
    int64_t iteration_count;
    int64_t from_stride, to_stride;
};

/* Sorts the step's runs from `first` on by peer and then by `to`, and merges adjacent ones. */
struct interval runs_sort(struct step *step, int64_t first);

/* Swaps source and target. */
void runs_reverse(struct step *step, struct interval runs);

/* Adds `offset` to each run's `to`. */
void runs_shift_targets(struct step *step, struct interval runs, int64_t offset);

/* Returns the longest prefix of `runs` that has one peer. */
struct interval runs_with_first_peer(const struct step *step, struct interval runs);

/* Makes `runs`, which have one peer and are in no loop, the first iteration of `loop`. */
void runs_make_loop(struct step *step, struct interval runs, struct loop loop);

/* Returns the loop that starts at run `first`, or that run alone if it is in no loop. */
struct interval runs_get_loop(const struct step *step, int64_t first);

/* Returns the number of runs in a traversal, which counts every iteration of a loop. */
int64_t runs_count_traversed(const struct step *step, struct interval runs);

/* Returns an equivalent list without loops, appended to the step's runs if `runs` has any. */
struct interval runs_unroll(struct step *step, struct interval runs);

#endif
