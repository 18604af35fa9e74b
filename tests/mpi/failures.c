/* An error on one rank fails the call on all, modifies nothing, and leaves the context usable. */
#include "tests/mpi/reference_matrix.h"

static void invalid_operands_are_rejected(void)
{
    uint64_t rng = 1;
    const bool is_failing_rank = rank == ranks - 1;
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix a = reference_create_square(context, 6, 2, &rng);
    struct reference_matrix c = reference_create_square(context, 6, 2, &rng);
    struct reference_matrix thin = reference_create_view(&a, 0, 0, 6, 5);
    struct reference_matrix single = reference_create(
        context, (toroid_layout){.precision = 's', .rows = 6, .columns = 6}, 0, &rng);
    const struct {
        const toroid_matrix *a;
        char transpose;
        toroid_scalar alpha;
        const char *substring;
    } invalid_inputs[] = {
        {nullptr, 'N', ONE, "A is NULL"},
        {thin.matrix, 'N', ONE, "op(A) is 6x5 but op(B) is 6x6"},
        {thin.matrix, 'T', ONE, "is 5x6 but C is 6x6"},
        {single.matrix, 'N', ONE, "A has precision 's'"},
        {c.matrix, 'N', ONE, "A overlaps C"},
        {a.matrix, 'X', ONE, "transpose_a is 88"},
        {a.matrix, 'N', {1, 1}, "alpha is 1+1i"},
        {a.matrix, 'T', ONE, "same arguments"},
        {a.matrix, 'N', {2, 0}, "same arguments"},
    };
    for (size_t i = 0; i < sizeof invalid_inputs / sizeof *invalid_inputs; i++) {
        const toroid_transpose transpose =
            (toroid_transpose)(is_failing_rank ? invalid_inputs[i].transpose : 'N');
        const toroid_scalar alpha = is_failing_rank ? invalid_inputs[i].alpha : ONE;
        const toroid_matrix *left = is_failing_rank ? invalid_inputs[i].a : a.matrix;
        EXPECT_ERROR(toroid_gemm(context, transpose, 'N', alpha, left, a.matrix, ONE, c.matrix),
                     TOROID_ERROR_ARGUMENT, invalid_inputs[i].substring);
        toroid_request *request = nullptr;
        EXPECT_OK(toroid_gemm_async(context, transpose, 'N', alpha, left, a.matrix, ONE, c.matrix,
                                    &request));
        EXPECT_ERROR(toroid_wait(request), TOROID_ERROR_ARGUMENT, invalid_inputs[i].substring);
        reference_check(&c);
    }
    run_and_compare((struct blas_args){"NN", 1, 1}, &a, &a, &c);
    reference_destroy(&thin);
    reference_destroy(&single);
    reference_destroy(&a);
    reference_destroy(&c);
    toroid_context_destroy(context);
}

static void invalid_layouts_are_rejected(void)
{
    toroid_context *context = create_grid_context(0, 0);
    const toroid_layout valid_layout = {.rows = 500, .columns = 500};
    static const struct {
        toroid_layout layout;
        const char *substring;
    } invalid_inputs[] = {
        {{.rows = -1}, "rows is -1"},
        {{.block_columns = -3}, "block_columns is -3"},
        {{.source_row = 99}, "source_row is 99"},
        {{.precision = 'q'}, "precision is 113"},
        {{.grid_rows = 7, .grid_columns = 11}, "grid 7x11 does not fit"},
        {{.rows = 500, .columns = 501}, "same arguments"},
    };
    toroid_matrix *matrix = nullptr;
    for (size_t i = 0; i < sizeof invalid_inputs / sizeof *invalid_inputs; i++) {
        EXPECT_ERROR(toroid_matrix_create(
                         context, rank == 1 ? &invalid_inputs[i].layout : &valid_layout, &matrix),
                     TOROID_ERROR_ARGUMENT, invalid_inputs[i].substring);
        EXPECT(matrix == nullptr);
    }
    static double data[500 * 500];
    EXPECT_ERROR(toroid_matrix_wrap(context, &valid_layout, data, rank == 1 ? 3 : 500, &matrix),
                 TOROID_ERROR_ARGUMENT, "ld is 3 on rank 1");
    EXPECT_ERROR(
        toroid_matrix_wrap(context, &valid_layout, rank == 1 ? nullptr : data, 500, &matrix),
        TOROID_ERROR_ARGUMENT, "data is NULL on rank 1");
    EXPECT_ERROR(toroid_matrix_create(
                     context, &(toroid_layout){.rows = 1L << 40, .columns = 1L << 40}, &matrix),
                 TOROID_ERROR_MEMORY, "GiB");
    toroid_matrix *view = nullptr;
    EXPECT_OK(toroid_matrix_create(context, &valid_layout, &matrix));
    EXPECT_ERROR(toroid_matrix_view(matrix, (toroid_window){1, 0, 500, 1}, &view),
                 TOROID_ERROR_ARGUMENT, "outside");
    toroid_matrix_destroy(matrix);
    toroid_context_destroy(context);
}

