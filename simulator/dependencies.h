/* Derives one rank's dependency edges from list_accesses, as StarPU does for the executor. The
 * simulator and the tests' checker share it. */
#ifndef SIMULATOR_DEPENDENCIES_H
#define SIMULATOR_DEPENDENCIES_H

#include "algos/schedule/accesses.h"

/* An operation, by its step's position among those added and its index in that step. */
struct operation_id {
    int64_t step;
    int index;
};

struct unit_table {
    struct unit_state *units;
    struct accessor *accessors;
    int64_t accessor_count, accessor_capacity;
};

/* Start from zeroes. */
struct dependency_tracker {
    struct unit_table tiles; /* of C, which alone is written, and then their lookahead units */
    int64_t step_count;
};

/* Can be called several times for one pair. `successor` is an index in the step being added. */
typedef void edge_callback(void *user_data, struct operation_id predecessor, int successor);

/* Reports the edges into the rank's next step. */
void dependencies_add_step(struct dependency_tracker *tracker, const struct problem *problem,
                           const struct step *step, edge_callback *add_edge, void *user_data);
void dependencies_free(struct dependency_tracker *tracker);

#endif
