/* Maps one coordinate's local indices on an axis to their owners and local indices on another. */
#ifndef ALGOS_SCHEDULE_INDEX_MAP_H
#define ALGOS_SCHEDULE_INDEX_MAP_H

#include "algos/schedule/runs.h"

constexpr int ALL_PEERS = -1;

struct index_map {
    const struct axis *source, *target;
    int coordinate; /* on the source; -1 owns nothing */
    int peer;       /* the only target coordinate to list, or ALL_PEERS */
};

/* Appends the runs for a range of the source's local indices, for runs_sort to order. Periodic
 * parts become loops, so the cost depends on the period and not on the length of `local`. */
void index_map_add_runs(struct step *step, const struct index_map *map, struct interval local);

/* The same for the local indices that the coordinate has in a range of the window's indices. */
void index_map_add_range(struct step *step, const struct index_map *map, struct interval range);

#endif
