/* Cases that need separate device memory. tests/devices runs them with TOROID_DEVICES set. */
#include <math.h>
#include <starpu_mpi.h>
#include <toroid/starpu.h>

#include "tests/mpi/reference_matrix.h"

static const struct blas_args PLAIN_GEMM = {{'N', 'N'}, 1, 0};

static struct reference_matrix create_tiled_matrix(toroid_context *context, int64_t rows,
                                                   int64_t columns, int64_t tile, int padding)
{
    uint64_t rng = (uint64_t)(rows + 3 * columns);
    const toroid_layout layout = {.rows = rows,
                                  .columns = columns,
                                  .block_rows = tile,
                                  .block_columns = tile,
                                  .tile_rows = tile,
                                  .tile_columns = tile};
    return reference_create(context, layout, padding, &rng);
}

static void destroy_all(struct reference_matrix *matrices, int count, toroid_context *context)
{
    for (int i = 0; i < count; i++) {
        reference_destroy(&matrices[i]);
    }
    toroid_context_destroy(context);
}

/* `size` holds m, n, k and the tile extent. */
static void repeat_gemm(const int64_t *size, int repeat_count)
{
    toroid_context *context = create_grid_context(ranks, 1);
    struct reference_matrix m[] = {create_tiled_matrix(context, size[0], size[2], size[3], 0),
                                   create_tiled_matrix(context, size[2], size[1], size[3], 1),
                                   create_tiled_matrix(context, size[0], size[1], size[3], 0)};
    for (int i = 0; i < repeat_count; i++) {
        reference_fill(&m[2], NAN);
        reference_apply(PLAIN_GEMM, &m[0], &m[1], &m[2], nullptr);
        reference_check(&m[2]);
    }
    destroy_all(m, 3, context);
}

static void gemm_handles_edge_tiles(void)
{
    repeat_gemm((int64_t[]){2, 7, 21, 2}, 1);
    repeat_gemm((int64_t[]){435, 3, 22, 16}, 100);
}

static void gemm_handles_sixteen_tiles_per_matrix(void)
{
    repeat_gemm((int64_t[]){1024, 1024, 1024, 256}, 1);
}

/* Like a ScaLAPACK program, modifies the arrays without calling toroid_matrix_local. */
static void wrapped_arrays_change_between_calls(void)
{
    enum { EXTENT = 40 };
    static double arrays[2][EXTENT * EXTENT];
    toroid_context *context = create_grid_context(0, 0);
    toroid_matrix *m[2];
    for (int i = 0; i < 2; i++) {
        EXPECT_OK(toroid_matrix_wrap(context, &(toroid_layout){.rows = EXTENT, .columns = EXTENT},
                                     arrays[i], EXTENT, &m[i]));
    }
    for (int round = 1; round <= 3; round++) {
        arrays[0][0] = round;
        arrays[1][0] = 100 * round;
        EXPECT_OK(toroid_gemm(context, 'N', 'N', toroid_real(1), m[0], m[0], toroid_real(1), m[1]));
        EXPECT(arrays[1][0] == 100 * round + round * round);
    }
    toroid_matrix_destroy(m[0]);
    toroid_matrix_destroy(m[1]);
    toroid_context_destroy(context);
}

/* Tiles that span several CUDA staging buffers, and columns longer than one buffer. */
static void large_wrapped_tiles_are_transferred(void)
{
    toroid_context *context = create_grid_context(0, 0);
    const int64_t shapes[][2] = {{2601, 2703}, {2200001, 2}, {3, 50000}};
    for (int i = 0; i < 3; i++) {
        const int64_t rows = shapes[i][0];
        const int64_t columns = shapes[i][1];
        struct reference_matrix m[] = {create_tiled_matrix(context, rows, columns, 1 << 22, 3),
                                       create_tiled_matrix(context, rows, columns, 1 << 22, 1)};
        run_and_compare((struct blas_args){{'N', 'N'}, 2, 3}, &m[0], nullptr, &m[1]);
        reference_destroy(&m[0]);
        reference_destroy(&m[1]);
    }
    struct reference_matrix m[] = {create_tiled_matrix(context, 900, 900, 400, 1),
                                   create_tiled_matrix(context, 900, 900, 400, 2)};
    run_and_compare((struct blas_args){{'N', 'T'}, 1, 1}, &m[0], &m[0], &m[1]);
    destroy_all(m, 2, context);
}

static bool is_in_main_memory(const toroid_matrix *matrix)
{
    toroid_tile tile;
    int valid = 0;
    EXPECT_OK(toroid_matrix_tile(matrix, 0, &tile));
    starpu_data_query_status(tile.handle, STARPU_MAIN_RAM, nullptr, &valid, nullptr);
    return valid;
}