static void invalid_options_are_rejected(void)
{
    static const struct {
        toroid_options options;
        const char *substring;
    } invalid_inputs[] = {
        {{.grid_rows = 5, .grid_columns = 5}, "grid 5x5 does not fit 4 ranks"},
        {{.torus_dimensions = 2, .torus = {3, 3}}, "torus of 9 nodes"},
        {{.grid_rows = 2, .grid_columns = 2, .torus_dimensions = 1, .torus = {4}}, "does not fold"},
        {{.method = "magic"}, "method 'magic'"},
        {{.lookahead = 99}, "lookahead is 99"},
        {{.grid_rows = 4, .grid_columns = 1}, "same arguments"},
    };
    for (size_t i = 0; i < sizeof invalid_inputs / sizeof *invalid_inputs; i++) {
        toroid_context *context = nullptr;
        EXPECT_ERROR(toroid_context_create(MPI_COMM_WORLD,
                                           rank == 2 ? &invalid_inputs[i].options : nullptr,
                                           &context),
                     TOROID_ERROR_ARGUMENT, invalid_inputs[i].substring);
    }
}

static void allocation_fails_on_one_rank(void)
{
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD,
                                    &(toroid_options){.method = "summa", .panel = 4096}, &context));
    const toroid_layout layout = {.rows = 12000, .columns = 12000};
    toroid_matrix *a = nullptr;
    toroid_matrix *c = nullptr;
    toroid_matrix *extra = nullptr;
    EXPECT_OK(toroid_matrix_create(context, &layout, &a));
    EXPECT_OK(toroid_matrix_create(context, &layout, &c));
    check_small_gemm(context);
    limit_address_space(rank == 1 ? 8 << 20 : RLIM_INFINITY);
    EXPECT_ERROR(toroid_matrix_create(context, &layout, &extra), TOROID_ERROR_MEMORY,
                 "rank 1 cannot");
    EXPECT_ERROR(toroid_gemm(context, 'N', 'N', ONE, a, a, ONE, c), TOROID_ERROR_MEMORY,
                 "workspace");
    limit_address_space(RLIM_INFINITY);
    check_small_gemm(context);
    toroid_matrix_destroy(a);
    toroid_matrix_destroy(c);
    toroid_context_destroy(context);
}

static void out_of_order_calls_are_rejected(void)
{
    toroid_context *context = nullptr;
    EXPECT_ERROR(toroid_init(MPI_COMM_WORLD), TOROID_ERROR_STATE, "between MPI_Init_thread");
    start_mpi(MPI_THREAD_MULTIPLE);
    EXPECT_ERROR(toroid_context_create(MPI_COMM_WORLD, nullptr, &context), TOROID_ERROR_STATE,
                 "toroid_init");
    EXPECT_OK(toroid_init(MPI_COMM_WORLD));
    EXPECT_OK(toroid_init(MPI_COMM_WORLD));
    EXPECT_OK(toroid_finalize());
    if (rank == 1) {
        EXPECT_OK(toroid_context_create(MPI_COMM_SELF, nullptr, &context));
    }
    EXPECT_ERROR(toroid_finalize(), TOROID_ERROR_STATE, "contexts left: 1");
    toroid_context_destroy(context);
    EXPECT_OK(toroid_finalize());
    EXPECT_ERROR(toroid_finalize(), TOROID_ERROR_STATE, "toroid_init");
}

static void low_thread_level_is_rejected(void)
{
    start_mpi(MPI_THREAD_SINGLE);
    EXPECT_ERROR(toroid_init(MPI_COMM_WORLD), TOROID_ERROR_STATE, "MPI_THREAD_MULTIPLE");
}

const struct test_case failure_cases[] = {
    CASE(invalid_operands_are_rejected),
    CASE(invalid_layouts_are_rejected),
    CASE(invalid_options_are_rejected),
    CASE(allocation_fails_on_one_rank),
    NO_INIT_CASE(out_of_order_calls_are_rejected),
    NO_INIT_CASE(low_thread_level_is_rejected),
    {nullptr, nullptr, false},
};
