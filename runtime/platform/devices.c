/* Parses the device option, and assigns the host's devices to its ranks. */
#include "runtime/platform/devices.h"

#include <strings.h>

#include "algos/layout/integers.h"
#include "codelets/starpu/perfmodel.h"
#include "runtime/base/communicator.h"

static const struct backend *const BACKENDS[] = {&backend_cuda, &backend_opencl, nullptr};

static toroid_status report_unavailable(const char *option, const struct backend *backend)
{
    return fail_state("devices '%s': %s", option, backend->unavailable_reason);
}

toroid_status parse_device_option(const char *option, struct devices *devices)
{
    *devices = (struct devices){.device_only = strncasecmp(option, "cpu+", 4) != 0};
    for (const struct backend *const *entry = BACKENDS; *entry != nullptr; entry++) {
        if (strcasecmp(option + (devices->device_only ? 0 : 4), (*entry)->name) == 0) {
            devices->backend = *entry;
            return (*entry)->count != nullptr ? TOROID_SUCCESS : report_unavailable(option, *entry);
        }
    }
    devices->device_only = false;
    return strcasecmp(option, "auto") == 0 || strcasecmp(option, "cpu") == 0
               ? TOROID_SUCCESS
               : fail_argument("devices '%.40s' is unknown; use one of auto, cpu, cuda, opencl, "
                               "cpu+cuda, cpu+opencl",
                               option);
}

/* Assigns devices to ranks round-robin, or ranks to devices if there are more ranks. */
static void assign_devices(const struct device_list *all, const struct affinity *affinity,
                           struct devices *devices)
{
    devices->chosen.on_cpus = all->on_cpus;
    devices->bytes = INT64_MAX;
    for (int i = affinity->host_rank % all->count; i < all->count; i += affinity->host_ranks) {
        devices->chosen.devices[devices->chosen.count++] = all->devices[i];
        devices->bytes = min64(devices->bytes, all->devices[i].bytes);
    }
}

toroid_status devices_choose(const char *option, const struct affinity *affinity,
                             struct devices *devices)
{
    const toroid_status status = parse_device_option(option, devices);
    const struct backend *requested = devices->backend;
    devices->backend = nullptr;
    if (status != TOROID_SUCCESS || strcasecmp(option, "cpu") == 0) {
        return status;
    }
    for (const struct backend *const *backend = BACKENDS; *backend != nullptr; backend++) {
        struct device_list all = {};
        if ((requested == nullptr || requested == *backend) && (*backend)->count != nullptr) {
            (*backend)->count(&all);
        }
        if (all.count > 0 && (requested != nullptr || !all.on_cpus)) {
            devices->backend = *backend;
            assign_devices(&all, affinity, devices);
            return TOROID_SUCCESS;
        }
    }
    return requested == nullptr ? TOROID_SUCCESS : report_unavailable(option, requested);
}

void devices_divide_memory(MPI_Comm host, struct devices *devices)
{
    const uint64_t identity = devices->backend != nullptr ? devices->chosen.devices[0].identity : 0;
    const int sharer_count = communicator_count_equal(host, identity);
    /* The rest is for the device libraries, and for contiguous copies of segments. */
    devices->bytes = devices->bytes / sharer_count / 5 * 4;
}

toroid_status find_device_workers(struct devices *devices, unsigned scheduling_context)
{
    const struct backend *backend = devices->backend;
    snprintf(devices->description, sizeof devices->description, "cpu");
    if (backend == nullptr) {
        return TOROID_SUCCESS;
    }
    devices->chosen.count = 0;
    devices->bytes = INT64_MAX;
    for (int worker = (int)starpu_worker_get_count() - 1; worker >= 0; worker--) {
        if (starpu_worker_get_type(worker) == backend->worker &&
            starpu_sched_ctx_contains_worker(worker, scheduling_context)) {
            const starpu_ssize_t bytes =
                starpu_memory_get_total(starpu_worker_get_memory_node((unsigned)worker));
            devices->bytes = bytes > 0
                                 ? min64(devices->bytes, max64(0, bytes - backend->reserved_bytes))
                                 : devices->bytes;
            devices->first_worker = worker;
            devices->chosen.count++;
        }
    }
    if (devices->chosen.count == 0) {
        devices->backend = nullptr;
        return fail_state("devices '%s': StarPU has no such worker; its settings allow none, or it "
                          "first started without this backend",
                          backend->name);
    }
    char name[80];
    starpu_worker_get_name(devices->first_worker, name, sizeof name);
    snprintf(devices->description, sizeof devices->description, "%s%s: %s",
             devices->device_only ? "" : "cpu+", backend->name, name);
    perfmodel_reset();
    return TOROID_SUCCESS;
}

void devices_close(const struct devices *devices)
{
    if (devices->backend != nullptr) {
        starpu_execute_on_each_worker(devices->backend->close, nullptr, devices->backend->where);
    }
}
