/* Starting and stopping StarPU and StarPU-MPI. */
#ifndef RUNTIME_PLATFORM_STARPU_INIT_H
#define RUNTIME_PLATFORM_STARPU_INIT_H

#include "runtime/platform/devices.h"

/* These are collective over `*parent`, and set it to MPI_COMM_NULL if StarPU stays up without
 * Toroid and may still use it. `host` holds its ranks on this host. */
toroid_status start_starpu(MPI_Comm *parent, MPI_Comm host, struct affinity *affinity,
                           const struct devices *devices);
void stop_starpu(MPI_Comm *parent);

#endif
