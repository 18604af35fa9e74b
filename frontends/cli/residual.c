/* Compares C x with the sum of the routine's terms times x, for a random x, in extended precision.
 *
 * Row i is measured against a sum over the terms, in Euclidean norms, which bounds that row of the
 * rounding error in units of the tolerance. The term s F counts as |s| |F_i|, s F G as
 * |s| |F_i| |G|, and s F G H... as |s| |F_i| |G H... x|, since G H... is never formed.
 *
 * No inverse is applied. For C = s F^-1 G, F C x is compared with s G x, which gives the backward
 * error, and F C counts as a term. */
#include "frontends/cli/residual.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/cli/elements.h"

/* One row's product with a vector, and the square of the row's norm. */
struct row_sum {
    long double real, imaginary, norm_squared;
};

enum { REDUCTION_BATCH_SIZE = 1 << 16 };

static void sum_over_ranks(struct row_sum *sums, int64_t count)
{
    for (int64_t offset = 0; offset < count; offset += REDUCTION_BATCH_SIZE) {
        const int64_t batch =
            count - offset < REDUCTION_BATCH_SIZE ? count - offset : REDUCTION_BATCH_SIZE;
        MPI_Allreduce(MPI_IN_PLACE, sums + offset, 3 * (int)batch, MPI_LONG_DOUBLE, MPI_SUM,
                      MPI_COMM_WORLD);
    }
}

static void add_product(struct row_sum *sum, toroid_scalar factor, const struct row_sum *x)
{
    /* Sparse files are full of zeroes, and extended precision is slow. */
    if (is_zero(factor)) {
        return;
    }
    const long double real = factor.real;
    const long double imaginary = factor.imaginary;
    sum->real += real * x->real - imaginary * x->imaginary;
    sum->imaginary += real * x->imaginary + imaginary * x->real;
    sum->norm_squared += real * real + imaginary * imaginary;
}

/* Adds to y = factor x the part that is due to one stored element, of the referenced triangle. */
static void add_element(const struct factor *factor, toroid_scalar value, const int64_t *index,
                        const struct row_sum *x, struct row_sum *y)
{
    const int64_t row = index[factor->transposed];
    const int64_t column = index[!factor->transposed];
    const bool is_hermitian = factor->structure == MATRIX_HERMITIAN;
    value.imaginary *= factor->conjugated ? -1 : 1;
    if (row == column && (is_hermitian || factor->has_unit_diagonal)) {
        value = toroid_real(is_hermitian ? value.real : 1);
    }
    add_product(&y[row], value, &x[column]);
    if (row != column && (is_hermitian || factor->structure == MATRIX_SYMMETRIC)) {
        value.imaginary *= is_hermitian ? -1 : 1;
        add_product(&y[column], value, &x[row]);
    }
}

/* y = factor x. */
static void multiply_vector(const struct factor *factor, const struct row_sum *x, struct row_sum *y)
{
    const toroid_matrix *matrix = factor->matrix;
    const toroid_layout layout = toroid_matrix_layout(matrix);
    const toroid_local local = toroid_matrix_local(matrix);
    memset(y, 0, (size_t)factor->rows * sizeof *y);
    for (struct row_batch batch = {}; next_row_batch(matrix, &local, &batch);) {
        for (int64_t j = 0; j < local.columns; j++) {
            const int64_t column = toroid_matrix_global_column(matrix, j);
            for (int64_t i = 0; i < batch.count; i++) {
                if (is_in_triangle(factor->uplo, batch.global[i], column)) {
                    add_element(factor,
                                get_local_element(layout.precision, &local, batch.first + i, j),
                                (int64_t[]){batch.global[i], column}, x, y);
                }
            }
        }
    }
    sum_over_ranks(y, factor->rows);
}

static double get_modulus(toroid_scalar scalar)
{
    return hypot(scalar.real, scalar.imaginary);
}

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): no matrix has a negative extent. */
/* Returns the square of the norm of `vector` itself, or of the matrix whose rows it sums. */
static long double compute_norm_squared(const struct row_sum *vector, int64_t length,
                                        bool of_matrix)
{
    long double sum = 0;
    for (const struct row_sum *row = vector; row < vector + length; row++) {
        sum +=
            of_matrix ? row->norm_squared : row->real * row->real + row->imaginary * row->imaginary;
    }
    return sum;
}

