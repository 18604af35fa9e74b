/* The memory limit that Slurm, systemd or a container sets through cgroups. */
#ifndef RUNTIME_BASE_CGROUP_H
#define RUNTIME_BASE_CGROUP_H

#include <stdint.h>

struct memory_limit {
    int64_t bytes;      /* INT64_MAX if there is none */
    uint64_t cgroup_id; /* equal in processes that share the limit */
};

/* The minimum limit of this process's cgroup and its visible ancestors, in cgroup v2 and v1.
 * root_directory is prepended to every path: "" for this host. */
struct memory_limit cgroup_get_memory_limit(const char *root_directory);

#endif
