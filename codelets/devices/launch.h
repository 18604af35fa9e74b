/* Runs kernels on a device. */
#ifndef CODELETS_DEVICES_LAUNCH_H
#define CODELETS_DEVICES_LAUNCH_H

#include "codelets/devices/backend.h"

/* Other kernels run on the CPU. */
bool device_supports(const struct kernel_call *call);

/* Call on one of the backend's workers. It only queues the work. */
void launch_kernel(const struct backend *backend, const struct kernel_call *call);

#endif
