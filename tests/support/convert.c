/* Converts each argument PATH to PATH.out.npy in one job, and prints "ok" or the error for each. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <toroid.h>

static toroid_status convert_file(toroid_context *context, const char *path)
{
    const toroid_layout layout = {.block_rows = 3, .block_columns = 2};
    toroid_matrix *matrix = nullptr;
    toroid_status status = toroid_matrix_read(context, path, &layout, &matrix);
    if (status == TOROID_SUCCESS) {
        char output_path[PATH_MAX];
        snprintf(output_path, sizeof output_path, "%s.out.npy", path);
        status = toroid_matrix_write(context, output_path, matrix);
    }
    toroid_matrix_destroy(matrix);
    return status;
}

int main(int argc, char **argv)
{
    int thread_level = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    toroid_context *context = nullptr;
    if (toroid_init_devices(MPI_COMM_WORLD, "cpu") != TOROID_SUCCESS ||
        toroid_context_create(MPI_COMM_WORLD, nullptr, &context) != TOROID_SUCCESS) {
        fprintf(stderr, "%s\n", toroid_error_message());
        return EXIT_FAILURE;
    }
    for (int i = 1; i < argc; i++) {
        const toroid_status status = convert_file(context, argv[i]);
        if (rank == 0) {
            puts(status == TOROID_SUCCESS ? "ok" : toroid_error_message());
        }
    }
    toroid_context_destroy(context);
    const toroid_status status = toroid_finalize();
    MPI_Finalize();
    return status == TOROID_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
