/* GEADD: transpositions and redistributions, with every method. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/mpi/random_arguments.h"

static const char *const GEADD_METHODS[] = {"direct", "alltoall", "mesh", "hypercube"};

static toroid_context *create_method_context(const char *method, int64_t message_bytes)
{
    toroid_context *context = nullptr;
    const toroid_options options = {.method = method, .message_bytes = message_bytes};
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &options, &context));
    static int context_count;
    toroid_context_set_overlap(context, ++context_count % 5 != 0);
    return context;
}

/* Mesh needs a square number of ranks, and hypercube a power of four. */
static int count_usable_methods(void)
{
    const int grid_extent = (int)sqrt(ranks);
    return grid_extent * grid_extent != ranks ? 2 : 3 + ((grid_extent & (grid_extent - 1)) == 0);
}

static void check_in_place(struct blas_args args, struct reference_matrix *c)
{
    for (int is_async = 0; is_async <= 1; is_async++) {
        /* The reference loop needs a separate copy of A; Toroid gets the same matrix as A and C. */
        struct reference_matrix a = *c;
        const size_t bytes =
            (size_t)(c->columns > 0 ? c->ld * (c->columns - 1) + c->rows : 0) * sizeof *a.values;
        a.values = malloc(bytes + 1);
        EXPECT(a.values != nullptr);
        memcpy(a.values, c->values, bytes);
        toroid_request *request = nullptr;
        reference_apply(args, &a, nullptr, c, is_async ? &request : nullptr);
        EXPECT(!is_async || toroid_wait(request) == TOROID_SUCCESS);
        reference_check(c);
        free(a.values);
    }
}

static struct submatrix_fixture create_operand(toroid_context *context, toroid_layout layout,
                                               bool transposed, bool is_multi_hop, uint64_t *rng)
{
    if (!is_multi_hop) {
        return create_random_operand(context, layout, transposed, true, rng);
    }
    const int64_t size[2] = {layout.rows, layout.columns};
    layout.rows = size[transposed] + 3;
    layout.columns = size[!transposed] + 3;
    struct submatrix_fixture fixture = {
        .parent = reference_create(context, layout, random_int(rng, 0, 3), rng)};
    fixture.view =
        reference_create_view(&fixture.parent, 2, 2, size[transposed], size[!transposed]);
    return fixture;
}

static void check_random_geadd(int trial, uint64_t *rng)
{
    const int method = trial % count_usable_methods();
    const bool in_place = random_int(rng, 0, 2) == 0;
    /* Large matrices need several steps. */
    const bool is_large = trial % 29 == 0;
    toroid_context *context =
        create_method_context(GEADD_METHODS[method], is_large ? 0 : random_int(rng, 300, 3000));
    toroid_layout layout = {.precision =
                                is_large ? 'z' : (toroid_precision) "sdcz"[random_int(rng, 0, 3)]};
    layout.rows = is_large ? random_int(rng, 700, 900) : random_size(rng, 0, 70);
    layout.columns = in_place || is_large ? layout.rows : random_size(rng, 0, 70);
    layout.block_rows = layout.block_columns = random_size(rng, 1, 24);
    struct blas_args args = {{"TCN"[random_int(rng, 0, method < 2 ? 2 : 1)], 'N'}, 0, 0};
    args.alpha = draw_scalar(rng, layout.precision) + 3 * random_int(rng, 0, 1);
    args.beta = draw_scalar(rng, layout.precision);
    struct submatrix_fixture c = create_operand(context, layout, false, method >= 2, rng);
    if (in_place) {
        check_in_place(args, &c.view);
    } else {
        struct submatrix_fixture a =
            create_operand(context, layout, args.transpose[0] != 'N', method >= 2, rng);
        run_and_compare(args, &a.view, nullptr, &c.view);
        submatrix_destroy(&a);
    }
    EXPECT(args.alpha == 0 || layout.columns == 0 ||
           strcmp(toroid_latest_plan(context).method, GEADD_METHODS[method]) == 0);
    submatrix_destroy(&c);
    toroid_context_destroy(context);
}

static void random_geadd_matches_reference(void)
{
    const long trial_count = get_trial_count(116);
    for (int trial = 0; trial < trial_count; trial++) {
        uint64_t rng = 1000000 * (uint64_t)ranks + trial;
        check_random_geadd(trial, &rng);
    }
}

