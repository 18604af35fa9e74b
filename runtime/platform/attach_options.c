/* Checks that Toroid can run on the program's StarPU. */
#include "runtime/platform/attach_options.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/tags.h"
#include "runtime/platform/workers.h"

static toroid_status check_fields(const toroid_grant *grant)
{
    if (grant->tag_count < MIN_TAG_COUNT) {
        return fail_argument("grant->tag_count is %" PRId64 "; grant %d or more tags",
                             grant->tag_count, MIN_TAG_COUNT);
    }
    if (grant->first_tag < 0 || grant->first_tag > INT64_MAX - grant->tag_count) {
        return fail_argument("grant->first_tag is %" PRId64 "; with tag_count %" PRId64
                             " it must be from 0 to %" PRId64,
                             grant->first_tag, grant->tag_count, INT64_MAX - grant->tag_count);
    }
    const unsigned id = grant->scheduling_context;
    if (id >= STARPU_NMAX_SCHED_CTXS) {
        return check_range("grant->scheduling_context", id, 0, STARPU_NMAX_SCHED_CTXS - 1);
    }
    return workers_count_cpus(id) > 0
               ? TOROID_SUCCESS
               : fail_argument("grant->scheduling_context is %u, which has no CPU worker", id);
}

toroid_status check_attach_options(const toroid_grant *grant, int thread_level)
{
    if (grant == nullptr) {
        return fail_argument("grant is NULL");
    }
    if (thread_level < MPI_THREAD_MULTIPLE) {
        return fail_state("attaching needs MPI_THREAD_MULTIPLE; call MPI_Init_thread "
                          "with it, and tell StarPU-MPI not to start MPI");
    }
    if (!starpu_is_initialized()) {
        return fail_state("StarPU is not running; start it and StarPU-MPI, or call toroid_init");
    }
    if (getenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS") != nullptr &&
        getenv("STARPU_LIMIT_MIN_SUBMITTED_TASKS") != nullptr) {
        return fail_state("STARPU_LIMIT_MAX_SUBMITTED_TASKS could block the thread that completes "
                          "transfers, from which Toroid submits tasks; unset it");
    }
    if (starpu_memory_nodes_get_numa_count() > 1) {
        return fail_state(
            "StarPU has %u NUMA nodes, between which it would move tiles; unset STARPU_USE_NUMA",
            starpu_memory_nodes_get_numa_count());
    }
    return check_fields(grant);
}
