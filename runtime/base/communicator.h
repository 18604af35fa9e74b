/* Private communicators, on which every MPI error is fatal. */
#ifndef RUNTIME_BASE_COMMUNICATOR_H
#define RUNTIME_BASE_COMMUNICATOR_H

#include "runtime/base/status.h"

/* For a call whose error handler is the program's. `action` describes it in the message. */
[[nodiscard]] toroid_status check_mpi_error(int error, const char *action);

/* Collective. Duplicates the program's communicator, which is the parameter `name`. An MPI error on
 * the duplicate, or on one derived from it, aborts: the other ranks could not be notified. */
[[nodiscard]] toroid_status communicator_duplicate(MPI_Comm communicator, const char *name,
                                                   MPI_Comm *copy);

/* Collective. The number of ranks that pass the same `key` as this one. */
int communicator_count_equal(MPI_Comm communicator, uint64_t key);

#endif
