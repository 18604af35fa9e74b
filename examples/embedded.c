/* A StarPU-MPI program with Toroid in the middle of its graph. Application tasks fill the tiles,
 * Toroid squares that matrix, and further tasks sum the result on rank 0. Nothing waits
 * until the end.
 *
 *     cc embedded.c $(pkg-config --cflags --libs toroid) && mpirun ./a.out */
#include <starpu_mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <toroid/starpu.h>

enum {
    TILE_SIZE = 100,
    TILES_PER_DIM = 4,
    N = TILE_SIZE * TILES_PER_DIM,
    TILE_COUNT = TILES_PER_DIM * TILES_PER_DIM
};

/* The application's tiles use tags 0 to TILE_COUNT - 1. */
enum { SUM_TAG = TILE_COUNT, FIRST_RESULT_TAG = TILE_COUNT + 1, FIRST_TOROID_TAG = 1000 };

/* Collective calls fail on all ranks together, so each can simply exit. */
static void exit_on_error(toroid_status status)
{
    if (status != TOROID_SUCCESS) {
        fprintf(stderr, "%s\n", toroid_error_message());
        exit(EXIT_FAILURE);
    }
}

static double *get_tile_data(void *buffer)
{
    return (double *)STARPU_MATRIX_GET_PTR(buffer); /* NOLINT(performance-no-int-to-ptr) */
}

static void fill_tile(void *buffers[], void *arguments)
{
    (void)arguments;
    for (int i = 0; i < TILE_SIZE * TILE_SIZE; i++) {
        get_tile_data(buffers[0])[i] = 1;
    }
}

static void sum_tile(void *buffers[], void *arguments)
{
    (void)arguments;
    for (size_t i = 0; i < (size_t)TILE_SIZE * TILE_SIZE; i++) {
        *get_tile_data(buffers[0]) += get_tile_data(
            buffers[1])[i % TILE_SIZE + i / TILE_SIZE * STARPU_MATRIX_GET_LD(buffers[1])];
    }
}

static struct starpu_codelet fill_codelet = {
    .cpu_funcs = {fill_tile}, .nbuffers = 1, .modes = {STARPU_W}};
static struct starpu_codelet sum_codelet = {
    .cpu_funcs = {sum_tile}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_R}};

/* Every rank registers a handle; only the owner provides memory. */
static starpu_data_handle_t register_tile(double *data, int extent, int tag, int owner)
{
    starpu_data_handle_t handle = NULL;
    const bool is_owner = starpu_mpi_world_rank() == owner;
    starpu_matrix_data_register(&handle, is_owner ? STARPU_MAIN_RAM : -1,
                                is_owner ? (uintptr_t)data : 0, extent, extent, extent,
                                sizeof *data);
    starpu_mpi_data_register(handle, tag, owner);
    return handle;
}

static void square_and_sum(const starpu_data_handle_t *tiles, starpu_data_handle_t sum)
{
    const toroid_options options = {.grid_rows = 1, .grid_columns = starpu_mpi_world_size()};
    const toroid_layout layout = {.rows = N,
                                  .columns = N,
                                  .block_rows = TILE_SIZE,
                                  .block_columns = TILE_SIZE,
                                  .tile_rows = TILE_SIZE,
                                  .tile_columns = TILE_SIZE};
    toroid_context *context = NULL;
    toroid_matrix *a = NULL;
    toroid_matrix *c = NULL;
    toroid_request *request = NULL;
    exit_on_error(toroid_attach(
        MPI_COMM_WORLD, &(toroid_grant){.first_tag = FIRST_TOROID_TAG, .tag_count = 1 << 30}));
    exit_on_error(toroid_context_create(MPI_COMM_WORLD, &options, &context));
    exit_on_error(toroid_matrix_adopt(context, &layout, tiles, &a));
    exit_on_error(toroid_matrix_create(context, &layout, &c));
    exit_on_error(toroid_matrix_publish(c, FIRST_RESULT_TAG));

    for (int i = 0; i < TILE_COUNT; i++) {
        starpu_mpi_task_insert(MPI_COMM_WORLD, &fill_codelet, STARPU_W, tiles[i], 0);
    }
    exit_on_error(toroid_gemm_async(context, TOROID_NO_TRANSPOSE, TOROID_NO_TRANSPOSE,
                                    toroid_real(1), a, a, toroid_real(0), c, &request));
    for (int i = 0; i < TILE_COUNT; i++) {
        toroid_tile tile;
        exit_on_error(toroid_matrix_tile_at(c, i % TILES_PER_DIM, i / TILES_PER_DIM, &tile));
        starpu_mpi_task_insert(MPI_COMM_WORLD, &sum_codelet, STARPU_RW, sum, STARPU_R, tile.handle,
                               0);
    }

    exit_on_error(toroid_wait(request));
    toroid_matrix_destroy(a);
    toroid_matrix_destroy(c);
    toroid_context_destroy(context);
    exit_on_error(toroid_finalize());
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (starpu_init(NULL) != 0 || starpu_mpi_init_comm(&argc, &argv, 0, MPI_COMM_WORLD) != 0) {
        return EXIT_FAILURE;
    }
    static double memory[TILE_COUNT][TILE_SIZE * TILE_SIZE];
    starpu_data_handle_t tiles[TILE_COUNT];
    for (int i = 0; i < TILE_COUNT; i++) {
        tiles[i] =
            register_tile(memory[i], TILE_SIZE, i, i / TILES_PER_DIM % starpu_mpi_world_size());
    }
    double total = 0;
    starpu_data_handle_t sum = register_tile(&total, 1, SUM_TAG, 0);

    square_and_sum(tiles, sum);

    starpu_data_unregister(sum);
    for (int i = 0; i < TILE_COUNT; i++) {
        starpu_data_unregister(tiles[i]);
    }
    const bool is_correct = starpu_mpi_world_rank() != 0 || total == (double)N * N * N;
    puts(is_correct ? "right" : "wrong");
    starpu_mpi_shutdown();
    starpu_shutdown();
    MPI_Finalize();
    return is_correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
