/* Results of random operations, and of the small inputs that expose bugs in similar libraries. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/mpi/random_arguments.h"

static void check_random_operation(toroid_context *context, int trial, bool allow_c_rank_map,
                                   uint64_t *rng)
{
    const toroid_precision precision = (toroid_precision) "sdcz"[trial % 4];
    struct blas_args args = {{"NTC"[trial / 4 % 3], "NTC"[trial / 12 % 3]}, 0, 0};
    args.alpha = draw_scalar(rng, precision);
    args.beta = draw_scalar(rng, precision);
    const bool is_geadd = random_int(rng, 0, 3) == 0;
    const int max_extent = trial % 31 == 0 ? 200 : 50;
    const int m = random_size(rng, 0, max_extent);
    const int n = random_size(rng, 0, max_extent);
    const int k = is_geadd ? n : random_size(rng, 0, 2 * max_extent);
    const int sizes[3][2] = {{m, k}, {k, n}, {m, n}};
    toroid_layout layout = {.precision = precision, .block_rows = random_size(rng, 1, 24)};
    layout.block_columns = layout.block_rows;
    struct submatrix_fixture operands[3];
    for (int i = 0; i < 3; i++) {
        layout.rows = sizes[i][0];
        layout.columns = sizes[i][1];
        operands[i] = create_random_operand(context, layout, i < 2 && args.transpose[i] != 'N',
                                            i < 2 || allow_c_rank_map, rng);
    }
    if (args.alpha == 0) {
        reference_fill(&operands[0].parent, NAN);
    }
    run_and_compare(args, &operands[0].view, is_geadd ? nullptr : &operands[1].view,
                    &operands[2].view);
    for (int i = 0; i < 3; i++) {
        submatrix_destroy(&operands[i]);
    }
}

/* Multiplies A, in any layout, by its transpose with the context's method. */
static void check_same_array_gemm(toroid_context *context, int trial, uint64_t *rng)
{
    const toroid_precision precision = (toroid_precision) "sdcz"[trial % 4];
    static const char *const pairs[] = {"NT", "TN", "NC", "CN"};
    struct blas_args args = {{pairs[trial / 4 % 4][0], pairs[trial / 4 % 4][1]}, 0, 0};
    args.alpha = draw_scalar(rng, precision) + 3;
    args.beta = draw_scalar(rng, precision);
    toroid_layout layout = {
        .precision = precision, .rows = random_int(rng, 1, 90), .columns = random_int(rng, 1, 90)};
    layout.block_rows = layout.block_columns = random_size(rng, 1, 30);
    struct submatrix_fixture a =
        create_random_operand(context, layout, args.transpose[0] != 'N', true, rng);
    layout.columns = layout.rows;
    struct reference_matrix c = reference_create(context, layout, 0, rng);
    run_and_compare(args, &a.view, &a.view, &c);
    submatrix_destroy(&a);
    reference_destroy(&c);
}

/* Requires a square rank count. */
static void symmetric_and_sd_cannon_match_reference(void)
{
    const long trial_count = get_trial_count(192) / 3;
    for (int trial = 0; trial < trial_count; trial++) {
        uint64_t rng = (uint64_t)trial;
        toroid_options options = {.method = trial / 16 % 2 == 0 ? "symmetric" : "sd-cannon",
                                  .panel = random_int(&rng, 0, 30),
                                  .message_bytes = 500};
        if (ranks == 16) {
            options.torus_dimensions = 4;
            memcpy(options.torus, (int[]){2, 2, 2, 2}, 4 * sizeof(int));
        }
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &options, &context));
        toroid_context_set_overlap(context, trial % 5 != 0);
        check_same_array_gemm(context, trial, &rng);
        EXPECT(strcmp(toroid_latest_plan(context).method, options.method) == 0);
        toroid_context_destroy(context);
    }
}

static void random_operations_match_reference(void)
{
    const long trial_count = get_trial_count(216);
    for (int trial = 0; trial < trial_count; trial++) {
        uint64_t rng = 1000000 * (uint64_t)ranks + trial;
        const toroid_options options = draw_options(&rng, METHODS, 5);
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &options, &context));
        toroid_context_set_overlap(context, trial % 5 != 0);
        check_random_operation(context, trial, strcmp(options.method, "cannon") != 0, &rng);
        toroid_context_destroy(context);
    }
}

/* A GEMM on whole matrices with one block size; k < 0 selects GEADD. */
struct shape {
    char precision;
    int m, n, k, block;
};

