/* Times a chain of calls, asynchronous against blocking, and the overhead per call and per task. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <toroid/starpu.h>

#include "bench/support/benchmark.h"
#include "frontends/cli/elements.h"
#include "frontends/common/console.h"
#include "frontends/common/values.h"

enum { MATRIX_COUNT = 5, CALL_COUNT = 3 };

struct benchmark_case {
    toroid_context *context;
    toroid_matrix *matrix[MATRIX_COUNT];
    int64_t sine_count; /* sin() calls per element in an application task */
};

static void apply_sines(void *buffers[], void *sine_count)
{
    const struct starpu_matrix_interface *tile = buffers[0];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
    double *data = (double *)tile->ptr;
    for (int64_t i = 0; i < *(const int64_t *)sine_count * tile->ny; i++) {
        double *column = data + i % tile->ny * tile->ld;
        for (int64_t row = 0; row < tile->nx; row++) {
            column[row] = sin(column[row] + 1);
        }
    }
}

/* At the lowest priority, so that they run only when a worker has no Toroid task. */
static void submit_application_tasks(const struct benchmark_case *bench_case,
                                     const toroid_matrix *matrix)
{
    static struct starpu_codelet codelet = {
        .cpu_funcs = {apply_sines}, .nbuffers = 1, .modes = {STARPU_RW}};
    for (int64_t i = 0; i < toroid_matrix_tile_count(matrix) && bench_case->sine_count > 0; i++) {
        toroid_tile tile;
        abort_on_error(toroid_matrix_tile(matrix, i, &tile));
        starpu_task_insert(&codelet, STARPU_RW, tile.handle, STARPU_CL_ARGS_NFREE,
                           &bench_case->sine_count, sizeof bench_case->sine_count, STARPU_PRIORITY,
                           -INT_MAX, 0);
    }
}

static struct benchmark_case create_case(const char *method, toroid_layout layout)
{
    struct benchmark_case bench_case = {.sine_count = 0};
    abort_on_error(toroid_context_create(MPI_COMM_WORLD, &(toroid_options){.method = method},
                                         &bench_case.context));
    for (int i = 0; i < MATRIX_COUNT; i++) {
        abort_on_error(toroid_matrix_create(bench_case.context, &layout, &bench_case.matrix[i]));
        fill_random(bench_case.matrix[i], i);
    }
    return bench_case;
}

/* Submits call `index` of (A B)^T B: a GEMM, a transposition, or the second GEMM. */
static void submit_call(const struct benchmark_case *bench_case, int index,
                        toroid_request **request)
{
    toroid_matrix *const *m = bench_case->matrix;
    abort_on_error(
        index == 1 ? toroid_add_async(bench_case->context, TOROID_TRANSPOSE, toroid_real(1), m[2],
                                      toroid_real(0), m[3], request)
                   : toroid_gemm_async(bench_case->context, TOROID_NO_TRANSPOSE,
                                       TOROID_NO_TRANSPOSE, toroid_real(1), m[index == 0 ? 0 : 3],
                                       m[1], toroid_real(0), m[2 + index], request));
}

/* Application tasks on A, the calls, and application tasks on the result. Waits after each call if
 * variant->user_data is not NULL. */
static void run_chain(const void *argument, const struct variant *variant)
{
    const struct benchmark_case *bench_case = argument;
    const bool is_blocking = variant->user_data != nullptr;
    toroid_request *requests[CALL_COUNT];
    submit_application_tasks(bench_case, bench_case->matrix[0]);
    for (int index = 0; index < CALL_COUNT && is_blocking; index++) {
        toroid_matrix_local(bench_case->matrix[0]);
        submit_call(bench_case, index, &requests[0]);
        abort_on_error(toroid_wait(requests[0]));
    }
    for (int index = 0; index < CALL_COUNT && !is_blocking; index++) {
        submit_call(bench_case, index, &requests[index]);
    }
    submit_application_tasks(bench_case, bench_case->matrix[MATRIX_COUNT - 1]);
    for (int index = 0; index < CALL_COUNT && !is_blocking; index++) {
        abort_on_error(toroid_wait(requests[index]));
    }
    toroid_matrix_local(bench_case->matrix[MATRIX_COUNT - 1]);
}

static void time_chain(const int64_t *sizes, const char *method)
{
    struct benchmark_case bench_case =
        create_case(method, (toroid_layout){.rows = sizes[0],
                                            .columns = sizes[0],
                                            .tile_rows = sizes[1],
                                            .tile_columns = sizes[1]});
    bench_case.sine_count = sizes[2];
    struct benchmark benchmark = {&bench_case, .round_count = 3, .estimated_seconds = 1};
    benchmark_add_variant(&benchmark, "waiting", run_chain, &bench_case);
    benchmark_add_variant(&benchmark, "chained", run_chain, nullptr);
    run_chain(&bench_case, &benchmark.variants[0]);
    benchmark_run(&benchmark);
}

static double time_gemm(const struct benchmark_case *bench_case, bool blocking, int call_count)
{
    toroid_matrix *const *m = bench_case->matrix;
    double min_seconds = 1e9;
    for (int round = 0; round < 7; round++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        for (int i = 0; i < call_count; i++) {
            toroid_request *request = nullptr;
            if (blocking) {
                abort_on_error(toroid_gemm(bench_case->context, TOROID_NO_TRANSPOSE,
                                           TOROID_NO_TRANSPOSE, toroid_real(1), m[0], m[1],
                                           toroid_real(0), m[2]));
            } else {
                submit_call(bench_case, 0, &request);
                abort_on_error(toroid_wait(request));
            }
        }
        const double seconds = (MPI_Wtime() - start) / call_count;
        min_seconds = seconds < min_seconds ? seconds : min_seconds;
    }
    return min_seconds;
}

static void time_small_calls(void)
{
    const struct benchmark_case small = create_case(
        nullptr, (toroid_layout){.rows = 64, .columns = 64, .block_rows = 32, .block_columns = 32});
    const double blocking_seconds = time_gemm(&small, true, 500);
    const double task_seconds = time_gemm(&small, false, 100);
    /* With 1x1 tiles each task does almost no arithmetic. */
    const struct benchmark_case unit_tiles =
        create_case(nullptr, (toroid_layout){.rows = 16,
                                             .columns = 16,
                                             .block_rows = 1,
                                             .block_columns = 1,
                                             .tile_rows = 1,
                                             .tile_columns = 1});
    const double tile_seconds = time_gemm(&unit_tiles, false, 3) * get_world_size() / (16 * 16);
    if (is_root_rank()) {
        printf("64^3: %.1f us blocking, %.1f us as tasks; %.1f us for each tile of C, with all its "
               "tasks\n",
               1e6 * blocking_seconds, 1e6 * task_seconds, 1e6 * tile_seconds);
    }
}

int main(int argc, char **argv)
{
    int provided = 0;
    int64_t sizes[3] = {0, 0, 0};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (argc > 3 || (argc > 1 && parse_sizes(argv[1], 1, INT_MAX, sizes, 3) == 0)) {
        abort_with_message("usage: chain [N[xTILE[xSINES]] [METHOD]]");
    }
    abort_on_error(toroid_init(MPI_COMM_WORLD));
    if (argc > 1) {
        time_chain(sizes, argv[2]);
    } else {
        time_small_calls();
    }
    /* Process exit releases the remaining objects. */
    MPI_Finalize();
    return EXIT_SUCCESS;
}
