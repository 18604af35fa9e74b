/* Starts StarPU so that it needs no settings, no home directory and no cores but this rank's. */
#include "runtime/platform/starpu_init.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codelets/cpu/blas.h"
#include "codelets/starpu/codelets.h"
#include "runtime/base/agreement.h"
#include "runtime/base/compat.h"
#include "runtime/base/scratch.h"
#include "runtime/platform/progress.h"
#include "runtime/platform/workers.h"

/* Stays true after stop_starpu where this StarPU cannot be shut down. */
static bool running;
static bool needs_scratch_to_stop;

/* StarPU reads these only from the environment. They are overridden only while it starts. */
struct variable {
    const char *name, *value; /* a NULL value unsets the variable; any other is only a default */
    char *entry;              /* the user's original environment entry */
};

static void override_environment(struct variable *variables)
{
    for (; variables->name != nullptr; variables++) {
        char *value = getenv(variables->name);
        variables->entry = value != nullptr ? value - strlen(variables->name) - 1 : nullptr;
        if (variables->value != nullptr) {
            setenv(variables->name, variables->value, 0);
        } else {
            unsetenv(variables->name);
        }
    }
}

static void restore_environment(const struct variable *variables)
{
    for (; variables->name != nullptr; variables++) {
        if (variables->entry != nullptr) {
            putenv(variables->entry);
        } else {
            unsetenv(variables->name);
        }
    }
}

/* The user's directory of performance models, or NULL. */
static const char *get_user_directory(void)
{
    return getenv("STARPU_PERF_MODEL_DIR");
}

/* StarPU resets every CUDA device, used or not, to calibrate the buses, which would free the
 * program's device memory. So a StarPU tool calibrates them first, in a child process. False if
 * that fails, as StarPU then would in this process. A missing tool is not a failure. */