static void chained_results_stay_on_the_device(void)
{
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix m[] = {
        create_tiled_matrix(context, 48, 48, 16, 0), create_tiled_matrix(context, 48, 48, 16, 0),
        create_tiled_matrix(context, 48, 48, 16, 0), create_tiled_matrix(context, 48, 48, 16, 0)};
    toroid_request *requests[3];
    reference_apply(PLAIN_GEMM, &m[0], &m[0], &m[1], &requests[0]);
    reference_apply((struct blas_args){{'T', 'N'}, 1, 0}, &m[1], nullptr, &m[2], &requests[1]);
    reference_apply(PLAIN_GEMM, &m[2], &m[0], &m[3], &requests[2]);
    for (int i = 0; i < 3; i++) {
        EXPECT_OK(toroid_wait(requests[i]));
    }
    for (int i = 3; i > 0; i--) {
        EXPECT(!is_in_main_memory(m[i].matrix));
        reference_check(&m[i]);
        EXPECT(is_in_main_memory(m[i].matrix));
    }
    destroy_all(m, 4, context);
}

/* Runs with CPU workers too, under a scheduler that gives the device any eligible task. */
static void host_data_is_not_moved_to_be_read_once(void)
{
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix m[] = {create_tiled_matrix(context, 1500, 1500, 100, 0),
                                   create_tiled_matrix(context, 1500, 1500, 100, 0),
                                   create_tiled_matrix(context, 1500, 1, 100, 0),
                                   create_tiled_matrix(context, 1500, 1, 100, 0)};
    EXPECT_OK(toroid_trace_start("t.json"));
    run_and_compare((struct blas_args){{'T', 'N'}, 2, 1}, &m[0], nullptr, &m[1]);
    run_and_compare(PLAIN_GEMM, &m[0], &m[2], &m[3]);
    EXPECT_OK(toroid_trace_stop());
    destroy_all(m, 4, context);
}

/* The first GEMM's partial sums are written and read only on the device, in slots that the second
 * GEMM reuses. */
static void delayed_copies_do_not_overwrite_reused_slots(void)
{
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create(
        MPI_COMM_WORLD, &(toroid_options){ranks, 1, .method = "stationary-a"}, &context));
    struct reference_matrix m[] = {create_tiled_matrix(context, 1024, 8, 512, 0),
                                   create_tiled_matrix(context, 8, 256, 256, 0),
                                   create_tiled_matrix(context, 1024, 256, 512, 0),
                                   create_tiled_matrix(context, 64, 512, 32, 0),
                                   create_tiled_matrix(context, 512, 256, 256, 0),
                                   create_tiled_matrix(context, 64, 256, 32, 0)};
    reference_compute(PLAIN_GEMM, &m[0], &m[1], &m[2]);
    reference_compute(PLAIN_GEMM, &m[3], &m[4], &m[5]);
    for (int round = 0; round < 15; round++) {
        for (const struct reference_matrix *x = m; x < m + 6; x += 3) {
            EXPECT_OK(toroid_gemm(context, 'N', 'N', toroid_real(1), x[0].matrix, x[1].matrix,
                                  toroid_real(0), x[2].matrix));
        }
        reference_check(&m[5]);
        reference_check(&m[2]);
    }
    destroy_all(m, 6, context);
}

static void attach_uses_application_device(void)
{
    start_mpi(MPI_THREAD_MULTIPLE);
    EXPECT(starpu_init(nullptr) == 0 &&
           starpu_mpi_init_comm(nullptr, nullptr, 0, MPI_COMM_WORLD) == 0);
    EXPECT_OK(toroid_attach(MPI_COMM_WORLD, &(toroid_grant){.tag_count = 1 << 30}));
    chained_results_stay_on_the_device();
    EXPECT_OK(toroid_finalize());
    starpu_mpi_shutdown();
    starpu_shutdown();
}

const struct test_case device_cases[] = {CASE(gemm_handles_edge_tiles),
                                         CASE(delayed_copies_do_not_overwrite_reused_slots),
                                         CASE(gemm_handles_sixteen_tiles_per_matrix),
                                         CASE(large_wrapped_tiles_are_transferred),
                                         CASE(wrapped_arrays_change_between_calls),
                                         CASE(chained_results_stay_on_the_device),
                                         CASE(host_data_is_not_moved_to_be_read_once),
                                         NO_INIT_CASE(attach_uses_application_device),
                                         {0}};
