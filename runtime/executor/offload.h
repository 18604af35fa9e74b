/* Which calls and tasks may run on a device. */
#ifndef RUNTIME_EXECUTOR_OFFLOAD_H
#define RUNTIME_EXECUTOR_OFFLOAD_H

#include "codelets/starpu/buffers.h"
#include "runtime/executor/call.h"

/* Whether any task of a prepared call may run on a device. It can differ between ranks. */
bool should_offload(const struct call *call, const struct arguments *arguments);

/* For an offloaded call, before its tasks are submitted. */
void offload_begin(const struct call *call, const struct arguments *arguments);

/* Sets task->where. The task's handles must be set. */
void offload_select_workers(const struct call *call, const struct operation *operation,
                            const struct task_argument *argument, struct starpu_task *task);

#endif
