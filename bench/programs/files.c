/* Prints the minimum times, in seconds, to read INPUT and to write the matrix to SCRATCH. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/support/benchmark.h"

enum { ROUND_COUNT = 5 };

static double get_time_after_barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

int main(int argc, char **argv)
{
    int provided = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc != 3) {
        abort_with_message("usage: files INPUT SCRATCH");
    }
    toroid_context *context = nullptr;
    abort_on_error(toroid_init(MPI_COMM_WORLD));
    abort_on_error(toroid_context_create(MPI_COMM_WORLD, nullptr, &context));
    double read_seconds = INFINITY;
    double write_seconds = INFINITY;
    for (int round = 0; round < ROUND_COUNT; round++) {
        toroid_matrix *matrix = nullptr;
        const double start = get_time_after_barrier();
        abort_on_error(toroid_matrix_read(context, argv[1], nullptr, &matrix));
        const double read_end = get_time_after_barrier();
        abort_on_error(toroid_matrix_write(context, argv[2], matrix));
        read_seconds = fmin(read_seconds, read_end - start);
        write_seconds = fmin(write_seconds, get_time_after_barrier() - read_end);
        toroid_matrix_destroy(matrix);
        /* Otherwise the next round would also time the removal of this file. */
        if (rank == 0) {
            remove(argv[2]);
        }
    }
    if (rank == 0) {
        printf("%g %g\n", read_seconds, write_seconds);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
