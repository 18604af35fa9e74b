/* One named codelet, with a performance model, for each kernel in each precision. */
#include "codelets/starpu/codelets.h"

#include <stdio.h>

#include "codelets/starpu/perfmodel.h"

static struct {
    struct starpu_codelet codelet, with_devices;
    struct starpu_perfmodel model;
    char name[24];
} table[KERNEL_COUNT][PRECISION_COUNT];

static void run_on_cpu(void *buffers[], void *argument)
{
    run_with_buffers(nullptr, argument, buffers);
}

static void run_on_cuda(void *buffers[], void *argument)
{
    run_with_buffers(&backend_cuda, argument, buffers);
}

static void run_on_opencl(void *buffers[], void *argument)
{
    run_with_buffers(&backend_opencl, argument, buffers);
}

static struct starpu_codelet add_devices(struct starpu_codelet codelet)
{
    static struct starpu_perfmodel model = {.type = STARPU_PER_ARCH,
                                            .arch_cost_function = perfmodel_estimate_microseconds};
    codelet.model = &model;
    codelet.cuda_funcs[0] = run_on_cuda;
    codelet.cuda_flags[0] = STARPU_CUDA_ASYNC;
    codelet.opencl_funcs[0] = run_on_opencl;
    codelet.opencl_flags[0] = STARPU_OPENCL_ASYNC;
    return codelet;
}

/* A task's time depends on its call's extents, not on the size of the tiles that it accesses. */
static size_t get_call_size(struct starpu_task *task, unsigned)
{
    const struct kernel_call *call = &((struct task_argument *)task->cl_arg)->call;
    return (size_t)(call->m * call->n * (call->k > 0 ? call->k : 1));
}

void codelets_prepare(void)
{
    if (table[0][0].name[0] != '\0') {
        return;
    }
    for (int kind = 0; kind < KERNEL_COUNT; kind++) {
        for (int precision = 0; precision < PRECISION_COUNT; precision++) {
            auto entry = &table[kind][precision];
            snprintf(entry->name, sizeof entry->name, "toroid_%s", kernels[kind].names[precision]);
            entry->model = (struct starpu_perfmodel){
                .type = STARPU_REGRESSION_BASED, .symbol = entry->name, .size_base = get_call_size};
            entry->codelet = (struct starpu_codelet){.cpu_funcs = {run_on_cpu},
                                                     .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                                     .model = &entry->model,
                                                     .name = entry->name,
                                                     .color = kernels[kind].color};
            entry->with_devices = add_devices(entry->codelet);
        }
    }
}

void codelets_assign(struct starpu_task *task, struct task_argument *argument, bool has_devices)
{
    const struct kernel_call *call = &argument->call;
    auto entry = &table[call->kind][call->precision];
    task->cl = has_devices ? &entry->with_devices : &entry->codelet;
    task->cl_arg = argument;
    task->cl_arg_size = sizeof *argument;
    task->flops = kernel_count_flops(kernel_call_get_shape(call));
}
