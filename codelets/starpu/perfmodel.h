/* Task times on a core and on a device, so that StarPU can schedule without calibration runs. */
#ifndef CODELETS_STARPU_PERFMODEL_H
#define CODELETS_STARPU_PERFMODEL_H

#include "codelets/devices/backend.h"

/* Times a few products on the calling thread and on the worker, unless that has been done. */
void perfmodel_calibrate(const struct backend *backend, int worker, enum precision precision,
                         int64_t device_bytes);

void perfmodel_reset(void);

/* A StarPU cost function, for tasks whose argument is a struct task_argument. */
double perfmodel_estimate_microseconds(struct starpu_task *task, struct starpu_perfmodel_arch *arch,
                                       unsigned implementation);

#endif
