/* Toroid attached to an application's StarPU instance, and tiles that both use. */
#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>
#include <toroid/starpu.h>

#include "tests/mpi/level3_reference.h"
#include "tests/mpi/random_arguments.h"

enum { FIRST_TAG = 100000 };

static void start_starpu(int thread_level)
{
    start_mpi(thread_level);
    struct starpu_conf configuration;
    starpu_conf_init(&configuration);
    configuration.ncpus = 2;
    configuration.nopencl = configuration.ncuda = 0;
    /* Rank 0 goes first, because concurrent bus calibrations would race. */
    for (int phase = 0; phase < 2; phase++) {
        EXPECT((rank > 0) != phase || starpu_init(&configuration) == 0);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    EXPECT(starpu_mpi_init_comm(nullptr, nullptr, 0, MPI_COMM_WORLD) == 0);
}

static void stop_starpu(void)
{
    starpu_mpi_shutdown();
    starpu_shutdown();
}

static toroid_context *attach_and_create_context(int64_t tag_count, const toroid_options *options)
{
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_attach(MPI_COMM_WORLD,
                            &(toroid_grant){.first_tag = FIRST_TAG, .tag_count = tag_count}));
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, options, &context));
    return context;
}

static void destroy_context_and_finalize(toroid_context *context)
{
    toroid_context_destroy(context);
    EXPECT_OK(toroid_finalize());
}

static double *get_tile_element(void *buffer, int64_t index)
{
    const struct starpu_matrix_interface *tile = buffer;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
    return (double *)tile->ptr + index % tile->nx + index / tile->nx * tile->ld;
}

static void add_tile(void *buffers[], void *argument)
{
    (void)argument;
    for (int64_t i = 0;
         i < (int64_t)STARPU_MATRIX_GET_NX(buffers[0]) * STARPU_MATRIX_GET_NY(buffers[0]); i++) {
        *get_tile_element(buffers[0], i) += *get_tile_element(buffers[1], i);
    }
}

static struct starpu_codelet add_codelet = {
    .cpu_funcs = {add_tile}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_R}};

/* Submits application tasks that add tile (i + 1, j + 1) of A, cyclically, to tile (i, j) of C. */
static void add_shifted_tiles(const struct reference_matrix *a, struct reference_matrix *c,
                              int64_t tile_extent)
{
    int64_t tiles = 0;
    toroid_matrix_tile_grid(a->matrix, &tiles, &tiles);
    EXPECT(tiles * tile_extent == a->rows);
    for (int64_t i = 0; i < tiles * tiles; i++) {
        toroid_tile source;
        toroid_tile target;
        EXPECT_OK(
            toroid_matrix_tile_at(a->matrix, (i + 1) % tiles, (i / tiles + 1) % tiles, &source));
        EXPECT_OK(toroid_matrix_tile_at(c->matrix, i % tiles, i / tiles, &target));
        EXPECT(target.row == i % tiles * tile_extent && target.column == i / tiles * tile_extent);
        EXPECT(target.owner == starpu_mpi_data_get_rank(target.handle));
        EXPECT(starpu_mpi_task_insert(target.communicator, &add_codelet, STARPU_RW, target.handle,
                                      STARPU_R, source.handle, 0) == 0);
    }
    for (int64_t i = 0; i < c->rows * c->rows; i++) {
        c->values[i] += a->values[(i + tile_extent) % c->rows +
                                  (i / c->rows + tile_extent) % c->rows * c->rows];
    }
}

/* The second round would read stale copies if Toroid did not flush them. */
static void run_chain(toroid_context *context)
{
    uint64_t rng = 1;
    const toroid_layout layout = {
        'd', 20, 20, 4, 4, .source_row = ranks / 4, .tile_rows = 4, .tile_columns = 4};
    struct reference_matrix m[3];
    for (int i = 0; i < 3; i++) {
        m[i] = reference_create(context, layout, 0, &rng);
        EXPECT_OK(toroid_matrix_publish(m[i].matrix, 25 * (int64_t)i));
    }
    EXPECT_ERROR(toroid_matrix_publish(m[0].matrix, 500), TOROID_ERROR_STATE, "already");
    toroid_request *requests[2][3];
    for (int round = 0; round < 2; round++) {
        add_shifted_tiles(&m[1], &m[0], 4);
        EXPECT_ERROR(toroid_add(context, rank == round % ranks ? 'X' : 'N', ONE, m[0].matrix, ONE,
                                m[1].matrix),
                     TOROID_ERROR_ARGUMENT, "transpose is 88");
        add_shifted_tiles(&m[1], &m[0], 4);
        reference_apply((struct blas_args){"NT", 1, 0}, &m[0], &m[0], &m[2], &requests[round][0]);
        reference_apply((struct blas_args){"TN", 1, 1}, &m[0], nullptr, &m[2], &requests[round][1]);
        reference_apply((struct blas_args){"NN", 1, 0}, &m[2], &m[0], &m[1], &requests[round][2]);
        add_shifted_tiles(&m[1], &m[2], 4);
    }
    for (int i = 0; i < 6; i++) {
        EXPECT_OK(toroid_wait(requests[i / 3][i % 3]));
    }
    for (int i = 0; i < 3; i++) {
        reference_check(&m[i]);
    }
    for (int i = 0; i < 3; i++) {
        reference_destroy(&m[i]);
    }
}

