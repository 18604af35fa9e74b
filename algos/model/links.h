/* The load on a torus's links, with messages routed as by torus_count_hops. */
#ifndef ALGOS_MODEL_LINKS_H
#define ALGOS_MODEL_LINKS_H

#include "algos/schedule/plan.h"

/* A rank's outgoing links along dimension d are 2 d (positive direction) and 2 d + 1. */
static inline int count_links_per_rank(const struct torus *torus)
{
    return 2 * torus->dimensions;
}

/* Adds `load` to each link of the route, in an array by rank and then link. With `by_rank` false
 * the array is by link alone, as if all ranks were one. */
void links_add_route(const struct torus *torus, int from, int to, double load, double *loads,
                     bool by_rank);

/* Reads the whole schedule of every rank. Negative if that takes too long or memory runs out. */
double links_get_max_bytes(const struct plan *plan);

#endif
