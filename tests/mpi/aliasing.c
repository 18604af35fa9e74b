/* Distinct toroid_matrix objects that share memory. */
#include <toroid/starpu.h>

#include "tests/mpi/reference_matrix.h"

enum { N = 40, LD = 2 * N, ELEMENT_COUNT = 4 * LD * N };

static toroid_matrix *wrap_array(toroid_context *context, double *data, int64_t ld)
{
    toroid_matrix *matrix = nullptr;
    EXPECT_OK(
        toroid_matrix_wrap(context, &(toroid_layout){.rows = N, .columns = N}, data, ld, &matrix));
    return matrix;
}

static bool has_shared_element(int64_t offset_a, int64_t ld_a, int64_t offset_c, int64_t ld_c)
{
    bool is_in_a[ELEMENT_COUNT] = {};
    bool is_shared = false;
    for (int i = 0; i < N * N; i++) {
        is_in_a[offset_a + i % N + i / N * ld_a] = true;
    }
    for (int i = 0; i < N * N; i++) {
        is_shared |= is_in_a[offset_c + i % N + i / N * ld_c];
    }
    return is_shared;
}

/* Rank 0 owns every element, so the other ranks fail only through the status agreement. */
static void overlap_is_found_exactly(void)
{
    static double data[ELEMENT_COUNT];
    toroid_context *context = create_grid_context(0, 0);
    uint64_t rng = 3;
    int outcome_counts[2] = {};
    for (int trial = 0; trial < 300; trial++) {
        int64_t offsets[2];
        int64_t lds[2];
        for (int i = 0; i < 2; i++) {
            lds[i] = (int64_t[]){N, LD, LD, LD, 2 * (int64_t)LD}[random_int(&rng, 0, 4)];
            offsets[i] = N * random_int(&rng, 0, 3 * N) + (random_int(&rng, 0, 3) == 0);
        }
        toroid_matrix *a = wrap_array(context, data + offsets[0], lds[0]);
        toroid_matrix *c = wrap_array(context, data + offsets[1], lds[1]);
        const toroid_status status = trial % 2 == 0
                                         ? toroid_gemm(context, 'N', 'N', ONE, a, a, ZERO, c)
                                         : toroid_add(context, 'T', ONE, a, ZERO, c);
        const bool is_shared = has_shared_element(offsets[0], lds[0], offsets[1], lds[1]);
        EXPECT(is_shared ? status == TOROID_ERROR_ARGUMENT && error_message_contains("overlaps C")
                         : status == TOROID_SUCCESS);
        outcome_counts[is_shared]++;
        toroid_matrix_destroy(a);
        toroid_matrix_destroy(c);
    }
    EXPECT(outcome_counts[false] > 50 && outcome_counts[true] > 50);
    toroid_context_destroy(context);
}

static void aliased_matrices_are_ordered(void)
{
    uint64_t rng = 4;
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix a = reference_create_square(context, 300, 16, &rng);
    struct reference_matrix d = reference_create_square(context, 300, 16, &rng);
    const toroid_layout layout = toroid_matrix_layout(a.matrix);
    struct reference_matrix c = reference_create(context, layout, 1, &rng);
    struct reference_matrix alias = c;
    EXPECT_OK(toroid_matrix_wrap(context, &layout, c.wrapped, toroid_matrix_local(c.matrix).ld,
                                 &alias.matrix));
    reference_compute((struct blas_args){"NN", 1, 0}, &a, &a, &c);
    reference_compute((struct blas_args){"TN", 1, 0}, &c, nullptr, &d);
    reference_compute((struct blas_args){"NT", 1, 0}, &a, &a, &c);
    toroid_request *requests[3];
    EXPECT_OK(toroid_gemm_async(context, 'N', 'N', ONE, a.matrix, a.matrix, ZERO, c.matrix,
                                &requests[0]));
    EXPECT_OK(toroid_add_async(context, 'T', ONE, alias.matrix, ZERO, d.matrix, &requests[1]));
    EXPECT_OK(toroid_gemm_async(context, 'N', 'T', ONE, a.matrix, a.matrix, ZERO, c.matrix,
                                &requests[2]));
    reference_check(&alias);
    reference_check(&d);
    for (int i = 0; i < 3; i++) {
        EXPECT_OK(toroid_wait(requests[i]));
    }
    toroid_matrix_destroy(alias.matrix);
    reference_destroy(&a);
    reference_destroy(&c);
    reference_destroy(&d);
    toroid_context_destroy(context);
}

/* Adopts the tiles of another matrix, on one rank. */
static void adopted_matrix_is_an_alias(void)
{
    enum { SIZE = 800, TILE = SIZE / 2 };
    toroid_context *context = create_grid_context(0, 0);
    const toroid_layout layout = {.rows = SIZE,
                                  .columns = SIZE,
                                  .block_rows = TILE,
                                  .block_columns = TILE,
                                  .tile_rows = TILE,
                                  .tile_columns = TILE};
    toroid_matrix *a = nullptr;
    toroid_matrix *owner = nullptr;
    toroid_matrix *adopted = nullptr;
    EXPECT_OK(toroid_matrix_create(context, &layout, &a));
    EXPECT_OK(toroid_matrix_create(context, &layout, &owner));
    const toroid_local input = toroid_matrix_local(a);
    const toroid_local output = toroid_matrix_local(owner);
    for (int64_t i = 0; i < input.ld * SIZE; i++) {
        ((double *)input.data)[i] = 1;
    }
    EXPECT_OK(toroid_matrix_publish(owner, 0));
    starpu_data_handle_t handles[4];
    for (int i = 0; i < 4; i++) {
        toroid_tile tile;
        EXPECT_OK(toroid_matrix_tile(owner, i, &tile));
        handles[i] = tile.handle;
    }
    EXPECT_OK(toroid_matrix_adopt(context, &layout, handles, &adopted));
    EXPECT_ERROR(toroid_add(context, 'T', ONE, owner, ZERO, adopted), TOROID_ERROR_ARGUMENT,
                 "A overlaps C");
    toroid_request *request = nullptr;
    EXPECT_OK(toroid_gemm_async(context, 'N', 'N', ONE, a, a, ZERO, adopted, &request));
    toroid_matrix_destroy(adopted);
    EXPECT(((double *)output.data)[(SIZE - 1) * (output.ld + 1)] == SIZE);
    EXPECT_OK(toroid_wait(request));
    toroid_matrix_destroy(a);
    toroid_matrix_destroy(owner);
    toroid_context_destroy(context);
}

const struct test_case aliasing_cases[] = {
    CASE(overlap_is_found_exactly),
    CASE(aliased_matrices_are_ordered),
    CASE(adopted_matrix_is_an_alias),
    {},
};
