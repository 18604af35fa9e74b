/* Starts and stops the library. */
#include <cblas.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <toroid/starpu.h>

#include "codelets/cpu/blas.h"
#include "codelets/cpu/isa.h"
#include "codelets/starpu/codelets.h"
#include "runtime/api/context_lifecycle.h"
#include "runtime/api/trace.h"
#include "runtime/base/agreement.h"
#include "runtime/base/communicator.h"
#include "runtime/base/compat.h"
#include "runtime/base/memory.h"
#include "runtime/platform/attach_options.h"
#include "runtime/platform/progress.h"
#include "runtime/platform/runtime_state.h"
#include "runtime/platform/shared_segment.h"
#include "runtime/platform/staging.h"
#include "runtime/platform/starpu_init.h"
#include "runtime/platform/workers.h"

const char *toroid_version(void)
{
    return PACKAGE_VERSION;
}

static toroid_status check_mpi(MPI_Comm parent, int *thread_level)
{
    int initialized = 0;
    MPI_Initialized(&initialized);
    if (!initialized || is_mpi_finalized()) {
        return fail_state("call toroid_init between MPI_Init_thread and MPI_Finalize");
    }
    /* A nested toroid_init does not reach communicator_duplicate, which checks this too. */
    return parent == MPI_COMM_NULL
               ? fail_argument("parent is MPI_COMM_NULL")
               : check_mpi_error(MPI_Query_thread(thread_level), "MPI_Query_thread");
}

static toroid_status attach_starpu(MPI_Comm parent, const toroid_grant *grant, const char *devices,
                                   toroid_status status)
{
    if (status == TOROID_SUCCESS && !blas_is_thread_safe()) {
        status =
            fail_state("OpenBLAS is '%s', which the program's workers cannot share; use a threaded "
                       "build, such as libopenblas0-pthread",
                       openblas_get_config());
    }
    status = status != TOROID_SUCCESS ? status : parse_device_option(devices, &runtime.devices);
    status = status != TOROID_SUCCESS || grant == nullptr
                 ? status
                 : find_device_workers(&runtime.devices, grant->scheduling_context);
    const int64_t range[2] = {grant != nullptr ? grant->first_tag : 0,
                              grant != nullptr ? grant->tag_count : 0};
    status = agree_on(runtime.parent, (struct vote){"toroid_attach", status,
                                                    .digest = digest_add(0, range, sizeof range)});
    if (status == TOROID_SUCCESS && grant != nullptr) {
        /* StarPU-MPI never unregisters a communicator, and may not poll a second one. */
        runtime.transport = parent;
        runtime.tags = tags_partition(range[0], range[1]);
        /* At zero, StarPU 1.3 leaks if a task waits for a handle. */
        runtime.priority = grant->priority != 0 ? grant->priority : 1;
        runtime.scheduling_context = grant->scheduling_context;
        codelets_prepare();
    }
    return status;
}

static toroid_status launch_starpu(MPI_Comm host, const char *devices, toroid_status status)
{
    if (status == TOROID_SUCCESS) {
        status = devices_choose(devices, &runtime.affinity, &runtime.devices);
    }
    status = agree_on(runtime.parent, (struct vote){"toroid_init", .status = status});
    if (status != TOROID_SUCCESS) {
        return status;
    }
    runtime.transport = runtime.parent;
    runtime.tags = tags_partition(DEFAULT_FIRST_TAG, DEFAULT_FIRST_TAG - 1);
    devices_divide_memory(host, &runtime.devices);
    status = start_starpu(&runtime.parent, host, &runtime.affinity, &runtime.devices);
    if (status == TOROID_SUCCESS) {
        status = agree(runtime.parent, find_device_workers(&runtime.devices, 0), 0);
        if (status != TOROID_SUCCESS) {
            stop_starpu(&runtime.parent);
        }
    }
    return status;
}

static void describe_machine(toroid_machine *machine)
{
    affinity_describe(&runtime.affinity, machine);
    machine->workers = workers_count_cpus(runtime.scheduling_context);
    machine->worker_limit = workers_get_limit();
    int *version = machine->starpu_version;
    starpu_get_version(&version[0], &version[1], &version[2]);
    machine->scheduler = starpu_sched_ctx_get_sched_policy(runtime.scheduling_context)->policy_name;
    machine->blas_threads = openblas_get_num_threads();
    machine->kernels = isa_get_name(isa_detect());
    machine->blas = openblas_get_config();
    machine->blas_kernel = openblas_get_corename();
}