static void degenerate_transposes_match_reference(void)
{
    static const int shapes[][3] = {{3, 1, 1}, {1, 3, 1}, {98, 1, 7},
                                    {6, 5, 5}, {2, 2, 2}, {1, 1, 1}};
    for (int i = 0; i < 6 * count_usable_methods(); i++) {
        uint64_t rng = i;
        const int *shape = shapes[i % 6];
        toroid_context *context = create_method_context(GEADD_METHODS[i / 6], 0);
        toroid_layout layout = {'z', shape[0], shape[1], shape[2], .block_columns = shape[2]};
        struct reference_matrix a = reference_create(context, layout, 1, &rng);
        layout.rows = shape[1];
        layout.columns = shape[0];
        struct reference_matrix c = reference_create(context, layout, 1, &rng);
        run_and_compare((struct blas_args){"TN", 1, 0}, &a, nullptr, &c);
        run_and_compare((struct blas_args){"CN", 1, 0}, &a, nullptr, &c);
        reference_destroy(&a);
        reference_destroy(&c);
        toroid_context_destroy(context);
    }
}

/* On six ranks. */
static void unsupported_geadd_is_rejected(void)
{
    uint64_t rng = 1;
    toroid_context *context = create_method_context("mesh", 0);
    toroid_layout layout = {.rows = 9, .columns = 9, .block_rows = 2, .block_columns = 2};
    struct reference_matrix parent = reference_create(context, layout, 0, &rng);
    struct reference_matrix shifted[2] = {reference_create_view(&parent, 0, 0, 5, 5),
                                          reference_create_view(&parent, 1, 1, 5, 5)};
    EXPECT_ERROR(toroid_add(context, 'T', ONE, parent.matrix, ZERO, parent.matrix),
                 TOROID_ERROR_ARGUMENT, "method mesh needs a square grid; the nearest is 2x2");
    EXPECT_ERROR(toroid_add(context, 'T', ONE, shifted[0].matrix, ZERO, shifted[1].matrix),
                 TOROID_ERROR_ARGUMENT, "A overlaps C");
    layout.grid_rows = layout.grid_columns = 2;
    layout.ranks = (int[]){5, 1, 0, 3};
    struct reference_matrix a = reference_create(context, layout, 1, &rng);
    EXPECT((toroid_matrix_local(a.matrix).data == nullptr) == (rank == 2 || rank == 4));
    EXPECT((toroid_matrix_global_row(a.matrix, 0) == 2) == (rank == 0 || rank == 3) || rank == 2 ||
           rank == 4);
    check_in_place((struct blas_args){"TN", 1, 0}, &a);
    EXPECT_ERROR(toroid_add(context, 'N', ONE, parent.matrix, ZERO, a.matrix),
                 TOROID_ERROR_ARGUMENT, "needs A to be transposed");
    EXPECT_ERROR(toroid_add(context, 'T', ONE, parent.matrix, ZERO, a.matrix),
                 TOROID_ERROR_ARGUMENT, "needs both matrices on one grid");
    toroid_matrix *matrix = nullptr;
    layout.ranks = (int[]){5, 1, 6, 3};
    EXPECT_ERROR(toroid_matrix_create(context, &layout, &matrix), TOROID_ERROR_ARGUMENT,
                 "ranks[2] is 6");
    layout.ranks = (int[]){5, 1, 0, 1};
    EXPECT_ERROR(toroid_matrix_create(context, &layout, &matrix), TOROID_ERROR_ARGUMENT,
                 "are both 1");
    layout.ranks = (int[]){5, 1, 0, rank == 2 ? 2 : 3};
    EXPECT_ERROR(toroid_matrix_create(context, &layout, &matrix), TOROID_ERROR_ARGUMENT,
                 "same arguments");
    reference_destroy(&a);
    reference_destroy(&shifted[0]);
    reference_destroy(&shifted[1]);
    reference_destroy(&parent);
    toroid_context_destroy(context);
}

/* On four ranks. */
static void explicit_rank_map_is_not_embedded_in_torus(void)
{
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &(toroid_options){1, 4, 2, .torus = {2, 2}},
                                    &context));
    const toroid_layout layout = {
        'd', 1, 4, 1, 1, .grid_rows = 1, .grid_columns = 4, .ranks = (int[]){0, 1, 2, 3}};
    toroid_matrix *matrix = nullptr;
    EXPECT_OK(toroid_matrix_wrap_window(context, &layout, &(double){0}, 1,
                                        (toroid_window){0, 0, 1, 4}, &matrix));
    EXPECT(toroid_matrix_global_column(matrix, 0) == rank);
    toroid_matrix_destroy(matrix);
    toroid_context_destroy(context);
}