static bool calibrate_buses_in_child(void)
{
    struct device_list all = {};
    if (backend_cuda.count != nullptr) {
        backend_cuda.count(&all);
    }
    char tool[] = STARPU_TOOLS "/starpu_machine_display";
    char *argv[] = {"env",  "STARPU_FXT_TRACE=0", "STARPU_NCUDA=0", "STARPU_NOPENCL=0", tool,
                    nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int exit_status = 0;
    if (all.count > 0 && access(tool, X_OK) == 0 &&
        posix_spawnp(&child, argv[0], &actions, nullptr, argv, environ) == 0) {
        TEMP_FAILURE_RETRY(waitpid(child, &exit_status, 0));
    }
    posix_spawn_file_actions_destroy(&actions);
    return exit_status == 0;
}

/* Messages need a CPU worker to pack them, and a sequential BLAS allows no second one. */
static const char *get_cpu_count_override(const char *name)
{
    const char *text = getenv(name);
    const bool is_positive = text != nullptr && strtol(text, nullptr, 10) > 0;
    return is_positive && blas_is_thread_safe() ? text : nullptr;
}

static toroid_status init_starpu(MPI_Comm parent, struct affinity *affinity,
                                 const struct devices *devices, const char *models)
{
    const struct backend *backend = devices->backend;
    char mebibytes[24];
    snprintf(mebibytes, sizeof mebibytes, "%lld", (long long)(devices->bytes >> 20));
    struct variable variables[] = {
        {"STARPU_SILENT", "1", nullptr},
        {"STARPU_WORKERS_NOBIND", "1", nullptr},
        {"STARPU_MPI_NOBIND", "1", nullptr},
        /* StarPU 1.4 would otherwise read the mask itself, and warn if it has gaps. */
        {"STARPU_WORKERS_GETBIND", "0", nullptr},
        /* The lookahead already bounds the sends in flight. */
        {"STARPU_MPI_NDETACHED_SEND", "1000000", nullptr},
        /* workers.c wraps the policy that this names, and StarPU would use the unwrapped one. */
        {"STARPU_SCHED", nullptr, nullptr},
        /* Steps are submitted from the thread that completes transfers, which must not block. */
        {"STARPU_LIMIT_MAX_SUBMITTED_TASKS", nullptr, nullptr},
        {"STARPU_LIMIT_MIN_SUBMITTED_TASKS", nullptr, nullptr},
        /* Kernels address a matrix's tiles as one array, which copies on other nodes are not. */
        {"STARPU_USE_NUMA", nullptr, nullptr},
        {"STARPU_PERF_MODEL_DIR", models != nullptr ? models : get_user_directory(), nullptr},
        /* StarPU 1.4 would otherwise overwrite the host's bus files in the home directory. */
        {"STARPU_HOSTNAME", models != nullptr ? "toroid" : getenv("STARPU_HOSTNAME"), nullptr},
        {"STARPU_NCPU", get_cpu_count_override("STARPU_NCPU"), nullptr},
        {"STARPU_NCPUS", get_cpu_count_override("STARPU_NCPUS"), nullptr},
        /* Messages are sent from main memory. */
        {"STARPU_MPI_GPUDIRECT", "0", nullptr},
        {"STARPU_OPENCL_ONLY_ON_CPUS", devices->chosen.on_cpus ? "1" : nullptr, nullptr},
        {"STARPU_OPENCL_ON_CPUS", nullptr, nullptr},
        {backend != nullptr ? backend->memory_variable : nullptr, mebibytes, nullptr},
        {nullptr, nullptr, nullptr},
    };
    struct starpu_conf configuration;
    workers_configure(&configuration, affinity, devices);
    override_environment(variables);
    if (!calibrate_buses_in_child()) {
        restore_environment(variables);
        return fail_state("starpu_machine_display cannot measure the CUDA devices; "
                          "one may be out of memory or in exclusive use");
    }
    const int error = starpu_init(&configuration);
    if (error == 0) {
        /* First, or spinning workers would delay the barrier by which FxT aligns the clocks. */
        workers_start(affinity, progress_notify);
        starpu_mpi_init_comm(nullptr, nullptr, 0, parent);
        codelets_prepare();
        running = true;
    }
    restore_environment(variables);
    return error == 0 ? TOROID_SUCCESS : fail_state("StarPU cannot start: %s", strerror(-error));
}

/* StarPU aborts on a value that is not a number, or is negative. */
static toroid_status check_numeric_variables(void)
{
    static const char *const names[] = {
        "STARPU_NCPU",      "STARPU_NCPUS",          "STARPU_NCUDA",
        "STARPU_NOPENCL",   "STARPU_CALIBRATE",      "STARPU_BUS_CALIBRATE",
        "STARPU_FXT_TRACE", "STARPU_LIMIT_CUDA_MEM", "STARPU_LIMIT_OPENCL_MEM"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        char *end = nullptr;
        const long number = value != nullptr ? strtol(value, &end, 10) : 0;
        if (value != nullptr && (*end != '\0' || number < 0 || number > INT_MAX)) {
            return fail_argument("%s is '%.40s'; it must be an integer from 0 to %d", names[i],
                                 value, INT_MAX);
        }
    }
    return TOROID_SUCCESS;
}

static toroid_status init_on_cpuset(MPI_Comm parent, struct affinity *affinity,
                                    const struct devices *devices)
{
    if (running) {
        compat_register_communicator(parent);
        return TOROID_SUCCESS;
    }
    if (starpu_is_initialized()) {
        return fail_state("StarPU is already running; join it with toroid_attach");
    }
    /* StarPU's threads inherit the mask of the thread that starts them. */
    cpu_set_t saved_mask;
    sched_getaffinity(0, sizeof saved_mask, &saved_mask);
    hwloc_set_cpubind(affinity->topology, affinity->cpuset, HWLOC_CPUBIND_THREAD);
    const bool uses_scratch = get_user_directory() == nullptr;
    needs_scratch_to_stop =
        uses_scratch && (devices->backend != nullptr || getenv("STARPU_SCHED") != nullptr ||
                         getenv("STARPU_CALIBRATE") != nullptr);
    /* StarPU aborts unless it can write its bus files, and ranks would race on shared ones. */
    const char *models = uses_scratch ? scratch_create() : nullptr;
    const toroid_status status = uses_scratch && models == nullptr
                                     ? TOROID_ERROR_FILE
                                     : init_starpu(parent, affinity, devices, models);
    scratch_remove();
    sched_setaffinity(0, sizeof saved_mask, &saved_mask);
    return status;
}

toroid_status start_starpu(MPI_Comm *parent, MPI_Comm host, struct affinity *affinity,
                           const struct devices *devices)
{
    toroid_status status = agree(*parent, check_numeric_variables(), 0);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    /* A host's first rank writes a shared directory of models before the others read it. */
    const bool is_deferred = affinity->host_rank > 0 && get_user_directory() != nullptr;
    status = is_deferred ? TOROID_SUCCESS : init_on_cpuset(*parent, affinity, devices);
    status = agree(host, status, 0);
    if (is_deferred && status == TOROID_SUCCESS) {
        status = init_on_cpuset(*parent, affinity, devices);
    }
    /* StarPU-MPI has set MPI_ERRORS_RETURN. */
    MPI_Comm_set_errhandler(*parent, MPI_ERRORS_ARE_FATAL);
    status = agree(*parent, status, 0);
    if (status != TOROID_SUCCESS && running) {
        *parent = MPI_COMM_NULL;
    }
    return status;
}

void stop_starpu(MPI_Comm *parent)
{
    starpu_task_wait_for_all();
    if (!compat_shut_down_mpi(*parent)) {
        *parent = MPI_COMM_NULL;
        return;
    }
    running = false;
    /* StarPU aborts if it cannot save its performance models. */
    if (!needs_scratch_to_stop || scratch_restore()) {
        workers_stop();
        starpu_shutdown();
    }
    scratch_remove();
}
