/* What a schedule costs one rank, added up from its steps. */
#ifndef ALGOS_MODEL_RESOURCE_USAGE_H
#define ALGOS_MODEL_RESOURCE_USAGE_H

#include "algos/schedule/plan.h"

/* Zero-initialize it. */
struct resource_usage {
    int64_t sent_elements;
    /* Maxima over steps; a peer counts once for each direction. */
    int64_t slot_elements, operations, segments, peers, list_bytes;
    int64_t messages; /* the maximum to or from one peer in a step */
};

void usage_add_step(struct resource_usage *usage, const struct step *step);

/* A call's peak memory: the slots' data, and the descriptors of the executor and StarPU. */
double usage_get_workspace_bytes(const struct resource_usage *usage, const struct plan *plan,
                                 int slot_count);

#endif
