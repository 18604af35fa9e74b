/* Keeps reference copies of distributed matrices, without BLAS or Toroid's index arithmetic. */
#include "tests/mpi/reference_matrix.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double complex load_element(toroid_precision precision, const void *data, int64_t index)
{
    switch (precision) {
    case TOROID_FLOAT:
        return ((const float *)data)[index];
    case TOROID_DOUBLE:
        return ((const double *)data)[index];
    case TOROID_COMPLEX_FLOAT:
        return ((const float complex *)data)[index];
    default:
        return ((const double complex *)data)[index];
    }
}

static void store_element(toroid_precision precision, void *data, int64_t index,
                          double complex value)
{
    if (precision == TOROID_FLOAT) {
        ((float *)data)[index] = (float)value;
    } else if (precision == TOROID_DOUBLE) {
        ((double *)data)[index] = (double)value;
    } else if (precision == TOROID_COMPLEX_FLOAT) {
        ((float complex *)data)[index] = (float complex)value;
    } else {
        ((double complex *)data)[index] = value;
    }
}

static bool has_same_bits(double x, double y)
{
    uint64_t bits[2];
    memcpy(bits, (double[]){x, y}, sizeof bits);
    return bits[0] == bits[1];
}

static bool is_expected_value(double complex actual, double complex expected)
{
    if (has_same_bits(cimag(expected), UNREFERENCED) ||
        (has_same_bits(creal(expected), UNREFERENCED))) {
        return has_same_bits(creal(actual), creal(expected)) &&
               has_same_bits(cimag(actual), cimag(expected));
    }
    return actual == expected || (isnan(creal(actual)) && isnan(creal(expected)));
}

static void compare_local_elements(const struct reference_matrix *reference, bool should_store)
{
    const toroid_precision precision = toroid_matrix_layout(reference->matrix).precision;
    const toroid_local local = toroid_matrix_local(reference->matrix);
    for (int64_t j = 0; j < local.columns; j++) {
        const int64_t column = toroid_matrix_global_column(reference->matrix, j);
        for (int64_t i = 0; i < local.rows; i++) {
            const int64_t row = toroid_matrix_global_row(reference->matrix, i);
            const double complex expected = *reference_get_element(reference, row, column);
            if (should_store) {
                store_element(precision, local.data, i + j * local.ld, expected);
            }
            const double complex actual = load_element(precision, local.data, i + j * local.ld);
            if (!is_expected_value(actual, expected)) {
                char expectation[200];
                snprintf(expectation, sizeof expectation,
                         "%g%+gi, not %g%+gi, at (%" PRId64 ", %" PRId64 ")", creal(expected),
                         cimag(expected), creal(actual), cimag(actual), row, column);
                report_failure(__FILE__, __LINE__, expectation);
            }
        }
    }
}

struct reference_matrix reference_create(toroid_context *context, toroid_layout layout, int padding,
                                         uint64_t *rng)
{
    struct reference_matrix reference = {context,        nullptr,     nullptr, layout.rows,
                                         layout.columns, layout.rows, nullptr, nullptr};
    EXPECT_OK(toroid_matrix_create(context, &layout, &reference.matrix));
    if (padding > 0) {
        const toroid_local local = toroid_matrix_local(reference.matrix);
        const int64_t ld = local.data != nullptr ? local.rows + padding - 1 : 1;
        reference.wrapped =
            local.data != nullptr ? calloc((size_t)(ld * local.columns), 16) : nullptr;
        toroid_matrix_destroy(reference.matrix);
        EXPECT_OK(toroid_matrix_wrap(context, &layout, reference.wrapped, ld, &reference.matrix));
    }
    reference.values = reference.owned_values =
        calloc((size_t)(layout.rows * layout.columns) + 1, sizeof *reference.values);
    EXPECT(reference.values != nullptr);
    const bool is_real = !is_complex_precision(layout.precision);
    for (int64_t i = 0; i < layout.rows * layout.columns; i++) {
        reference.values[i] = random_int(rng, -3, 3);
        reference.values[i] += is_real ? 0 : I * (float)random_int(rng, -3, 3);
    }
    compare_local_elements(&reference, true);
    return reference;
}

struct reference_matrix reference_create_square(toroid_context *context, int64_t n, int64_t block,
                                                uint64_t *rng)
{
    const toroid_layout layout = {
        .rows = n, .columns = n, .block_rows = block, .block_columns = block};
    return reference_create(context, layout, 1, rng);
}

struct reference_matrix reference_create_view(const struct reference_matrix *parent, int64_t row,
                                              int64_t column, int64_t rows, int64_t columns)
{
    struct reference_matrix view = {parent->context,
                                    nullptr,
                                    parent->values + row + column * parent->ld,
                                    rows,
                                    columns,
                                    parent->ld,
                                    nullptr,
                                    nullptr};
    EXPECT_OK(toroid_matrix_view(parent->matrix, (toroid_window){row, column, rows, columns},
                                 &view.matrix));
    return view;
}

