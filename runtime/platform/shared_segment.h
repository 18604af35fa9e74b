/* Memory that all ranks of a host have mapped, with one workspace slot for each. */
#ifndef RUNTIME_PLATFORM_SHARED_SEGMENT_H
#define RUNTIME_PLATFORM_SHARED_SEGMENT_H

#include <mpi.h>
#include <stdint.h>

/* Collective over `host`. Commits no memory until a slot is reserved. */
void shared_segment_open(MPI_Comm host);
void shared_segment_close(void);

/* This rank's slot, or NULL if `bytes` cannot be reserved, as when /dev/shm is full or private. */
char *shared_segment_reserve_slot(int64_t bytes);

/* Offsets from this address mean the same on all ranks of the host. */
char *shared_segment_get_base(void);

#endif