static void check_shape(toroid_context *context, struct shape shape, struct blas_args args)
{
    uint64_t rng = (uint64_t)shape.m;
    const int k = shape.k < 0 ? shape.n : shape.k;
    const int sizes[3][2] = {{shape.m, k}, {k, shape.n}, {shape.m, shape.n}};
    struct reference_matrix operands[3];
    for (int i = 0; i < 3; i++) {
        const bool is_transposed = i < 2 && args.transpose[i] != 'N';
        const toroid_layout layout = {.precision = (toroid_precision)shape.precision,
                                      .rows = sizes[i][is_transposed],
                                      .columns = sizes[i][!is_transposed],
                                      .block_rows = shape.block,
                                      .block_columns = shape.block};
        operands[i] = reference_create(context, layout, 1, &rng);
    }
    run_and_compare(args, &operands[0], shape.k < 0 ? nullptr : &operands[1], &operands[2]);
    for (int i = 0; i < 3; i++) {
        reference_destroy(&operands[i]);
    }
}

static void degenerate_shapes_match_reference(void)
{
    static const struct shape shapes[] = {
        {'d', 2, 2, 2, 1},  {'d', 2, 2, 2, 2},  {'d', 2, 2, 0, 1},   {'d', 0, 2, 2, 1},
        {'d', 2, 0, 2, 1},  {'d', 1, 1, 1, 1},  {'z', 1, 1, 1, 1},   {'c', 3, 3, 3, 1},
        {'d', 3, 1, -1, 1}, {'d', 1, 3, -1, 1}, {'d', 98, 1, -1, 7}, {'z', 6, 5, -1, 5},
    };
    static const struct blas_args args[] = {{"NN", 1, 0}, {"TN", 1, 0}, {"CN", 1, 0},
                                            {"NC", 1, 2}, {"NN", 0, 0}, {"TT", 0, 2}};
    toroid_context *context = create_grid_context(0, 0);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        for (size_t j = 0; j < sizeof args / sizeof *args; j++) {
            check_shape(context, shapes[i], args[j]);
        }
    }
    toroid_context_destroy(context);
}

static void every_method_handles_one_element(void)
{
    for (const char *const *method = METHODS; *method != nullptr; method++) {
        uint64_t rng = 2;
        toroid_context *context = nullptr;
        EXPECT_OK(
            toroid_context_create(MPI_COMM_SELF, &(toroid_options){.method = *method}, &context));
        struct reference_matrix a = reference_create_square(context, 1, 1, &rng);
        struct reference_matrix c = reference_create_square(context, 1, 1, &rng);
        reference_fill(&a, 3);
        run_and_compare((struct blas_args){"NT", 2, 0}, &a, &a, &c);
        reference_destroy(&a);
        reference_destroy(&c);
        toroid_context_destroy(context);
    }
}

static void blas_agrees_with_a_triple_loop(void)
{
    toroid_context *context = create_grid_context(0, 0);
    for (int n = 100, trial = 0; n <= 500; n += 40, trial++) {
        check_shape(context, (struct shape){"dsdzdc"[trial % 6], n, n + 1, n - 1, 64},
                    (struct blas_args){{"TN"[trial % 2], "NT"[trial / 2 % 2]}, 1, 0});
    }
    toroid_context_destroy(context);
}

/* Long enough that the planner splits C into partitions by default. */
static void thin_shapes_match_reference(void)
{
    toroid_context *context = create_grid_context(0, 0);
    check_shape(context, (struct shape){'d', 150000, 2, 3, 1}, (struct blas_args){"TN", 1, 1});
    check_shape(context, (struct shape){'z', 2, 70000, 40, 7}, (struct blas_args){"NC", 1, 0});
    check_shape(context, (struct shape){'d', 1500, 1100, -1, 3}, (struct blas_args){"TN", 2, 1});
    toroid_context_destroy(context);
}

static void reused_workspace_does_not_propagate_nan(void)
{
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(ranks, 1);
    struct reference_matrix a = reference_create(
        context, (toroid_layout){.rows = 8, .columns = 2, .block_rows = 4}, 0, &rng);
    struct reference_matrix c = reference_create_square(context, 2, 1, &rng);
    reference_fill(&a, NAN);
    run_and_compare((struct blas_args){"TN", 1, 0}, &a, &a, &c);
    reference_fill(&a, 1);
    run_and_compare((struct blas_args){"TN", 1, 0}, &a, &a, &c);
    EXPECT(c.values[3] == 8);
    reference_destroy(&a);
    reference_destroy(&c);
    toroid_context_destroy(context);
}

/* A, B and C are views of `parents`; each window is {row, column, rows, columns}. */
static void check_views(struct blas_args args, struct reference_matrix *const *parents,
                        const int (*windows)[4])
{
    struct reference_matrix views[3];
    for (int i = 0; i < 3; i++) {
        views[i] = reference_create_view(parents[i], windows[i][0], windows[i][1], windows[i][2],
                                         windows[i][3]);
    }
    run_and_compare(args, &views[0], &views[1], &views[2]);
    for (int i = 0; i < 3; i++) {
        reference_check(parents[i]);
        reference_destroy(&views[i]);
    }
}