void reference_destroy(struct reference_matrix *reference)
{
    toroid_matrix_destroy(reference->matrix);
    free(reference->owned_values);
    free(reference->wrapped);
}

void reference_store(const struct reference_matrix *reference)
{
    compare_local_elements(reference, true);
}

void reference_gather(struct reference_matrix *reference)
{
    const toroid_precision precision = toroid_matrix_layout(reference->matrix).precision;
    const toroid_local local = toroid_matrix_local(reference->matrix);
    const int64_t count = reference->rows * reference->columns;
    memset(reference->values, 0, (size_t)count * sizeof *reference->values);
    for (int64_t j = 0; j < local.columns; j++) {
        for (int64_t i = 0; i < local.rows; i++) {
            *reference_get_element(reference, toroid_matrix_global_row(reference->matrix, i),
                                   toroid_matrix_global_column(reference->matrix, j)) =
                load_element(precision, local.data, i + j * local.ld);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, reference->values, 2 * (int)count, MPI_UINT64_T, MPI_BOR,
                  MPI_COMM_WORLD);
}

void reference_fill(struct reference_matrix *reference, double complex value)
{
    for (int64_t i = 0; i < reference->rows * reference->columns; i++) {
        reference->values[i % reference->rows + i / reference->rows * reference->ld] = value;
    }
    compare_local_elements(reference, true);
}

void reference_check(const struct reference_matrix *reference)
{
    compare_local_elements(reference, false);
}

double complex reference_get_op_element(const struct reference_matrix *reference, char transpose,
                                        int64_t i, int64_t j)
{
    const double complex value =
        reference->values[transpose == 'N' ? i + j * reference->ld : j + i * reference->ld];
    return transpose == 'C' ? conj(value) : value;
}

void reference_compute(struct blas_args args, const struct reference_matrix *a,
                       const struct reference_matrix *b, struct reference_matrix *c)
{
    const int64_t k = args.transpose[0] == 'N' ? a->columns : a->rows;
    for (int64_t j = 0; j < c->columns; j++) {
        for (int64_t i = 0; i < c->rows; i++) {
            double complex term =
                b == nullptr ? reference_get_op_element(a, args.transpose[0], i, j) : 0;
            for (int64_t l = 0; l < k && b != nullptr; l++) {
                term += reference_get_op_element(a, args.transpose[0], i, l) *
                        reference_get_op_element(b, args.transpose[1], l, j);
            }
            double complex *value = &c->values[i + j * c->ld];
            *value = (args.alpha != 0 ? args.alpha * term : 0) +
                     (args.beta != 0 ? args.beta * *value : 0);
        }
    }
}

void reference_apply(struct blas_args args, const struct reference_matrix *a,
                     const struct reference_matrix *b, struct reference_matrix *c,
                     toroid_request **request)
{
    reference_compute(args, a, b, c);
    const toroid_scalar alpha = make_scalar(args.alpha);
    const toroid_scalar beta = make_scalar(args.beta);
    const toroid_transpose transpose_a = (toroid_transpose)args.transpose[0];
    const toroid_transpose transpose_b = (toroid_transpose)args.transpose[1];
    if (b == nullptr) {
        EXPECT_OK(request == nullptr
                      ? toroid_add(c->context, transpose_a, alpha, a->matrix, beta, c->matrix)
                      : toroid_add_async(c->context, transpose_a, alpha, a->matrix, beta, c->matrix,
                                         request));
    } else if (request == nullptr) {
        EXPECT_OK(toroid_gemm(c->context, transpose_a, transpose_b, alpha, a->matrix, b->matrix,
                              beta, c->matrix));
    } else {
        EXPECT_OK(toroid_gemm_async(c->context, transpose_a, transpose_b, alpha, a->matrix,
                                    b->matrix, beta, c->matrix, request));
    }
}

void run_and_compare(struct blas_args args, const struct reference_matrix *a,
                     const struct reference_matrix *b, struct reference_matrix *c)
{
    for (int is_async = 0; is_async <= 1; is_async++) {
        /* NaN shows that C is not read, and keeps the first run's result from hiding a failure. */
        if (args.beta == 0) {
            reference_fill(c, NAN);
        }
        toroid_request *request = nullptr;
        reference_apply(args, a, b, c, is_async ? &request : nullptr);
        EXPECT(!is_async || toroid_wait(request) == TOROID_SUCCESS);
        reference_check(c);
    }
}

void check_small_gemm(toroid_context *context)
{
    uint64_t rng = 1;
    struct reference_matrix a = reference_create_square(context, 13, 2, &rng);
    struct reference_matrix c = reference_create_square(context, 13, 3, &rng);
    run_and_compare((struct blas_args){"TN", 2, 1}, &a, &a, &c);
    reference_destroy(&a);
    reference_destroy(&c);
}