static void published_tiles_work_without_attach(void)
{
    toroid_context *context = create_grid_context(0, 0);
    run_chain(context);
    toroid_context_destroy(context);
}

static void application_graph_includes_toroid_calls(void)
{
    start_starpu(MPI_THREAD_MULTIPLE);
    /* A blocked task outlives two attach/finalize cycles. With 200 tags, calls are serialized. */
    struct starpu_task *blocker = starpu_task_create();
    struct starpu_task *blocked_task = starpu_task_create();
    blocked_task->detach = 0;
    starpu_task_declare_deps_array(blocked_task, 1, &blocker);
    EXPECT(starpu_task_submit(blocked_task) == 0);
    for (int cycle = 0; cycle < 2; cycle++) {
        toroid_context *context = attach_and_create_context(cycle == 0 ? 1 << 30 : 200, nullptr);
        run_chain(context);
        destroy_context_and_finalize(context);
    }
    EXPECT(!starpu_task_finished(blocked_task) && starpu_task_submit(blocker) == 0 &&
           starpu_task_wait(blocked_task) == 0);
    stop_starpu();
}

/* An application's matrix of separately allocated tiles. It is copied from `original`, and replaces
 * it as reference.matrix. */
struct adopted_fixture {
    starpu_data_handle_t handles[400];
    void *memory[400];
    int64_t tile_count;
    struct reference_matrix reference;
    toroid_matrix *original;
};

static void init_adopted_fixture(struct adopted_fixture *fixture, toroid_context *context,
                                 toroid_layout layout, int64_t tag, uint64_t *rng)
{
    layout.tile_rows = layout.block_rows = random_int(rng, 3, 12);
    layout.tile_columns = layout.block_columns = random_int(rng, 3, 12);
    fixture->reference = reference_create(context, layout, 0, rng);
    fixture->original = fixture->reference.matrix;
    EXPECT_OK(toroid_matrix_publish(fixture->original, tag + 400));
    int64_t counts[2];
    toroid_matrix_tile_grid(fixture->original, &counts[0], &counts[1]);
    fixture->tile_count = counts[0] * counts[1];
    for (int64_t i = 0; i < fixture->tile_count; i++) {
        toroid_tile original_tile;
        EXPECT_OK(
            toroid_matrix_tile_at(fixture->original, i % counts[0], i / counts[0], &original_tile));
        const uint32_t rows = starpu_matrix_get_nx(original_tile.handle);
        const uint32_t columns = starpu_matrix_get_ny(original_tile.handle);
        const size_t size = (size_t)toroid_element_size(layout.precision);
        fixture->handles[i] = nullptr;
        fixture->memory[i] = calloc((size_t)(rows + 1) * columns, size);
        if (original_tile.owner == rank) {
            starpu_matrix_data_register(&fixture->handles[i], STARPU_MAIN_RAM,
                                        (uintptr_t)fixture->memory[i], rows + (i % 2 == 1), rows,
                                        columns, size);
            /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): freed with the fixture. */
            starpu_mpi_data_register(fixture->handles[i], tag + i, rank);
        }
    }
    EXPECT_OK(toroid_matrix_adopt(context, &layout, fixture->handles, &fixture->reference.matrix));
    EXPECT_OK(toroid_add(context, 'N', ONE, fixture->original, ZERO, fixture->reference.matrix));
}

static void store_fixture(const struct adopted_fixture *fixture)
{
    struct reference_matrix original = fixture->reference;
    original.matrix = fixture->original;
    reference_store(&original);
    EXPECT_OK(
        toroid_add(original.context, 'N', ONE, original.matrix, ZERO, fixture->reference.matrix));
}

