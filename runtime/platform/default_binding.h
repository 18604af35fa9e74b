/* Distinguishes mpirun's default binding of a rank from one that the user requested. */
#ifndef RUNTIME_PLATFORM_DEFAULT_BINDING_H
#define RUNTIME_PLATFORM_DEFAULT_BINDING_H

/* Whether Open MPI's mpirun started this program itself, as one of host_rank_count ranks on this
 * host, with no binding option. Call it after MPI_Init. It can take tenths of a second. */
bool has_default_binding(int host_rank_count);

#endif
