/* An LD_PRELOAD shim that fails MPI_Allreduce on MPI_LONG_DOUBLE through the error handler. */
#include <mpi.h>

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    if (datatype == MPI_LONG_DOUBLE) {
        MPI_Comm_call_errhandler(comm, MPI_ERR_TRUNCATE);
        return MPI_ERR_TRUNCATE;
    }
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}