static void check_and_destroy_fixture(struct adopted_fixture *fixture)
{
    EXPECT_OK(toroid_add(fixture->reference.context, 'N', ONE, fixture->reference.matrix, ZERO,
                         fixture->original));
    toroid_matrix_destroy(fixture->reference.matrix);
    fixture->reference.matrix = fixture->original;
    reference_check(&fixture->reference);
    reference_destroy(&fixture->reference);
    for (int64_t i = 0; i < fixture->tile_count; i++) {
        if (fixture->handles[i] != nullptr) {
            starpu_data_unregister(fixture->handles[i]);
        }
        free(fixture->memory[i]);
    }
}

static void check_adopted_operations(toroid_context *context, int trial, uint64_t *rng)
{
    static struct adopted_fixture m[3];
    const int n = random_int(rng, 4, 25);
    const toroid_layout layout = {(toroid_precision) "dz"[trial % 2], n, .columns = n};
    for (int i = 0; i < 3; i++) {
        init_adopted_fixture(&m[i], context, layout, 1000 * (int64_t)i, rng);
    }
    toroid_request *request = nullptr;
    const struct blas_args args = {{"NTC"[trial % 3], "NTC"[trial / 3 % 3]}, 2, trial % 4};
    reference_apply(args, &m[0].reference, &m[1].reference, &m[2].reference,
                    trial % 2 ? &request : nullptr);
    reference_apply(args, &m[2].reference, nullptr, &m[1].reference, nullptr);
    EXPECT(request == nullptr || toroid_wait(request) == TOROID_SUCCESS);
    struct reference_matrix a = reference_create_view(&m[0].reference, 1, 2, n - 2, n - 3);
    struct reference_matrix x = reference_create_view(&m[1].reference, 2, 3, n - 2, 1);
    struct reference_matrix y = reference_create_view(&m[2].reference, 0, 1, n - 2, 1);
    struct reference_matrix intermediate = {
        .values = (double complex[25]){0}, .rows = n - 3, .columns = 1};
    reference_compute((struct blas_args){"CN", 1, 0}, &a, &x, &intermediate);
    reference_compute((struct blas_args){"NN", 1, 0}, &a, &intermediate, &y);
    EXPECT_OK(toroid_normal(context, a.matrix, ZERO, x.matrix, y.matrix));
    toroid_scalar dot;
    EXPECT_OK(toroid_dot(context, x.matrix, y.matrix, &dot));
    reference_compute(
        (struct blas_args){"CN", 1, 0}, &x, &y,
        &(struct reference_matrix){.values = intermediate.values, .rows = 1, .columns = 1});
    EXPECT(dot.real + I * dot.imaginary == intermediate.values[0] &&
           toroid_matrix_local(a.matrix).data == nullptr);
    reference_apply((struct blas_args){"NN", 0, 2}, &x, nullptr, &y, nullptr);
    reference_destroy(&a);
    reference_destroy(&x);
    reference_destroy(&y);
    for (int i = 0; i < 3; i++) {
        check_and_destroy_fixture(&m[i]);
    }
}

static void adopted_tiles_support_every_operation(void)
{
    for (int trial = 0; trial < 30; trial++) {
        uint64_t rng = trial;
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(
            MPI_COMM_WORLD, &(toroid_options){.method = METHODS[trial % 5], .panel = 7}, &context));
        check_adopted_operations(context, trial, &rng);
        toroid_matrix *matrix = nullptr;
        EXPECT_ERROR(toroid_matrix_adopt(context, &(toroid_layout){.rows = 1, .columns = 1},
                                         (starpu_data_handle_t[]){nullptr}, &matrix),
                     TOROID_ERROR_ARGUMENT, "the handle of tile (0, 0) is NULL");
        toroid_context_destroy(context);
    }
}

