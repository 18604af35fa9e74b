/* Everything that depends on the version and build of StarPU. */
#ifndef RUNTIME_BASE_COMPAT_H
#define RUNTIME_BASE_COMPAT_H

#include <starpu_mpi.h>

static inline bool compat_is_fxt_enabled(void)
{
#ifdef STARPU_USE_FXT
    return starpu_fxt_is_enabled();
#else
    return false;
#endif
}

/* Built with FxT, StarPU lists a handle's readers until it is used in another mode. This acquire is
 * such a use, but transfers and invalidates nothing. It waits only for an unordered writer. */
static inline void compat_forget_readers([[maybe_unused]] starpu_data_handle_t handle)
{
#ifdef STARPU_USE_FXT
    if (starpu_data_acquire_on_node_try(handle, STARPU_ACQUIRE_NO_NODE,
                                        STARPU_R | STARPU_COMMUTE) == 0) {
        starpu_data_release_on_node(handle, STARPU_ACQUIRE_NO_NODE);
    }
#endif
}

#if STARPU_MAJOR_VERSION == 1 && STARPU_MINOR_VERSION == 3

static inline void compat_register_communicator(MPI_Comm)
{
}

/* Shutdown runs a barrier on MPI_COMM_WORLD, which would deadlock with a smaller parent. */
static inline bool compat_shut_down_mpi(MPI_Comm communicator)
{
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(communicator, MPI_COMM_WORLD, &relation);
    return relation != MPI_UNEQUAL && starpu_mpi_shutdown() == 0;
}

#elif STARPU_MAJOR_VERSION == 1 && STARPU_MINOR_VERSION == 4

static inline void compat_register_communicator(MPI_Comm communicator)
{
    starpu_mpi_comm_register(communicator);
}

static inline bool compat_shut_down_mpi(MPI_Comm communicator)
{
    return starpu_mpi_shutdown_comm(communicator) == 0;
}

#else
#error "Toroid needs StarPU 1.3 or 1.4"
#endif

#endif
