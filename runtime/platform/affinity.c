/* Divides a host's cores among its ranks, so that no two workers share one. */
#include "runtime/platform/affinity.h"

#include <hwloc/glibc-sched.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "algos/layout/integers.h"
#include "algos/layout/saturating.h"
#include "runtime/base/agreement.h"
#include "runtime/base/cgroup.h"
#include "runtime/base/communicator.h"
#include "runtime/platform/default_binding.h"

static hwloc_obj_t get_core(hwloc_topology_t topology, hwloc_const_cpuset_t set, int index)
{
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    hwloc_obj_t core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, set, depth, nullptr);
    for (; core != nullptr && index > 0; index--) {
        core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, set, depth, core);
    }
    return core;
}

static int count_cores(hwloc_topology_t topology, hwloc_const_cpuset_t set)
{
    int count = 0;
    while (get_core(topology, set, count) != nullptr) {
        count++;
    }
    return count;
}

/* Ranks with equal masks partition the cores; ranks whose masks only overlap stay unbound. */
static void partition_cores(struct affinity *affinity, const cpu_set_t *masks)
{
    const int self = affinity->host_rank;
    int overlap_count = 0;
    int equal_count = 0;
    int position = 0;
    for (int rank = 0; rank < affinity->host_ranks; rank++) {
        cpu_set_t common;
        CPU_AND(&common, &masks[rank], &masks[self]);
        overlap_count += rank == self || CPU_COUNT(&common) > 0;
        equal_count += CPU_EQUAL(&masks[rank], &masks[self]);
        position += rank < self && CPU_EQUAL(&masks[rank], &masks[self]);
    }
    hwloc_cpuset_t cpuset = affinity->cpuset;
    const int cores = count_cores(affinity->topology, cpuset);
    affinity->exclusive = overlap_count == equal_count && cores >= overlap_count;
    affinity->cores = cores >= overlap_count ? cores / overlap_count : 1;
    for (int core = cores - 1; core >= 0 && affinity->exclusive; core--) {
        if (core / affinity->cores != position) {
            hwloc_bitmap_andnot(cpuset, cpuset, get_core(affinity->topology, cpuset, core)->cpuset);
        }
    }
}

/* By default mpirun binds each of one or two ranks to one core, which leaves the others idle. Such
 * a rank gets the mask of mpirun, its parent. The slow test for that default comes last. */
static void undo_default_binding(struct affinity *affinity)
{
    hwloc_topology_t topology = affinity->topology;
    const struct hwloc_obj *default_core =
        get_core(topology, hwloc_topology_get_allowed_cpuset(topology), affinity->host_rank);
    hwloc_cpuset_t parent_mask = hwloc_bitmap_alloc();
    if (parent_mask != nullptr && default_core != nullptr &&
        hwloc_bitmap_isequal(default_core->cpuset, affinity->cpuset) &&
        hwloc_get_proc_cpubind(topology, getppid(), parent_mask, HWLOC_CPUBIND_PROCESS) == 0 &&
        hwloc_bitmap_isincluded(affinity->cpuset, parent_mask) &&
        count_cores(topology, parent_mask) >= 2 * affinity->host_ranks &&
        has_default_binding(affinity->host_ranks)) {
        hwloc_bitmap_copy(affinity->cpuset, parent_mask);
    }
    hwloc_bitmap_free(parent_mask);
}

static toroid_status read_mask(struct affinity *affinity, cpu_set_t *mask)
{
    affinity->cpuset = hwloc_bitmap_alloc();
    if (affinity->cpuset == nullptr || hwloc_topology_init(&affinity->topology) != 0 ||
        hwloc_topology_load(affinity->topology) != 0 ||
        hwloc_get_cpubind(affinity->topology, affinity->cpuset, HWLOC_CPUBIND_THREAD) != 0) {
        return fail_state("hwloc cannot read this host's topology");
    }
    undo_default_binding(affinity);
    hwloc_cpuset_to_glibc_sched_affinity(affinity->topology, affinity->cpuset, mask, sizeof *mask);
    return TOROID_SUCCESS;
}

/* Collective. If ranks have separate cgroups, each limit covers only a part of the host. */
static int64_t find_host_memory(MPI_Comm host, const struct affinity *affinity)
{
    const struct memory_limit limit = cgroup_get_memory_limit("");
    const int sharer_count = communicator_count_equal(host, limit.cgroup_id);
    return min64((int64_t)hwloc_get_root_obj(affinity->topology)->total_memory,
                 multiply_saturating(limit.bytes / sharer_count, affinity->host_ranks));
}

toroid_status affinity_init(MPI_Comm host, struct affinity *affinity)
{
    *affinity = (struct affinity){};
    MPI_Comm_rank(host, &affinity->host_rank);
    MPI_Comm_size(host, &affinity->host_ranks);
    cpu_set_t *masks = calloc((size_t)affinity->host_ranks, sizeof *masks);
    toroid_status status = masks != nullptr ? read_mask(affinity, &masks[affinity->host_rank])
                                            : fail_memory("out of memory");
    status = agree(host, status, 0);
    if (status == TOROID_SUCCESS) {
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, masks, sizeof *masks, MPI_BYTE, host);
        partition_cores(affinity, masks);
        affinity->host_memory = find_host_memory(host, affinity);
    }
    free(masks);
    return status;
}

void affinity_free(struct affinity *affinity)
{
    hwloc_bitmap_free(affinity->cpuset);
    if (affinity->topology != nullptr) {
        hwloc_topology_destroy(affinity->topology);
    }
    *affinity = (struct affinity){};
}

void affinity_bind_worker(const struct affinity *affinity, int worker)
{
    if (affinity->exclusive) {
        const struct hwloc_obj *core =
            get_core(affinity->topology, affinity->cpuset, worker % affinity->cores);
        if (hwloc_bitmap_isincluded(core->cpuset, affinity->cpuset)) {
            hwloc_set_cpubind(affinity->topology, core->cpuset, HWLOC_CPUBIND_THREAD);
        }
    }
}

void affinity_describe(const struct affinity *affinity, toroid_machine *machine)
{
    hwloc_topology_t topology = affinity->topology;
    hwloc_obj_t cpu = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *name = cpu != nullptr ? hwloc_obj_get_info_by_name(cpu, "CPUModel") : nullptr;
    machine->processor = name != nullptr ? name : "unknown processor";
    machine->cores = affinity->cores;
    machine->host_ranks = affinity->host_ranks;
    machine->host_cores = count_cores(topology, hwloc_topology_get_allowed_cpuset(topology));
    machine->host_memory = affinity->host_memory;
}
