/* GEMV, the normal operator, and the operations on vectors. */
#include <math.h>
#include <stdlib.h>

#include "tests/mpi/random_arguments.h"

/* Copies a row or column vector's reference values into `values`, as a column. */
static struct reference_matrix copy_to_column(const struct reference_matrix *vector, bool is_row,
                                              double complex *values)
{
    struct reference_matrix column = {
        .values = values, .rows = is_row ? vector->columns : vector->rows, .columns = 1};
    for (int64_t i = 0; i < column.rows; i++) {
        values[i] = vector->values[is_row ? i * vector->ld : i];
    }
    return column;
}

static void check_gemv(toroid_context *context, toroid_layout layout, struct blas_args args,
                       uint64_t *rng)
{
    const char transpose = args.transpose[0];
    const bool is_row[2] = {random_int(rng, 0, 1), random_int(rng, 0, 1)};
    const int64_t lengths[2] = {layout.columns, layout.rows};
    struct submatrix_fixture a =
        create_random_operand(context, layout, transpose != 'N', true, rng);
    struct submatrix_fixture vectors[2];
    for (int i = 0; i < 2; i++) {
        layout.rows = lengths[i];
        layout.columns = 1;
        vectors[i] = create_random_operand(context, layout, is_row[i], true, rng);
    }
    struct reference_matrix *y = &vectors[1].view;
    for (int is_async = 0; is_async <= 1; is_async++) {
        static double complex values[2][1000];
        if (args.beta == 0) {
            reference_fill(y, NAN);
        }
        const struct reference_matrix x = copy_to_column(&vectors[0].view, is_row[0], values[0]);
        struct reference_matrix result = copy_to_column(y, is_row[1], values[1]);
        reference_compute(args, &a.view, &x, &result);
        for (int64_t i = 0; i < result.rows; i++) {
            y->values[is_row[1] ? i * y->ld : i] = result.values[i];
        }
        const toroid_scalar alpha = make_scalar(args.alpha);
        const toroid_scalar beta = make_scalar(args.beta);
        const toroid_matrix *input = vectors[0].view.matrix;
        toroid_request *request = nullptr;
        EXPECT_OK(is_async ? toroid_gemv_async(context, (toroid_transpose)transpose, alpha,
                                               a.view.matrix, input, beta, y->matrix, &request)
                           : toroid_gemv(context, (toroid_transpose)transpose, alpha, a.view.matrix,
                                         input, beta, y->matrix));
        EXPECT(!is_async || toroid_wait(request) == TOROID_SUCCESS);
        reference_check(y);
    }
    submatrix_destroy(&a);
    submatrix_destroy(&vectors[0]);
    submatrix_destroy(&vectors[1]);
}

static void check_normal(toroid_context *context, toroid_layout layout, double complex shift,
                         uint64_t *rng)
{
    static double complex values[1000];
    struct submatrix_fixture a = create_random_operand(context, layout, false, true, rng);
    struct reference_matrix intermediate = {.values = values, .rows = layout.columns, .columns = 1};
    layout.columns = 1;
    struct submatrix_fixture x = create_random_operand(context, layout, false, true, rng);
    struct submatrix_fixture y = create_random_operand(context, layout, false, true, rng);
    for (int is_async = 0; is_async <= 1; is_async++) {
        reference_fill(&y.view, NAN);
        reference_compute((struct blas_args){"CN", 1, 0}, &a.view, &x.view, &intermediate);
        reference_compute((struct blas_args){"NN", 1, 0}, &a.view, &intermediate, &y.view);
        reference_compute((struct blas_args){"NN", shift, 1}, &x.view, nullptr, &y.view);
        toroid_request *request = nullptr;
        EXPECT_OK(is_async ? toroid_normal_async(context, a.view.matrix, make_scalar(shift),
                                                 x.view.matrix, y.view.matrix, &request)
                           : toroid_normal(context, a.view.matrix, make_scalar(shift),
                                           x.view.matrix, y.view.matrix));
        EXPECT(!is_async || toroid_wait(request) == TOROID_SUCCESS);
        reference_check(&y.view);
    }
    submatrix_destroy(&a);
    submatrix_destroy(&x);
    submatrix_destroy(&y);
}

static void check_dot_norm_axpy(toroid_context *context, toroid_layout layout, double complex alpha,
                                uint64_t *rng)
{
    layout.rows = random_int(rng, 0, 2) == 0 ? 1 : layout.rows;
    layout.columns = random_int(rng, 0, 2) == 0 ? 1 : layout.columns % 50;
    struct submatrix_fixture x = create_random_operand(context, layout, false, true, rng);
    struct submatrix_fixture y = create_random_operand(context, layout, false, true, rng);
    double complex sums[2] = {0, 0};
    for (int64_t i = 0; i < layout.rows * layout.columns; i++) {
        const double complex value = x.view.values[i % layout.rows + i / layout.rows * x.view.ld];
        sums[0] += conj(value) * value;
        sums[1] += conj(value) * y.view.values[i % layout.rows + i / layout.rows * y.view.ld];
    }
    toroid_scalar dot;
    double norm = 0;
    EXPECT_OK(toroid_dot(context, x.view.matrix, y.view.matrix, &dot));
    EXPECT_OK(toroid_norm(context, x.view.matrix, &norm));
    /* Each column's norm is rounded to the vector's precision. */
    EXPECT(dot.real + I * dot.imaginary == sums[1] &&
           fabs(norm - sqrt(creal(sums[0]))) <= 1e-6 * norm);
    reference_compute((struct blas_args){"NN", alpha, 1}, &x.view, nullptr, &y.view);
    EXPECT_OK(toroid_axpy(context, make_scalar(alpha), x.view.matrix, y.view.matrix));
    submatrix_destroy(&x);
    submatrix_destroy(&y);
}

