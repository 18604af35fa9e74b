/* toroid_laset, toroid_add_diagonal and toroid_diagonal_sum, and toroid_wait_all on their requests.
 */
#include <stdio.h>

#include "tests/mpi/random_arguments.h"

static void apply_laset(struct reference_matrix *a, toroid_uplo uplo, double complex alpha,
                        double complex beta, toroid_request **request)
{
    for (int64_t j = 0; j < a->columns; j++) {
        for (int64_t i = 0; i < a->rows; i++) {
            if (uplo == TOROID_GENERAL || (uplo == TOROID_LOWER ? i >= j : i <= j)) {
                *reference_get_element(a, i, j) = i == j ? beta : alpha;
            }
        }
    }
    EXPECT_OK(request == nullptr
                  ? toroid_laset(a->context, uplo, make_scalar(alpha), make_scalar(beta), a->matrix)
                  : toroid_laset_async(a->context, uplo, make_scalar(alpha), make_scalar(beta),
                                       a->matrix, request));
}

static void apply_add_diagonal(struct reference_matrix *a, double complex alpha,
                               toroid_request **request)
{
    for (int64_t i = 0; i < a->rows && i < a->columns; i++) {
        *reference_get_element(a, i, i) += alpha;
    }
    EXPECT_OK(request == nullptr
                  ? toroid_add_diagonal(a->context, make_scalar(alpha), a->matrix)
                  : toroid_add_diagonal_async(a->context, make_scalar(alpha), a->matrix, request));
}

static void check_diagonal_sum(const struct reference_matrix *a)
{
    double complex expected = 0;
    for (int64_t i = 0; i < a->rows && i < a->columns; i++) {
        expected += *reference_get_element(a, i, i);
    }
    toroid_scalar sum = {-1, -1};
    EXPECT_OK(toroid_diagonal_sum(a->context, a->matrix, &sum));
    EXPECT(sum.real == creal(expected) && sum.imaginary == cimag(expected));
}

static void random_diagonal_operations_match_reference(void)
{
    toroid_context *context = create_grid_context(0, 0);
    for (int trial = 0; trial < 96; trial++) {
        uint64_t rng = 1000000 * (uint64_t)ranks + trial;
        snprintf(trial_description, sizeof trial_description, "diagonal trial %d", trial);
        toroid_layout layout = {.precision = (toroid_precision) "sdcz"[trial % 4]};
        layout.rows = random_size(&rng, 0, 50);
        layout.columns = random_size(&rng, 0, 50);
        layout.block_rows = layout.block_columns = random_size(&rng, 1, 24);
        struct submatrix_fixture a = create_random_operand(context, layout, false, true, &rng);
        check_diagonal_sum(&a.view);
        if (random_int(&rng, 0, 1)) {
            reference_fill(&a.view, UNREFERENCED);
        }
        toroid_request *requests[2] = {};
        const double complex alpha = draw_scalar(&rng, layout.precision);
        const double complex beta = draw_scalar(&rng, layout.precision);
        const double complex shift = draw_scalar(&rng, layout.precision);
        apply_laset(&a.view, (toroid_uplo) "LUG"[trial % 3], alpha, beta,
                    trial / 12 % 2 ? &requests[0] : nullptr);
        apply_add_diagonal(&a.view, shift, trial / 24 % 2 ? &requests[1] : nullptr);
        check_diagonal_sum(&a.view);
        EXPECT_OK(toroid_wait_all(2, requests));
        EXPECT(requests[0] == nullptr && requests[1] == nullptr);
        submatrix_destroy(&a);
    }
    toroid_context_destroy(context);
}

static void wait_all_reports_the_first_failure(void)
{
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix a = reference_create_square(context, 9, 2, &rng);
    toroid_request *requests[5] = {};
    apply_laset(&a, TOROID_UPPER, 5, 6, &requests[0]);
    EXPECT_OK(toroid_laset_async(context, 'X', ONE, ONE, a.matrix, &requests[2]));
    EXPECT_OK(toroid_add_diagonal_async(context, ONE, nullptr, &requests[3]));
    apply_add_diagonal(&a, 3, &requests[4]);
    EXPECT_INVALID(toroid_wait_all(5, requests), "uplo is ");
    for (int i = 0; i < 5; i++) {
        EXPECT(requests[i] == nullptr);
    }
    reference_check(&a);
    EXPECT_OK(toroid_wait_all(5, requests));
    EXPECT_OK(toroid_wait_all(0, nullptr));
    EXPECT_INVALID(toroid_wait_all(1, nullptr), "requests is NULL");
    EXPECT_INVALID(toroid_wait_all(-1, requests), "count is -1");
    reference_destroy(&a);
    toroid_context_destroy(context);
}

static void invalid_diagonal_arguments_are_rejected(void)
{
    uint64_t rng = 1;
    const bool is_failing_rank = rank == ranks - 1;
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix a = reference_create_square(context, 9, 2, &rng);
    toroid_matrix *missing = is_failing_rank ? nullptr : a.matrix;
    const toroid_scalar imaginary = {1, is_failing_rank};
    toroid_scalar sum;
    EXPECT_INVALID(toroid_laset(context, is_failing_rank ? 'X' : 'G', ONE, ONE, a.matrix),
                   "it must be 'L', 'U' or 'G'");
    EXPECT_INVALID(toroid_laset(context, is_failing_rank ? 'L' : 'G', ONE, ONE, a.matrix),
                   "same arguments");
    EXPECT_INVALID(toroid_laset(context, 'G', ONE, imaginary, a.matrix), "beta is 1+1i");
    EXPECT_INVALID(toroid_laset(context, 'G', ONE, ONE, missing), "A is NULL");
    EXPECT_INVALID(toroid_add_diagonal(context, imaginary, a.matrix), "alpha is 1+1i");
    EXPECT_INVALID(toroid_add_diagonal(context, toroid_real(is_failing_rank), a.matrix),
                   "same arguments");
    EXPECT_INVALID(toroid_diagonal_sum(context, missing, &sum), "A is NULL");
    EXPECT_INVALID(toroid_diagonal_sum(context, a.matrix, is_failing_rank ? nullptr : &sum),
                   "result is NULL");
    reference_check(&a);
    check_diagonal_sum(&a);
    reference_destroy(&a);
    toroid_context_destroy(context);
}

const struct test_case diagonal_cases[] = {
    CASE(random_diagonal_operations_match_reference),
    CASE(wait_all_reports_the_first_failure),
    CASE(invalid_diagonal_arguments_are_rejected),
    {},
};
