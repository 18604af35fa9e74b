/* Duplicates the program's communicators, and turns MPI's error codes into statuses. */
#include "runtime/base/communicator.h"

#include <limits.h>

toroid_status check_mpi_error(int error, const char *action)
{
    if (error == MPI_SUCCESS) {
        return TOROID_SUCCESS;
    }
    char text[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(error, text, &(int){});
    return fail_state("%s failed: %s", action, text);
}

toroid_status communicator_duplicate(MPI_Comm communicator, const char *name, MPI_Comm *copy)
{
    if (communicator == MPI_COMM_NULL) {
        return fail_argument("%s is MPI_COMM_NULL", name);
    }
    int is_intercommunicator = 0;
    int error = MPI_Comm_test_inter(communicator, &is_intercommunicator);
    if (is_intercommunicator) {
        return fail_argument("%s is an intercommunicator", name);
    }
    error = error != MPI_SUCCESS ? error : MPI_Comm_dup(communicator, copy);
    error = error != MPI_SUCCESS ? error : MPI_Comm_set_errhandler(*copy, MPI_ERRORS_ARE_FATAL);
    return check_mpi_error(error, "MPI_Comm_dup");
}

int communicator_count_equal(MPI_Comm communicator, uint64_t key)
{
    MPI_Comm group = MPI_COMM_NULL;
    int count = 0;
    MPI_Comm_split(communicator, (int)(key % INT_MAX), 0, &group);
    MPI_Comm_size(group, &count);
    MPI_Comm_free(&group);
    return count;
}
