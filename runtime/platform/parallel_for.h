/* Fork-join on idle workers, for kernels too short to amortize the cost of tasks. */
#ifndef RUNTIME_PLATFORM_PARALLEL_FOR_H
#define RUNTIME_PLATFORM_PARALLEL_FOR_H

#include "codelets/kernel/kernel_call.h"
#include "runtime/trace/recorder.h"

/* Runs the independent `calls` and waits for them. `results` receives each one's time span, with
 * worker -1 for the calling thread. `wake` wakes sleeping workers. */
void run_parallel_for(const struct kernel_call *calls, struct time_span *results, int count,
                      void (*wake)(void));

/* Call before workers start, since the previous ones may have stopped while spinning. */
void parallel_for_reset(void);

/* For an idle worker. False if it may sleep. */
bool parallel_for_try_iteration(void);

#endif
