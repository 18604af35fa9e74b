/* A first product: squares a matrix of ones on any number of ranks, and checks the result.
 *
 *     cc product.c $(pkg-config --cflags --libs toroid) && mpirun ./a.out */
#include <stdio.h>
#include <stdlib.h>
#include <toroid.h>

enum { N = 1000 };

/* Collective calls fail on all ranks together, so each can simply exit. */
static void exit_on_error(toroid_status status)
{
    if (status != TOROID_SUCCESS) {
        fprintf(stderr, "%s\n", toroid_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    exit_on_error(toroid_init(MPI_COMM_WORLD));
    toroid_context *context = NULL;
    exit_on_error(toroid_context_create(MPI_COMM_WORLD, NULL, &context));

    const toroid_layout layout = {.precision = TOROID_DOUBLE, .rows = N, .columns = N};
    toroid_matrix *a = NULL;
    toroid_matrix *c = NULL;
    exit_on_error(toroid_matrix_create(context, &layout, &a));
    exit_on_error(toroid_matrix_create(context, &layout, &c));
    toroid_local local = toroid_matrix_local(a);
    for (int64_t j = 0; j < local.columns; j++) {
        for (int64_t i = 0; i < local.rows; i++) {
            ((double *)local.data)[i + j * local.ld] = 1;
        }
    }

    exit_on_error(toroid_gemm(context, TOROID_NO_TRANSPOSE, TOROID_NO_TRANSPOSE, toroid_real(1), a,
                              a, toroid_real(0), c));

    int64_t error_count = 0;
    local = toroid_matrix_local(c);
    for (int64_t j = 0; j < local.columns; j++) {
        for (int64_t i = 0; i < local.rows; i++) {
            error_count += ((double *)local.data)[i + j * local.ld] != N;
        }
    }
    puts(error_count == 0 ? "right" : "wrong");

    toroid_matrix_destroy(a);
    toroid_matrix_destroy(c);
    toroid_context_destroy(context);
    exit_on_error(toroid_finalize());
    MPI_Finalize();
    return error_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
