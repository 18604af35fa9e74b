/* StarPU's calibration would run a device-sized tile on a core, which can outlast the GEMM. */
#include "codelets/starpu/perfmodel.h"

#include <math.h>
#include <stdlib.h>

#include "codelets/cpu/dispatch.h"
#include "codelets/devices/launch.h"
#include "codelets/starpu/buffers.h"

enum { TIMING_COUNT = 3, MIN_PROBE_EXTENT = 256, MAX_PROBE_EXTENT = 4096 };

constexpr double DEVICE_BYTES_PER_SECOND = 200e9;
constexpr double LAUNCH_MICROSECONDS = 20;
constexpr double SUFFICIENT_PROBE_MICROSECONDS = 2000;

/* A core gets a task only if it would finish well before the device, so it never delays a call. */
static const double CPU_TIME_PENALTY = 1.5;

/* Flops per second on a core, and on a device; zero until probed. */
static _Atomic double rates[PRECISION_COUNT][2];

struct probe {
    const struct backend *backend; /* NULL on a core */
    enum precision precision;
    int64_t max_bytes;
};

/* The minimum time, which excludes compilation and noise. */
static double time_product(const struct backend *backend, const struct kernel_call *call)
{
    double best = INFINITY;
    for (int timing = 0; timing < TIMING_COUNT; timing++) {
        const double start = starpu_timing_now();
        if (backend != nullptr) {
            launch_kernel(backend, call);
            backend->wait();
        } else {
            cpu_run_kernel(call);
        }
        best = fmin(best, starpu_timing_now() - start);
    }
    return best;
}

/* Records the GEMM rate at `extent`. Returns whether a larger extent should be probed. */
static bool probe_extent(const struct probe *probe, int64_t extent)
{
    const struct backend *backend = probe->backend;
    struct kernel_call call = {KERNEL_SCALE, probe->precision, extent, .n = 2 * extent};
    const size_t bytes = (size_t)(extent * extent * kernel_call_get_element_size(&call));
    char *memory = backend != nullptr ? backend->allocate(nullptr, 2 * bytes) : calloc(2, bytes);
    if (memory == nullptr) {
        return false;
    }
    call.target = (struct array){.data = memory, .ld = extent, .memory = memory};
    if (backend != nullptr) {
        launch_kernel(backend, &call);
    }
    call = (struct kernel_call){KERNEL_GEMM, probe->precision, extent,      extent,    extent,
                                call.target, call.target,      call.target, .alpha = 1};
    call.target.data = memory + bytes;
    const double microseconds = time_product(backend, &call);
    if (backend != nullptr) {
        backend->release(memory);
        /* StarPU requires an idle stream after a synchronous task. */
        backend->wait();
    } else {
        free(memory);
    }
    rates[probe->precision][backend != nullptr] =
        1e6 * kernel_count_flops(kernel_call_get_shape(&call)) / microseconds;
    return microseconds < SUFFICIENT_PROBE_MICROSECONDS && 8 * (int64_t)bytes < probe->max_bytes;
}

static void run_probe(void *probe)
{
    for (int64_t n = MIN_PROBE_EXTENT; n <= MAX_PROBE_EXTENT && probe_extent(probe, n); n *= 2) {
    }
}

void perfmodel_calibrate(const struct backend *backend, int worker, enum precision precision,
                         int64_t device_bytes)
{
    if (rates[precision][true] == 0) {
        run_probe(&(struct probe){nullptr, precision, INT64_MAX});
        struct probe probe = {backend, precision, device_bytes / 16};
        unsigned id = (unsigned)worker;
        starpu_execute_on_specific_workers(run_probe, &probe, 1, &id, "toroid_probe");
    }
}

void perfmodel_reset(void)
{
    for (int precision = 0; precision < PRECISION_COUNT; precision++) {
        rates[precision][false] = rates[precision][true] = 0;
    }
}

double perfmodel_estimate_microseconds(struct starpu_task *task, struct starpu_perfmodel_arch *arch,
                                       unsigned)
{
    const struct kernel_call *call = &((struct task_argument *)task->cl_arg)->call;
    const bool on_device = arch->devices[0].type != STARPU_CPU_WORKER;
    const double probed = rates[call->precision][on_device];
    const double bytes = on_device ? DEVICE_BYTES_PER_SECOND : NOMINAL_RATES.bytes;
    const struct kernel_rates worker_rates = {probed > 0 ? probed : NOMINAL_RATES.flops, bytes};
    const double time = 1e6 * kernel_estimate_seconds(kernel_call_get_shape(call), worker_rates);
    return on_device ? LAUNCH_MICROSECONDS + time : 1 + CPU_TIME_PENALTY * time;
}