static void gemm_supports_views(void)
{
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix small[3];
    for (int i = 0; i < 3; i++) {
        small[i] = reference_create_square(context, 8, 2, &rng);
    }
    struct reference_matrix *const separate[] = {&small[0], &small[1], &small[2]};
    const int offset_windows[3][4] = {{0, 3, 3, 3}, {2, 3, 1, 3}, {0, 2, 3, 1}};
    check_views((struct blas_args){"NT", 1, 1}, separate, offset_windows);
    check_views((struct blas_args){"NT", 1, 0.5}, separate, offset_windows);
    for (int tile = 0; tile < 12; tile += 5) {
        const toroid_layout layout = {.rows = 30,
                                      .columns = 30,
                                      .block_rows = 4,
                                      .block_columns = 4,
                                      .tile_rows = tile,
                                      .tile_columns = tile};
        struct reference_matrix lu = reference_create(context, layout, 0, &rng);
        check_views((struct blas_args){"NN", -1, 1}, (struct reference_matrix *[]){&lu, &lu, &lu},
                    (const int[][4]){{7, 0, 23, 7}, {0, 7, 7, 23}, {7, 7, 23, 23}});
        reference_destroy(&lu);
    }
    for (int i = 0; i < 3; i++) {
        reference_destroy(&small[i]);
    }
    toroid_context_destroy(context);
}

static void gemm_supports_huge_leading_dimension(void)
{
    const int64_t ld = INT64_C(1) << 30;
    const size_t bytes = 3 * (size_t)ld * sizeof(double);
    double *data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(data != MAP_FAILED);
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(ranks, 1);
    const toroid_layout layout = {.rows = 1, .columns = 3};
    struct reference_matrix wide = reference_create(context, layout, 0, &rng);
    struct reference_matrix square = reference_create_square(context, 3, 1, &rng);
    struct reference_matrix plain = reference_create(context, layout, 0, &rng);
    toroid_matrix_destroy(wide.matrix);
    EXPECT_OK(toroid_matrix_wrap(context, &layout, data, ld, &wide.matrix));
    run_and_compare((struct blas_args){"NN", 1, 0}, &plain, &square, &wide);
    run_and_compare((struct blas_args){"TN", 1, 0}, &wide, &wide, &square);
    reference_destroy(&wide);
    reference_destroy(&square);
    reference_destroy(&plain);
    toroid_context_destroy(context);
    munmap(data, bytes);
}

/* Hard-codes ScaLAPACK's documented distribution, since reference matrices rely on Toroid's global
 * indices. */
static void local_storage_is_block_cyclic(void)
{
    toroid_context *context = create_grid_context(2, 3);
    const toroid_layout layout = {.rows = 9,
                                  .columns = 9,
                                  .block_rows = 2,
                                  .block_columns = 2,
                                  .first_rows = 1,
                                  .source_row = 1,
                                  .source_column = 2};
    static const int rows[2][6] = {{1, 2, 5, 6, -1}, {0, 3, 4, 7, 8, -1}};
    static const int columns[3][5] = {{2, 3, 8, -1}, {4, 5, -1}, {0, 1, 6, 7, -1}};
    toroid_matrix *matrix = nullptr;
    EXPECT_OK(toroid_matrix_create(context, &layout, &matrix));
    const toroid_local local = toroid_matrix_local(matrix);
    EXPECT(rows[rank / 3][local.rows] == -1 && columns[rank % 3][local.columns] == -1);
    for (int i = 0; i < local.rows * local.columns; i++) {
        EXPECT(toroid_matrix_global_row(matrix, i % local.rows) == rows[rank / 3][i % local.rows]);
        EXPECT(toroid_matrix_global_column(matrix, i / local.rows) ==
               columns[rank % 3][i / local.rows]);
    }
    toroid_matrix_destroy(matrix);
    toroid_context_destroy(context);
}

const struct test_case gemm_cases[] = {
    CASE(random_operations_match_reference),
    CASE(symmetric_and_sd_cannon_match_reference),
    CASE(every_method_handles_one_element),
    CASE(degenerate_shapes_match_reference),
    CASE(blas_agrees_with_a_triple_loop),
    CASE(thin_shapes_match_reference),
    CASE(reused_workspace_does_not_propagate_nan),
    CASE(gemm_supports_views),
    CASE(gemm_supports_huge_leading_dimension),
    CASE(local_storage_is_block_cyclic),
    {nullptr, nullptr, false},
};
