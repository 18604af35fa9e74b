/* Checks the runtime's state, and submits tasks to it. */
#include "runtime/platform/runtime_state.h"

struct runtime_state runtime;

bool is_mpi_finalized(void)
{
    int finalized = 0;
    MPI_Finalized(&finalized);
    return finalized;
}

bool runtime_is_running(void)
{
    return !is_mpi_finalized() && (!runtime.attached || starpu_is_initialized());
}

toroid_status runtime_check_started(void)
{
    if (runtime.init_count == 0) {
        return fail_state("call toroid_init before using Toroid");
    }
    return runtime_is_running() ? TOROID_SUCCESS
                                : fail_state("%s was shut down before toroid_finalize",
                                             is_mpi_finalized() ? "MPI" : "StarPU");
}

void runtime_submit_task(struct starpu_task *task)
{
    task->priority = runtime.attached ? runtime.priority : task->priority;
    task->sched_ctx = runtime.scheduling_context;
    const int error = starpu_task_submit(task);
    STARPU_CHECK_RETURN_VALUE(error, "starpu_task_submit");
}
