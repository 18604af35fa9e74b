/* Keeps on the CPU memory-bound work on host data, and tasks that do not fit on a device. */
#include "runtime/executor/offload.h"

#include <limits.h>
#include <math.h>

#include "codelets/devices/launch.h"
#include "codelets/starpu/perfmodel.h"
#include "runtime/platform/runtime_state.h"
#include "runtime/platform/workers.h"

/* Below this single-core time, the transfers to a device and back cost more than it saves. */
static const double MIN_OFFLOAD_SECONDS = 1e-3;

bool should_offload(const struct call *call, const struct arguments *arguments)
{
    if (runtime.devices.backend == nullptr || runtime.devices.device_only) {
        return runtime.devices.device_only;
    }
    const struct problem *problem = &call->plan.problem;
    if (problem_reads_output(problem)) {
        /* Each panel of C is packed on the CPU, which would fetch its tiles back in every step. */
        return false;
    }
    if (problem_is_compute_bound(problem)) {
        return call->seconds * call->context->planner_options.machine.workers > MIN_OFFLOAD_SECONDS;
    }
    int largest = OPERAND_C;
    for (int operand = OPERAND_B; operand >= OPERAND_A; operand--) {
        if (problem_uses_operand(problem, operand) &&
            operand_count_elements(&problem->operand[operand]) >=
                operand_count_elements(&problem->operand[largest])) {
            largest = operand;
        }
    }
    return arguments->matrix[largest]->storage->may_be_on_device;
}

void offload_begin(const struct call *call, const struct arguments *arguments)
{
    const struct devices *devices = &runtime.devices;
    if (!devices->device_only) {
        workers_limit_blas();
        perfmodel_calibrate(devices->backend, devices->first_worker,
                            problem_get_precision_index(&call->plan.problem), devices->bytes);
        workers_restore_blas();
    }
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        if (arguments->matrix[operand] != nullptr) {
            struct storage *storage = arguments->matrix[operand]->storage;
            storage->may_be_on_device = !storage_is_wrapped(storage);
        }
    }
}

/* StarPU would wait forever for memory if one task's buffers exceed the device's. */
static bool fits_on_device(const struct starpu_task *task)
{
    double bytes = 0;
    for (int i = 0; i < task->nbuffers; i++) {
        starpu_data_handle_t handle = task->dyn_handles[i];
        bytes += (double)starpu_data_get_size(handle);
        /* CUDA's 2-D copies limit the pitch to INT_MAX bytes. */
        if (starpu_data_get_interface_id(handle) == STARPU_MATRIX_INTERFACE_ID) {
            const struct starpu_matrix_interface *tile =
                starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM);
            bytes += tile->ld * tile->elemsize > INT_MAX ? INFINITY : 0;
        }
    }
    return bytes <= (double)runtime.devices.bytes;
}

/* If so, the tile's old content need not be transferred. */
static bool overwrites_tile(const struct task_argument *argument, const struct starpu_task *task)
{
    const struct binding *target = &argument->bindings[0];
    const struct kernel_call *kernel = &argument->call;
    starpu_data_handle_t tile = task->dyn_handles[target->first];
    if (kernel->beta != 0 || kernel->mask != nullptr || target->tile[ROWS] == 0 ||
        target->count != 1) {
        return false;
    }
    for (int i = target->first + 1; i < task->nbuffers; i++) {
        if (task->dyn_handles[i] == tile) {
            return false;
        }
    }
    return kernel->m == starpu_matrix_get_nx(tile) && kernel->n == starpu_matrix_get_ny(tile);
}

void offload_select_workers(const struct call *call, const struct operation *operation,
                            const struct task_argument *argument, struct starpu_task *task)
{
    const struct kernel_call *kernel = &argument->call;
    const struct devices *devices = &runtime.devices;
    /* Data that is packed or accumulated in the workspace is sent next, from main memory. */
    const bool is_sent = kernels[operation->kernel].is_copy && operation->target.space == WORKSPACE;
    const bool is_empty = kernel->m == 0 || kernel->n == 0 ||
                          (kernels[kernel->kind].is_compute_bound && kernel->k == 0);
    task->where = STARPU_CPU;
    if (!call->on_device || is_sent || is_empty || !device_supports(kernel) ||
        !fits_on_device(task)) {
        return;
    }
    task->where = (int32_t)(devices->backend->where | (devices->device_only ? 0 : STARPU_CPU));
    if (overwrites_tile(argument, task)) {
        task->dyn_modes[argument->bindings[0].first] = STARPU_W;
    }
}