static void check_adopted_level3_call(toroid_context *context, struct level3_call call,
                                      bool is_async, uint64_t *rng)
{
    static struct adopted_fixture m[3];
    struct reference_matrix views[3];
    const struct level3_extents extents = {random_int(rng, 1, 22), random_int(rng, 1, 22),
                                           random_int(rng, 1, 22)};
    for (int i = 0; i < 3; i++) {
        init_adopted_fixture(&m[i], context, (toroid_layout){call.precision, 25, .columns = 25},
                             1000 * (int64_t)i, rng);
        const toroid_layout shape = level3_get_shape(&call, extents, i);
        const int offset = random_int(rng, 0, 3);
        views[i] =
            reference_create_view(&m[i].reference, offset, 3 - offset, shape.rows, shape.columns);
    }
    call.a = &views[0];
    call.b = &views[1];
    call.c = &views[2];
    level3_prepare(&call, rng);
    for (int i = 0; i < 3; i++) {
        store_fixture(&m[i]);
    }
    toroid_request *request = nullptr;
    level3_apply(&call, is_async ? &request : nullptr);
    EXPECT_OK(toroid_wait_all(1, &request));
    for (int i = 0; i < 3; i++) {
        reference_destroy(&views[i]);
        check_and_destroy_fixture(&m[i]);
    }
}

static void adopted_tiles_support_level3(void)
{
    for (int trial = 0; trial < 4 * LEVEL3_COUNT; trial++) {
        uint64_t rng = trial;
        const struct level3_call call = draw_level3_call(trial, &rng);
        const char *methods[TOROID_MAX_METHODS + 1];
        const toroid_options options =
            draw_options(&rng, methods, level3_list_methods(call.routine, methods));
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &options, &context));
        check_adopted_level3_call(context, call, trial % 2, &rng);
        toroid_context_destroy(context);
    }
}

/* The last tile of A stays acquired. The second GEADD must still complete the first tile of C. */
static void chained_operations_overlap_tile_by_tile(void)
{
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(1, ranks);
    const toroid_layout layout = {'d', 1024, 4096 * (int64_t)ranks, .tile_rows = 1024,
                                  .tile_columns = 512};
    struct reference_matrix m[3];
    toroid_tile tiles[2];
    for (int i = 0; i < 3; i++) {
        m[i] = reference_create(context, layout, 0, &rng);
    }
    EXPECT_OK(
        toroid_matrix_tile(m[0].matrix, toroid_matrix_tile_count(m[0].matrix) - 1, &tiles[0]));
    EXPECT_OK(toroid_matrix_tile(m[2].matrix, 0, &tiles[1]));
    EXPECT(starpu_data_acquire(tiles[0].handle, STARPU_RW) == 0);
    toroid_request *requests[2];
    reference_apply((struct blas_args){"NN", 2, 0}, &m[0], nullptr, &m[1], &requests[0]);
    reference_apply((struct blas_args){"NN", 3, 0}, &m[1], nullptr, &m[2], &requests[1]);
    EXPECT(starpu_data_acquire(tiles[1].handle, STARPU_R) == 0);
    const int64_t column = tiles[1].column;
    EXPECT(*(double *)starpu_data_get_local_ptr(tiles[1].handle) == m[2].values[column * m[2].ld]);
    EXPECT(!toroid_test(requests[0], 0, nullptr) && !toroid_test(requests[1], 0, nullptr));
    starpu_data_release(tiles[1].handle);
    starpu_data_release(tiles[0].handle);
    EXPECT_OK(toroid_wait(requests[0]));
    EXPECT_OK(toroid_wait(requests[1]));
    for (int i = 0; i < 3; i++) {
        reference_check(&m[i]);
        reference_destroy(&m[i]);
    }
    toroid_context_destroy(context);
}

static _Atomic int wrong_priority_count, pushed_count;

static const struct starpu_sched_policy *eager_policy;

static int count_and_push_task(struct starpu_task *task)
{
    wrong_priority_count += task->priority != 7;
    pushed_count++;
    return eager_policy->push_task(task);
}

static void tasks_respect_attach_options(void)
{
    start_starpu(MPI_THREAD_MULTIPLE);
    struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies();
    while (strcmp((*policy)->policy_name, "eager") != 0) {
        policy++;
    }
    eager_policy = *policy;
    struct starpu_sched_policy counting_policy = *eager_policy;
    counting_policy.push_task = count_and_push_task;
    const unsigned scheduling_context = starpu_sched_ctx_create(
        (int[]){1}, 1, "granted", STARPU_SCHED_CTX_POLICY_STRUCT, &counting_policy, 0);
    EXPECT_OK(
        toroid_attach(MPI_COMM_WORLD, &(toroid_grant){FIRST_TAG, 1 << 20, 7, scheduling_context}));
    toroid_machine machine;
    EXPECT_OK(toroid_describe_machine(&machine));
    toroid_context *context = create_grid_context(0, 0);
    check_small_gemm(context);
    destroy_context_and_finalize(context);
    EXPECT(machine.workers == 1 && pushed_count > 0 && wrong_priority_count == 0);
    starpu_sched_ctx_delete(scheduling_context);
    stop_starpu();
}

