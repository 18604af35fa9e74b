/* The accelerators that this rank uses. */
#ifndef RUNTIME_PLATFORM_DEVICES_H
#define RUNTIME_PLATFORM_DEVICES_H

#include "codelets/devices/backend.h"
#include "runtime/platform/affinity.h"

struct devices {
    const struct backend *backend; /* NULL if there are none */
    bool device_only;              /* CPU workers run no task that a device can */
    struct device_list chosen;
    int64_t bytes; /* of each device's memory that this rank may use */
    int first_worker;
    char description[140];
};

/* `option` is as for toroid_init_devices. Sets the backend that it names, or none for "auto". */
toroid_status parse_device_option(const char *option, struct devices *devices);

/* Before StarPU starts: the same, and selects this rank's subset of the host's devices. */
toroid_status devices_choose(const char *option, const struct affinity *affinity,
                             struct devices *devices);

/* Collective over the host's ranks, once all have chosen. */
void devices_divide_memory(MPI_Comm host, struct devices *devices);

/* After StarPU starts: finds the scheduling context's device workers and their memory limit. */
toroid_status find_device_workers(struct devices *devices, unsigned scheduling_context);

void devices_close(const struct devices *devices);

#endif
