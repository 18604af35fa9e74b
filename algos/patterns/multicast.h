/* Pipelined multicast and reduction along a grid row or column, through torus neighbours only. */
#ifndef ALGOS_PATTERNS_MULTICAST_H
#define ALGOS_PATTERNS_MULTICAST_H

#include "algos/layout/grid.h"
#include "algos/schedule/step.h"

/* The ranks that differ from this one only in their coordinate on `dim`. */
struct multicast {
    const struct grid *grid;
    int dim;
    int root; /* a coordinate on `dim` */
};

/* The segment count for `size` elements: none exceeds `max_size`, and all trees are used. */
int64_t multicast_count_segments(const struct multicast *multicast, int64_t size, int64_t max_size);

void emit_multicast(struct step *step, const struct multicast *multicast, struct interval segments);

/* The reverse of a multicast: sums all ranks' segments onto the root, in a fixed order. */
void emit_reduction(struct step *step, const struct multicast *multicast, struct interval segments);

/* The maximum child count in a tree. A reduction allocates one further segment per child. */
int multicast_get_max_fanout(const struct multicast *multicast);

#endif
