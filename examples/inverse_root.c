/* The inverse square root of a matrix by Newton-Schulz iteration, as one asynchronous chain:
 *
 *     T = (3 I - Z Y) / 2,  Y = Y T,  Z = T Z,  from Y = A and Z = I.
 *
 *     cc inverse_root.c $(pkg-config --cflags --libs toroid) && mpirun ./a.out */
#include <stdio.h>
#include <stdlib.h>
#include <toroid.h>

enum { N = 400, ITERATION_COUNT = 8 };
enum { IDENTITY, A, T, Y, NEXT_Y, Z, NEXT_Z, MATRIX_COUNT };

static toroid_context *context;
static toroid_matrix *matrices[MATRIX_COUNT];
static toroid_request *requests[4 * ITERATION_COUNT + 4];
static int request_count;

/* Collective calls fail on all ranks together, so each can simply exit. */
static void exit_on_error(toroid_status status)
{
    if (status != TOROID_SUCCESS) {
        fprintf(stderr, "%s\n", toroid_error_message());
        exit(EXIT_FAILURE);
    }
}

static void submit_scaled_copy(double factor, int source, int target)
{
    exit_on_error(toroid_add_async(context, TOROID_NO_TRANSPOSE, toroid_real(factor),
                                   matrices[source], toroid_real(0), matrices[target],
                                   &requests[request_count++]));
}

static void submit_gemm(double alpha, int a, int b, double beta, int c)
{
    exit_on_error(toroid_gemm_async(context, TOROID_NO_TRANSPOSE, TOROID_NO_TRANSPOSE,
                                    toroid_real(alpha), matrices[a], matrices[b], toroid_real(beta),
                                    matrices[c], &requests[request_count++]));
}

/* Tridiagonal with a unit diagonal, so its eigenvalues are within 2 * off_diagonal of 1. */
static void fill_tridiagonal(toroid_matrix *matrix, double off_diagonal)
{
    const toroid_local local = toroid_matrix_local(matrix);
    for (int64_t j = 0; j < local.columns; j++) {
        for (int64_t i = 0; i < local.rows; i++) {
            const int64_t distance =
                llabs(toroid_matrix_global_row(matrix, i) - toroid_matrix_global_column(matrix, j));
            ((double *)local.data)[i + j * local.ld] =
                distance == 0 ? 1 : off_diagonal * (distance == 1);
        }
    }
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    exit_on_error(toroid_init(MPI_COMM_WORLD));
    exit_on_error(toroid_context_create(MPI_COMM_WORLD, NULL, &context));
    for (int i = 0; i < MATRIX_COUNT; i++) {
        exit_on_error(
            toroid_matrix_create(context, &(toroid_layout){.rows = N, .columns = N}, &matrices[i]));
    }
    fill_tridiagonal(matrices[IDENTITY], 0);
    fill_tridiagonal(matrices[A], 0.3);

    submit_scaled_copy(1, A, Y);
    submit_scaled_copy(1, IDENTITY, Z);
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        const int parity = iteration % 2;
        submit_scaled_copy(1.5, IDENTITY, T);
        submit_gemm(-0.5, Z + parity, Y + parity, 1, T);
        submit_gemm(1, Y + parity, T, 0, Y + !parity);
        submit_gemm(1, T, Z + parity, 0, Z + !parity);
    }
    /* The residual Z A Z - I should be near zero. */
    submit_gemm(1, Z, A, 0, T);
    submit_gemm(1, T, Z, -1, IDENTITY);
    while (request_count > 0) {
        exit_on_error(toroid_wait(requests[--request_count]));
    }
    double error = 0;
    exit_on_error(toroid_norm(context, matrices[IDENTITY], &error));
    puts(error < 1e-12 ? "right" : "wrong");

    for (int i = 0; i < MATRIX_COUNT; i++) {
        toroid_matrix_destroy(matrices[i]);
    }
    toroid_context_destroy(context);
    exit_on_error(toroid_finalize());
    MPI_Finalize();
    return error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