/* Element (row, column) is 10 * row + column, with 1-based indices. */
static void check_slab_exchange(toroid_context *context, int rows, int columns,
                                const double *expected)
{
    const int w = (columns + ranks - 1) / ranks;
    const int v = (rows + ranks - 1) / ranks;
    static double input[500];
    static double output[500];
    static double round_trip[500];
    for (int i = 0; i < ranks * v * w; i++) {
        const int column = rank * w + i % w;
        const int row = i / w;
        input[i] = column < columns && row < rows ? (double)(column + 1 + 10 * (row + 1)) : NAN;
        output[i] = round_trip[i] = NAN;
    }
    EXPECT_OK(toroid_exchange_slabs(context, &(toroid_slabs){.rows = rows, .columns = columns},
                                    input, output));
    EXPECT_OK(toroid_exchange_slabs(context, &(toroid_slabs){'d', rows, columns, true}, output,
                                    round_trip));
    for (int i = 0; i < ranks * v * w; i++) {
        const int row = rank * v + i / (ranks * w);
        const int column = i % (ranks * w);
        EXPECT(output[i] == (row < rows && column < columns ? column + 1 + 10 * (row + 1) : 0));
        EXPECT(expected == nullptr || output[i] == expected[rank * ranks * v * w + i]);
        EXPECT(round_trip[i] == (isnan(input[i]) ? 0 : input[i]));
    }
}

#define ROW(r) r##1, r##2, r##3, r##4, r##5, r##6, r##7, r##8

static void slab_exchange_matches_reference(void)
{
    toroid_context *context = create_method_context("hypercube", 0);
    if (ranks == 4) {
        check_slab_exchange(context, 5, 8, (double[64]){ROW(1), ROW(2), ROW(3), ROW(4), ROW(5)});
    } else if (ranks == 3) {
        check_slab_exchange(context, 5, 8,
                            (double[54]){ROW(1), 0, ROW(2), 0, ROW(3), 0, ROW(4), 0, ROW(5)});
        check_slab_exchange(context, 3, 8, (double[27]){ROW(1), 0, ROW(2), 0, ROW(3), 0});
    }
    for (int i = 0; i < 13 * 13; i++) {
        check_slab_exchange(context, i / 13, i % 13, nullptr);
    }
    EXPECT(strcmp(toroid_latest_plan(context).method, "alltoall") == 0);
    double buffer[200];
    const toroid_slabs slabs = {.rows = 7, .columns = 7};
    EXPECT_ERROR(toroid_exchange_slabs(context, &slabs, buffer, buffer + (rank == 0 ? 1 : 100)),
                 TOROID_ERROR_ARGUMENT, "input overlaps output");
    EXPECT_ERROR(toroid_exchange_slabs(context, &slabs, rank == 0 ? nullptr : buffer, buffer + 100),
                 TOROID_ERROR_ARGUMENT, "input is NULL");
    EXPECT_ERROR(toroid_exchange_slabs(context, &(toroid_slabs){.rows = -1}, buffer, buffer),
                 TOROID_ERROR_ARGUMENT, "slabs->rows is -1");
    toroid_context_destroy(context);
}

/* On two ranks: the last columns of a 46341^2 matrix, over 2 GiB of them, go from one to the other.
 */
static void geadd_sends_over_two_gibibytes_to_one_rank(void)
{
    const int64_t n = 46341;
    const int64_t columns = 11600;
    const size_t bytes = (size_t)(n * n) * sizeof(float);
    float *data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(data != MAP_FAILED);
    madvise(data, bytes, MADV_HUGEPAGE);
    toroid_context *context = create_grid_context(0, 0);
    toroid_matrix *matrices[2];
    for (int i = 0; i < 2; i++) {
        const toroid_layout layout = {'s', n, n, .grid_rows = 1, .grid_columns = 1, .ranks = &i};
        EXPECT_OK(toroid_matrix_wrap_window(
            context, &layout, data, n, (toroid_window){0, n - columns, n, columns}, &matrices[i]));
    }
    for (int64_t i = 1; i < n * columns && rank == 0; i = i * 3 / 2 + 1) {
        data[n * n - i] = (float)i;
    }
    EXPECT_OK(toroid_add(context, 'N', ONE, matrices[0], ZERO, matrices[1]));
    EXPECT(rank == 1 || toroid_latest_plan(context).sent_bytes > INT32_MAX);
    for (int64_t i = 1; i < n * columns; i = i * 3 / 2 + 1) {
        EXPECT(data[n * n - i] == (float)i);
    }
    toroid_matrix_destroy(matrices[0]);
    toroid_matrix_destroy(matrices[1]);
    toroid_context_destroy(context);
    munmap(data, bytes);
}

const struct test_case geadd_cases[] = {
    CASE(random_geadd_matches_reference),
    CASE(degenerate_transposes_match_reference),
    CASE(unsupported_geadd_is_rejected),
    CASE(explicit_rank_map_is_not_embedded_in_torus),
    CASE(slab_exchange_matches_reference),
    CASE(geadd_sends_over_two_gibibytes_to_one_rank),
    {nullptr, nullptr, false},
};
