/* Works on arrays that are laid out as for ScaLAPACK, in place: here, transposes one into itself.
 *
 *     cc wrap.c $(pkg-config --cflags --libs toroid) && mpirun ./a.out */
#include <stdio.h>
#include <stdlib.h>
#include <toroid.h>

enum { N = 500, BLOCK = 32 };

/* Collective calls fail on all ranks together, so each can simply exit. */
static void exit_on_error(toroid_status status)
{
    if (status != TOROID_SUCCESS) {
        fprintf(stderr, "%s\n", toroid_error_message());
        exit(EXIT_FAILURE);
    }
}

/* ScaLAPACK's INDXL2G, with 0-based indices. */
static int local_to_global(int local, int coordinate, int ranks)
{
    return (local / BLOCK * ranks + coordinate) * BLOCK + local % BLOCK;
}

int main(int argc, char **argv)
{
    int provided = 0;
    int rank = 0;
    int ranks = 0;
    int grid[2] = {0, 0};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, grid);

    /* The grid is filled row by row, as by Cblacs_gridinit with "Row". */
    const int coordinates[2] = {rank / grid[1], rank % grid[1]};
    static double array[N][N];
    for (int i = 0, row = 0; (row = local_to_global(i, coordinates[0], grid[0])) < N; i++) {
        for (int j = 0, column = 0; (column = local_to_global(j, coordinates[1], grid[1])) < N;
             j++) {
            array[j][i] = row + N * column;
        }
    }

    toroid_context *context = NULL;
    toroid_matrix *a = NULL;
    const toroid_options options = {.grid_rows = grid[0], .grid_columns = grid[1]};
    const toroid_layout layout = {
        .rows = N, .columns = N, .block_rows = BLOCK, .block_columns = BLOCK};
    exit_on_error(toroid_init(MPI_COMM_WORLD));
    exit_on_error(toroid_context_create(MPI_COMM_WORLD, &options, &context));
    exit_on_error(toroid_matrix_wrap(context, &layout, array, N, &a));
    exit_on_error(toroid_add(context, TOROID_TRANSPOSE, toroid_real(1), a, toroid_real(0), a));
    toroid_matrix_destroy(a);
    toroid_context_destroy(context);
    exit_on_error(toroid_finalize());

    int error_count = 0;
    for (int i = 0, row = 0; (row = local_to_global(i, coordinates[0], grid[0])) < N; i++) {
        for (int j = 0, column = 0; (column = local_to_global(j, coordinates[1], grid[1])) < N;
             j++) {
            error_count += array[j][i] != column + N * row;
        }
    }
    puts(error_count == 0 ? "right" : "wrong");
    MPI_Finalize();
    return error_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