/* mpirun does not pass every variable to every host, so the first rank's value is the default. */
static toroid_status start_runtime(MPI_Comm parent, int thread_level, const toroid_grant *grant,
                                   const char *devices)
{
    const char *variable = getenv("TOROID_DEVICES");
    variable = variable != nullptr && variable[0] != '\0' ? variable : nullptr;
    char root_value[48];
    snprintf(root_value, sizeof root_value, "%s", variable != nullptr ? variable : "auto");
    MPI_Bcast(root_value, sizeof root_value, MPI_CHAR, 0, runtime.parent);
    if (devices == nullptr) {
        devices = variable != nullptr ? variable : root_value;
    }
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(runtime.parent, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(runtime.parent, &runtime.host);
    MPI_Bcast(&runtime.host, 1, MPI_INT, 0, host);
    toroid_status status = affinity_init(host, &runtime.affinity);
    if (runtime.attached) {
        status = status != TOROID_SUCCESS ? status : check_attach_options(grant, thread_level);
    } else if (thread_level < MPI_THREAD_SERIALIZED) {
        status = fail_state("MPI was started without thread support; call "
                            "MPI_Init_thread with MPI_THREAD_MULTIPLE");
    }
    status = runtime.attached ? attach_starpu(parent, grant, devices, status)
                              : launch_starpu(host, devices, status);
    if (status == TOROID_SUCCESS) {
        shared_segment_open(host);
    }
    MPI_Comm_free(&host);
    return status;
}

/* OpenCL's drivers are loaded, used or not, and PoCL's compiler then installs signal handlers. */
static toroid_status start_keeping_signal_handlers(MPI_Comm parent, int thread_level,
                                                   const toroid_grant *grant, const char *devices)
{
    struct sigaction actions[SIGSYS + 1];
    for (int i = 1; i <= SIGSYS; i++) {
        sigaction(i, nullptr, &actions[i]);
    }
    const toroid_status status = start_runtime(parent, thread_level, grant, devices);
    for (int i = 1; i <= SIGSYS; i++) {
        sigaction(i, &actions[i], nullptr);
    }
    return status;
}

static void free_runtime(void)
{
    if (runtime.parent != MPI_COMM_NULL) {
        MPI_Comm_free(&runtime.parent);
    }
    shared_segment_close();
    staging_close();
    host_buffer_set_pinning(false);
    affinity_free(&runtime.affinity);
    agreement_stop();
    runtime = (struct runtime_state){};
}

static void stop_runtime(void)
{
    progress_stop();
    devices_close(&runtime.devices);
    if (!runtime.attached) {
        stop_starpu(&runtime.parent);
    }
    free_runtime();
}

static toroid_status init_runtime(MPI_Comm parent, bool attached, const toroid_grant *grant,
                                  const char *devices)
{
    int thread_level = MPI_THREAD_SINGLE;
    toroid_status status = check_mpi(parent, &thread_level);
    if (status != TOROID_SUCCESS || runtime.init_count > 0) {
        runtime.init_count += status == TOROID_SUCCESS;
        return status;
    }
    status = agreement_start();
    if (status != TOROID_SUCCESS) {
        return status;
    }
    status = communicator_duplicate(parent, "parent", &runtime.parent);
    if (status != TOROID_SUCCESS) {
        agreement_stop();
        return status;
    }
    runtime.attached = attached;
    status = start_keeping_signal_handlers(parent, thread_level, grant, devices);
    if (status != TOROID_SUCCESS) {
        free_runtime();
        return status;
    }
    int ranks = 0;
    MPI_Comm_size(runtime.parent, &ranks);
    progress_start(runtime.transport, runtime.tags.first, ranks == runtime.affinity.host_ranks);
    if (attached) {
        progress_share_thread();
    }
    describe_machine(&runtime.machine);
    runtime.processor = detect_processor(runtime.affinity.topology);
    runtime.may_overlap = thread_level == MPI_THREAD_MULTIPLE && blas_is_thread_safe();
    host_buffer_set_pinning(runtime.devices.backend == &backend_cuda);
    runtime.fxt_enabled = compat_is_fxt_enabled();
    runtime.init_count = 1;
    status = trace_start_from_environment();
    if (status != TOROID_SUCCESS) {
        stop_runtime();
    }
    return status;
}

toroid_status toroid_init(MPI_Comm parent)
{
    return toroid_init_devices(parent, nullptr);
}

toroid_status toroid_init_devices(MPI_Comm parent, const char *devices)
{
    return init_runtime(parent, false, nullptr, devices);
}

toroid_status toroid_attach(MPI_Comm parent, const toroid_grant *grant)
{
    return runtime.init_count > 0 ? fail_state("Toroid is running already")
                                  : init_runtime(parent, true, grant, nullptr);
}

toroid_status toroid_finalize(void)
{
    const bool has_objects = runtime.contexts > 0 || runtime.matrices > 0;
    toroid_status status = runtime_check_started();
    if (status != TOROID_SUCCESS) {
        if (runtime.init_count > 0 && !is_mpi_finalized() && !has_objects) {
            /* StarPU has stopped, with the heartbeat's handles. The program may attach again. */
            trace_discard();
            free_runtime();
        }
        return status;
    }
    if (runtime.init_count > 1) {
        runtime.init_count--;
        return TOROID_SUCCESS;
    }
    progress_drain(nullptr, 0);
    if (has_objects) {
        status = fail_state(
            "destroy everything before toroid_finalize (contexts left: %d, matrices: %d)",
            runtime.contexts, runtime.matrices);
    }
    struct agreement agreement;
    agreement_begin(&agreement, runtime.parent, (struct vote){__func__, .status = status});
    /* Other ranks may still be in a call on a context that this one has destroyed. */
    agreement_wait(&agreement, contexts_advance_closing);
    status = agreement_get_status(&agreement);
    if (status == TOROID_SUCCESS) {
        while (!contexts_advance_closing()) {
            sched_yield();
        }
        status = trace_finish();
        stop_runtime();
    }
    return status;
}

toroid_status toroid_describe_machine(toroid_machine *machine)
{
    if (machine == nullptr) {
        return fail_argument("machine is NULL");
    }
    *machine = runtime.machine;
    return runtime_check_started();
}

const char *toroid_describe_devices(void)
{
    return runtime.init_count > 0 ? runtime.devices.description : nullptr;
}