static void attach_requires_thread_multiple(void)
{
    start_starpu(MPI_THREAD_SERIALIZED);
    EXPECT_ERROR(toroid_attach(MPI_COMM_WORLD, &(toroid_grant){.tag_count = 1000}),
                 TOROID_ERROR_STATE, "needs MPI_THREAD_MULTIPLE");
    EXPECT_ERROR(toroid_init(MPI_COMM_WORLD), TOROID_ERROR_STATE, "join it with toroid_attach");
    stop_starpu();
}

static void attach_rejects_several_numa_nodes(void)
{
    setenv("HWLOC_SYNTHETIC", "package:2 numa:1(memory=1073741824) core:1 pu:1", 1);
    unsetenv("HWLOC_COMPONENTS"); /* which would override it */
    setenv("STARPU_USE_NUMA", "1", 1);
    start_starpu(MPI_THREAD_MULTIPLE);
    EXPECT_ERROR(toroid_attach(MPI_COMM_WORLD, &(toroid_grant){.tag_count = 1000}),
                 TOROID_ERROR_STATE, "StarPU has 2 NUMA nodes");
    stop_starpu();
}

static void tag_exhaustion_and_early_shutdown_are_reported(void)
{
    uint64_t rng = 1;
    start_starpu(MPI_THREAD_MULTIPLE);
    EXPECT_ERROR(toroid_attach(MPI_COMM_WORLD, &(toroid_grant){.tag_count = 5}),
                 TOROID_ERROR_ARGUMENT, "grant 64 or more");
    EXPECT_ERROR(toroid_attach(MPI_COMM_WORLD, &(toroid_grant){.first_tag = rank, .tag_count = 99}),
                 TOROID_ERROR_ARGUMENT, "same arguments");
    EXPECT_ERROR(
        toroid_attach(MPI_COMM_WORLD, &(toroid_grant){.tag_count = 99, .scheduling_context = 3}),
        TOROID_ERROR_ARGUMENT, "has no CPU worker");
    toroid_context *context = attach_and_create_context(64, &(toroid_options){.message_bytes = 8});
    toroid_context *second = nullptr;
    EXPECT_ERROR(toroid_context_create(MPI_COMM_WORLD, nullptr, &second), TOROID_ERROR_STATE,
                 "grant Toroid more tags");
    struct reference_matrix a = reference_create_square(context, 40, 2, &rng);
    struct reference_matrix c = reference_create_square(context, 40, 2, &rng);
    EXPECT_ERROR(toroid_add(context, 'T', ONE, a.matrix, ZERO, c.matrix), TOROID_ERROR_STATE,
                 "the tag range is exhausted");
    EXPECT_ERROR(toroid_matrix_publish(a.matrix, FIRST_TAG - 1), TOROID_ERROR_ARGUMENT,
                 "among Toroid's own");
    reference_check(&c);
    stop_starpu();
    EXPECT_ERROR(toroid_add(context, 'N', ONE, a.matrix, ZERO, c.matrix), TOROID_ERROR_STATE,
                 "StarPU was shut down before toroid_finalize");
    EXPECT_ERROR(toroid_matrix_tile(a.matrix, 0, &(toroid_tile){0}), TOROID_ERROR_STATE,
                 "shut down");
    reference_destroy(&a);
    reference_destroy(&c);
    toroid_context_destroy(context);
    EXPECT_ERROR(toroid_finalize(), TOROID_ERROR_STATE, "StarPU was shut down");
    EXPECT_ERROR(toroid_finalize(), TOROID_ERROR_STATE, "call toroid_init");
}

const struct test_case embedding_cases[] = {
    CASE(published_tiles_work_without_attach),
    NO_INIT_CASE(application_graph_includes_toroid_calls),
    CASE(adopted_tiles_support_every_operation),
    CASE(adopted_tiles_support_level3),
    CASE(chained_operations_overlap_tile_by_tile),
    NO_INIT_CASE(tasks_respect_attach_options),
    NO_INIT_CASE(attach_requires_thread_multiple),
    NO_INIT_CASE(attach_rejects_several_numa_nodes),
    NO_INIT_CASE(tag_exhaustion_and_early_shutdown_are_reported),
    {nullptr, nullptr, false},
};
