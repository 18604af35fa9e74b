/* Kernel calls as StarPU tasks. */
#ifndef CODELETS_STARPU_CODELETS_H
#define CODELETS_STARPU_CODELETS_H

#include <starpu.h>

#include "codelets/starpu/buffers.h"

/* Call before the first task. Later calls do nothing, since StarPU keeps pointers to the models. */
void codelets_prepare(void);

/* Makes `task` run `argument`, which must outlive it. The caller adds the handles that the bindings
 * name and, with devices, sets where the task may run. */
void codelets_assign(struct starpu_task *task, struct task_argument *argument, bool has_devices);

#endif
