/* Which indices of a source axis go to which coordinate of a target axis. */
#ifndef ALGOS_PATTERNS_INDEX_LISTS_H
#define ALGOS_PATTERNS_INDEX_LISTS_H

#include "algos/schedule/runs.h"

/* Two of the step's run lists, sorted by peer. Sender and receiver list indices in one order. */
struct index_lists {
    struct interval outgoing, incoming;
};

/* The part of the target that a step fills: the same partition of each local range. */
struct axis_partition {
    const struct axis *axis;
    int64_t length, index;
    bool from_zero; /* count `to` from the start of the partition, not of the storage */
};

/* `owner` and `receiver` are this rank's coordinates on the source and on the target. */
struct index_lists build_index_lists(struct step *step, const struct axis *source, int owner,
                                     const struct axis_partition *partition, int receiver);

#endif
