/* This rank's subset of the host's cores. */
#ifndef RUNTIME_PLATFORM_AFFINITY_H
#define RUNTIME_PLATFORM_AFFINITY_H

#include <hwloc.h>

#include "runtime/base/status.h"

struct affinity {
    hwloc_topology_t topology;
    hwloc_cpuset_t cpuset;
    int cores;
    bool exclusive; /* no other rank may run on the cpuset */
    int host_ranks, host_rank;
    int64_t host_memory; /* bytes */
};

/* Collective over `host`, the ranks on this host. Call affinity_free even after a failure. */
toroid_status affinity_init(MPI_Comm host, struct affinity *affinity);
void affinity_free(struct affinity *affinity);

/* Binds the calling thread to one core of the cpuset. */
void affinity_bind_worker(const struct affinity *affinity, int worker);

void affinity_describe(const struct affinity *affinity, toroid_machine *machine);

#endif