static void random_vector_operations_match_reference(void)
{
    const long trial_count = get_trial_count(120);
    for (int trial = 0; trial < trial_count; trial++) {
        uint64_t rng = 1000000 * (uint64_t)ranks + trial;
        /* Large problems are split among workers. The context's method must not affect these
         * routines. */
        const bool is_large = trial % 13 == 0;
        const int rows = draw_divisor(&rng, ranks);
        const toroid_options options = {rows, ranks / rows,
                                        .method = trial % 2 ? "symmetric" : "mesh",
                                        .message_bytes = random_int(&rng, 100, 3000)};
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &options, &context));
        toroid_context_set_overlap(context, trial % 5 != 0);
        toroid_layout layout = {.precision =
                                    (toroid_precision)(is_large ? "dzdz" : "sdcz")[trial % 4]};
        layout.rows = is_large ? random_int(&rng, 500, 700) : random_size(&rng, 0, 70);
        layout.columns = is_large ? random_int(&rng, 500, 700) : random_size(&rng, 0, 70);
        layout.block_rows = layout.block_columns = random_size(&rng, 1, 24);
        struct blas_args args = {{"NTC"[trial / 4 % 3], 'N'}, 0, 0};
        args.alpha = draw_scalar(&rng, layout.precision);
        args.beta = draw_scalar(&rng, layout.precision);
        check_gemv(context, layout, args, &rng);
        check_normal(context, layout, args.alpha, &rng);
        check_dot_norm_axpy(context, layout, args.alpha, &rng);
        toroid_context_destroy(context);
    }
}

static void vector_operations_handle_edge_cases(void)
{
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix a = reference_create_square(context, 6, 2, &rng);
    struct reference_matrix pair =
        reference_create(context, (toroid_layout){'d', 6, 2, .block_rows = 1}, 0, &rng);
    struct reference_matrix x = reference_create_view(&pair, 0, 0, 6, 1);
    struct reference_matrix y = reference_create_view(&pair, 0, 1, 6, 1);
    EXPECT_ERROR(
        toroid_gemv(context, 'N', ONE, a.matrix, rank == 1 ? pair.matrix : x.matrix, ONE, y.matrix),
        TOROID_ERROR_ARGUMENT, "x is 6x2; it must be a row or column of 6");
    EXPECT_ERROR(toroid_gemv(context, 'N', ONE, a.matrix, x.matrix, ONE, x.matrix),
                 TOROID_ERROR_ARGUMENT, "x overlaps y");
    EXPECT_ERROR(toroid_normal(context, a.matrix, ONE, x.matrix, nullptr), TOROID_ERROR_ARGUMENT,
                 "y is NULL");
    EXPECT_ERROR(toroid_normal(context, pair.matrix, ONE, x.matrix, a.matrix),
                 TOROID_ERROR_ARGUMENT, "y is 6x6; it must be a column of A's 6 rows");
    EXPECT_ERROR(toroid_dot(context, x.matrix, a.matrix, &(toroid_scalar){0}),
                 TOROID_ERROR_ARGUMENT, "but y is 6x6");
    EXPECT_ERROR(toroid_norm(context, rank == 1 ? x.matrix : y.matrix, &(double){0}),
                 TOROID_ERROR_ARGUMENT, "same arguments");
    for (int i = 0; i < 3; i++) {
        const double value = (double[]){1e300, 1e-300, NAN}[i];
        double norm = 0;
        reference_fill(&x, value);
        EXPECT_OK(toroid_norm(context, x.matrix, &norm));
        EXPECT(isnan(value) ? isnan(norm) : fabs(norm / value - sqrt(6)) < 1e-15);
    }
    reference_destroy(&x);
    reference_destroy(&y);
    reference_destroy(&pair);
    reference_destroy(&a);
    toroid_context_destroy(context);
}

/* Several batches of columns, with and without gaps between them, and a norm above FLT_MAX. */
static void reductions_handle_short_columns(void)
{
    uint64_t rng = 6;
    toroid_context *context = create_grid_context(1, ranks);
    for (int trial = 0; trial < 12; trial++) {
        const toroid_layout layout = {"sdcz"[trial % 4], 1 + trial / 4, .columns = 9001};
        struct reference_matrix x = reference_create(context, layout, 0, &rng);
        struct reference_matrix y = reference_create(context, layout, 3, &rng);
        double complex expected_dot = 0;
        double expected_square = 0;
        for (int64_t i = 0; i < layout.rows * layout.columns; i++) {
            expected_dot += conj(x.values[i]) * y.values[i];
            expected_square += creal(conj(y.values[i]) * y.values[i]);
        }
        toroid_scalar dot;
        double norm = 0;
        EXPECT_OK(toroid_dot(context, x.matrix, y.matrix, &dot));
        EXPECT(dot.real == creal(expected_dot) && dot.imaginary == cimag(expected_dot));
        EXPECT_OK(toroid_norm(context, y.matrix, &norm));
        EXPECT(fabs(norm / sqrt(expected_square) - 1) < 1e-13);
        reference_fill(&x, 0x1p126);
        EXPECT_OK(toroid_norm(context, x.matrix, &norm));
        EXPECT(fabs(norm / 0x1p126 / sqrt((double)(layout.rows * layout.columns)) - 1) < 1e-13);
        reference_destroy(&x);
        reference_destroy(&y);
    }
    toroid_context_destroy(context);
}

const struct test_case vector_cases[] = {CASE(reductions_handle_short_columns),
                                         CASE(random_vector_operations_match_reference),
                                         CASE(vector_operations_handle_edge_cases),
                                         {nullptr, nullptr, false}};
