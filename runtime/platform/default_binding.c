/* Looks for a binding request in how Open MPI launched this process and in its MCA parameters. */
#include "runtime/platform/default_binding.h"

#include <errno.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* Open MPI reports 2048 bytes for every string parameter. */
union parameter_value {
    int number;
    char text[4096];
};

/* A wrapper such as taskset or numactl may have set the very mask that mpirun sets by default, and
 * nothing else records that. OMPI_COMMAND is the name of the executable that mpirun started. */
static bool is_launched_directly(void)
{
    const char *command = getenv("OMPI_COMMAND");
    const char *name = program_invocation_short_name;
    /* In a build tree, libtool's script NAME executes lt-NAME. */
    return command != nullptr && (strcmp(name, command) == 0 ||
                                  (strncmp(name, "lt-", 3) == 0 && strcmp(name + 3, command) == 0));
}

/* All zero if the parameter is unset or does not exist. */
static union parameter_value read_parameter(const char *name)
{
    union parameter_value value = {.text = ""};
    int index = 0;
    int count = 0;
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    if (MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
        MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
        if (count <= (int)sizeof value.text) {
            MPI_T_cvar_read(handle, &value);
        }
        MPI_T_cvar_handle_free(&handle);
    }
    return value;
}

/* MPI_T sees mpirun's options, the environment and mca-params.conf alike. */
static bool has_binding_parameter(void)
{
    static const char *const names[] = {"hwloc_base_binding_policy",
                                        "hwloc_base_bind_to_core",
                                        "hwloc_base_cpu_set",
                                        "hwloc_base_cpu_list",
                                        "rmaps_base_cpus_per_rank",
                                        "rmaps_rank_file_path",
                                        "orte_rankfile"};
    /* In Open MPI 4, MPI_T_init_thread also overwrites the thread level of MPI itself. */
    int thread_level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&thread_level);
    MPI_T_init_thread(thread_level, &thread_level);
    const union parameter_value mapping = read_parameter("rmaps_base_mapping_policy");
    bool found = strcasestr(mapping.text, "pe=") != nullptr;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        found = found || read_parameter(names[i]).number != 0;
    }
    MPI_T_finalize();
    return found;
}

bool has_default_binding(int host_rank_count)
{
    const char *local_size = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    return getenv("OMPI_MCA_orte_bound_at_launch") != nullptr && local_size != nullptr &&
           strtol(local_size, nullptr, 10) == host_rank_count && is_launched_directly() &&
           !has_binding_parameter();
}