/* Adds the term times x to the difference, and if `adds_scale` is set, its bound to the scale. */
static void add_term(const struct term *term, bool adds_scale, struct residual *residual)
{
    const int64_t m = residual->row_count;
    const struct row_sum *x = residual->probe;
    struct row_sum *y = residual->products;
    int64_t length = residual->column_count;
    long double right_norm_squared = 1;
    for (int i = term->factor_count - 1; i >= 0; i--) {
        const struct factor *factor = &term->factors[i];
        /* --same-array can give shapes that do not match, which the library then reports. */
        if (factor->columns != length || (i == 0 && factor->rows != m)) {
            return;
        }
        multiply_vector(factor, x, y);
        x = y;
        length = factor->rows;
        y += length;
        if (i == 1) {
            right_norm_squared = compute_norm_squared(x, length, term->factor_count == 2);
        }
    }
    for (int64_t i = 0; i < m; i++) {
        struct row_sum *sum = &residual->difference[i];
        const long double scale =
            sqrtl(sum->norm_squared) +
            (adds_scale ? get_modulus(term->scalar) * sqrtl(x[i].norm_squared * right_norm_squared)
                        : 0);
        add_product(sum, term->scalar, &x[i]);
        sum->norm_squared = scale * scale;
    }
}

/* NOLINTEND(clang-analyzer-security.ArrayBound) */

/* Removes an inverted factor, which is the first or the last, from `term`, and puts the factor
 * itself on the same side of `result`. */
static void move_inverse(struct term *term, struct term *result)
{
    struct factor *factors = term->factors;
    if (factors[0].is_inverted) {
        *result = (struct term){result->scalar, nullptr, 2, {factors[0], result->factors[0]}};
        memmove(factors, factors + 1, (size_t)--term->factor_count * sizeof *factors);
    } else if (factors[term->factor_count - 1].is_inverted) {
        result->factors[result->factor_count++] = factors[--term->factor_count];
    }
}

bool residual_begin(const struct operation *operation, struct residual *residual)
{
    const toroid_layout c = toroid_matrix_layout(operation->c);
    const bool empty = c.rows == 0 || c.columns == 0;
    const int64_t m = empty ? 0 : c.rows;
    const int64_t n = empty ? 0 : c.columns;
    const int64_t k = empty ? 0 : operation_get_summand_count(operation);
    toroid_machine machine;
    toroid_describe_machine(&machine);
    const size_t count = (size_t)(n + k + 2 * m) + 1;
    const bool fits =
        count * sizeof(struct row_sum) < (size_t)(machine.host_memory / machine.host_ranks / 2);
    struct row_sum *sums = fits ? calloc(count, sizeof *sums) : nullptr;
    const int allocated = sums != nullptr;
    int all_allocated = 0;
    MPI_Allreduce(&allocated, &all_allocated, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (sums == nullptr || !all_allocated) {
        free(sums);
        return false;
    }
    *residual = (struct residual){
        m,
        n,
        sums,
        sums + n,
        sums + n + k + m,
        .result = {toroid_real(-1), nullptr, 1, {operation_make_factor(operation, "C")}}};
    /* Magnitudes near 1 weight columns evenly; unequal ones keep two errors from cancelling. */
    for (int64_t j = 0; j < n; j++) {
        const double random = get_random_element(0, j, 0);
        residual->probe[j].real = random / 2 + copysign(0.5, random);
    }
    struct term term;
    for (int i = 0; !empty && operation_get_term(operation, i, &term); i++) {
        if (!is_zero(term.scalar)) {
            move_inverse(&term, &residual->result);
            add_term(&term, true, residual);
        }
    }
    return true;
}

double residual_end(const struct operation *operation, struct residual *residual)
{
    const toroid_layout c = toroid_matrix_layout(operation->c);
    /* The bound on the underflow error, in units of the tolerance. */
    const long double underflow_bound = (is_single(c.precision) ? FLT_MIN : DBL_MIN) *
                                        sqrtl(c.columns) *
                                        (1 + (long double)operation_get_summand_count(operation)) *
                                        (1 + get_modulus(operation->options->alpha));
    double max_error = 0;
    if (residual->row_count > 0) {
        add_term(&residual->result, residual->result.factor_count > 1, residual);
    }
    for (int64_t i = 0; i < residual->row_count && !isnan(max_error); i++) {
        const struct row_sum *row = &residual->difference[i];
        const long double error =
            hypotl(row->real, row->imaginary) / (sqrtl(row->norm_squared) + underflow_bound);
        max_error =
            isfinite(error) && isfinite(row->norm_squared) ? fmax(max_error, (double)error) : NAN;
    }
    free(residual->probe);
    return max_error;
}

double residual_get_tolerance(const struct operation *operation)
{
    /* BLAS sums runs of up to 512 terms and then the runs. Errors that share a sign across a row
     * are multiplied by random signs in x, so a factor of 4 covers them and complex arithmetic. */
    const double k = (double)operation_get_summand_count(operation);
    const bool single = is_single(toroid_matrix_layout(operation->c).precision);
    return 4 * (single ? FLT_EPSILON : DBL_EPSILON) / 2 * (fmin(k, 512) + k / 128 + 4);
}
