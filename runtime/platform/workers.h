/* StarPU's workers, made to sleep while idle. */
#ifndef RUNTIME_PLATFORM_WORKERS_H
#define RUNTIME_PLATFORM_WORKERS_H

#include <starpu.h>

#include "runtime/platform/devices.h"

/* The maximum number of CPU workers that these builds of StarPU and BLAS allow. */
int workers_get_limit(void);

/* Fills in a configuration for starpu_init. */
void workers_configure(struct starpu_conf *conf, const struct affinity *affinity,
                       const struct devices *devices);

/* After starpu_init, and before starpu_shutdown. A worker that becomes idle calls `on_idle`. */
void workers_start(struct affinity *affinity, void (*on_idle)(void));
void workers_stop(void);

void workers_wake(void);

/* Call before data may be fetched from a device, which only that device's worker can do. */
void workers_expect_transfer(void);

int workers_count_cpus(unsigned scheduling_context);

/* Whether polling now would take a core from no task. */
bool workers_have_spare_core(void);

/* Between these calls, which nest, a BLAS with a thread pool is limited to one thread. */
void workers_limit_blas(void);
void workers_restore_blas(void);

#endif
