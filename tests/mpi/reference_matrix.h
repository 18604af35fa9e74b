/* A distributed matrix of small integers, with a replicated reference copy on every rank.
 * Arithmetic on these values is exact in any precision and in any order. */
#ifndef TESTS_MPI_REFERENCE_MATRIX_H
#define TESTS_MPI_REFERENCE_MATRIX_H

#include <complex.h>

#include "tests/mpi/harness.h"
#include "tests/support/rng.h"

/* A NaN for elements that a call must neither read nor write. It is compared bit by bit, and its
 * payload fits single precision. */
#define UNREFERENCED (-__builtin_nan("0x5a5a000000000"))

struct reference_matrix {
    toroid_context *context;
    toroid_matrix *matrix;
    double complex *values;
    int64_t rows, columns, ld;
    void *owned_values, *wrapped;
};

/* The arguments of GEMM or GEADD other than the matrices. */
struct blas_args {
    char transpose[3];
    double complex alpha, beta;
};

/* If `padding` is positive, wraps an array whose ld is the local row count + padding - 1. */
struct reference_matrix reference_create(toroid_context *context, toroid_layout layout, int padding,
                                         uint64_t *rng);
struct reference_matrix reference_create_square(toroid_context *context, int64_t n, int64_t block,
                                                uint64_t *rng);
struct reference_matrix reference_create_view(const struct reference_matrix *parent, int64_t row,
                                              int64_t column, int64_t rows, int64_t columns);
void reference_destroy(struct reference_matrix *reference);

static inline double complex *reference_get_element(const struct reference_matrix *reference,
                                                    int64_t row, int64_t column)
{
    return &reference->values[row + column * reference->ld];
}

static inline bool is_complex_precision(toroid_precision precision)
{
    return precision == TOROID_COMPLEX_FLOAT || precision == TOROID_COMPLEX_DOUBLE;
}

static inline toroid_scalar make_scalar(double complex value)
{
    return (toroid_scalar){creal(value), cimag(value)};
}

/* Copies the reference copy to this rank's local elements. */
void reference_store(const struct reference_matrix *reference);

/* Collective on MPI_COMM_WORLD. Copies all ranks' elements of a whole matrix to the reference copy.
 */
void reference_gather(struct reference_matrix *reference);

void reference_fill(struct reference_matrix *reference, double complex value);

/* Asserts that this rank's local elements equal the reference copy. */
void reference_check(const struct reference_matrix *reference);

double complex reference_get_op_element(const struct reference_matrix *reference, char transpose,
                                        int64_t i, int64_t j);

/* Computes C = alpha op(A) op(B) + beta C, or GEADD if `b` is NULL: on the reference copy with a
 * triple loop, and on the matrix with Toroid. Blocks if `request` is NULL. */
void reference_apply(struct blas_args args, const struct reference_matrix *a,
                     const struct reference_matrix *b, struct reference_matrix *c,
                     toroid_request **request);

/* Like reference_apply, but updates only the reference copy. */
void reference_compute(struct blas_args args, const struct reference_matrix *a,
                       const struct reference_matrix *b, struct reference_matrix *c);

/* Calls reference_apply, blocking and then asynchronously, and checks C after each. */
void run_and_compare(struct blas_args args, const struct reference_matrix *a,
                     const struct reference_matrix *b, struct reference_matrix *c);

/* Calls run_and_compare for a small GEMM on new matrices. */
void check_small_gemm(toroid_context *context);

#endif
