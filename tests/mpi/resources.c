/* The library's use of process resources: memory, CPU time, threads and signals. */
#include <cblas.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/mpi/level3_reference.h"

/* The slots are aligned to a huge page; the padding is never touched. */
enum { HUGE_PAGE_BYTES = 2 << 20 };

static int64_t get_heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static toroid_matrix *create_inexact_matrix(toroid_context *context, int64_t rows, int64_t columns)
{
    toroid_matrix *matrix = nullptr;
    const toroid_layout layout = {
        .rows = rows, .columns = columns, .block_rows = 5, .block_columns = 5};
    EXPECT_OK(toroid_matrix_create(context, &layout, &matrix));
    const toroid_local local = toroid_matrix_local(matrix);
    for (int64_t i = 0; i < local.ld * local.columns; i++) {
        ((double *)local.data)[i] = 1 / (double)(1 + (i + rank) % 1009);
    }
    return matrix;
}

static atomic_long bytes_sent;

/* Counts the payload bytes that StarPU sends to other ranks, excluding envelopes and credits. */
int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    int size = 0;
    MPI_Type_size(datatype, &size);
    bytes_sent += datatype != MPI_BYTE && size > 1 ? (long)count * size : 0;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

static int64_t measure_peak_bytes(toroid_context *context, const char *routine,
                                  const toroid_arguments *arguments, int64_t baseline)
{
    int64_t peak = 0;
    toroid_request *request = nullptr;
    bytes_sent = 0;
    EXPECT_OK(toroid_run_async(context, routine, arguments, &request));
    do {
        const int64_t current = get_heap_bytes() - baseline;
        peak = current > peak ? current : peak;
    } while (!toroid_test(request, 0.002, nullptr));
    EXPECT_OK(toroid_wait(request));
    EXPECT(bytes_sent == toroid_latest_plan(context).sent_bytes);
    return peak;
}

static void peak_and_traffic_match_the_plan(void)
{
    for (const char *const *method = METHODS; *method != nullptr; method++) {
        const int64_t limit = (method - METHODS) % 2 == 0 ? 0 : 6 << 20;
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(
            MPI_COMM_WORLD, &(toroid_options){.method = *method, .memory_limit = limit}, &context));
        toroid_matrix *a = create_inexact_matrix(context, 256, 65536);
        toroid_matrix *c = create_inexact_matrix(context, 256, 256);
        const toroid_arguments arguments = {sizeof arguments, a, a, c, ONE, .transpose_b = 'T'};
        check_small_gemm(context);
        const int64_t baseline = get_heap_bytes();
        for (int call = 0; call < 3; call++) {
            /* A delayed rank would expose unbounded buffering of the other ranks' messages. */
            usleep(rank == call ? 50000 : 0);
            const int64_t peak = measure_peak_bytes(context, "gemm", &arguments, baseline);
            const int64_t planned = toroid_latest_plan(context).workspace_bytes;
            EXPECT(peak - HUGE_PAGE_BYTES <= planned && planned <= (limit > 0 ? limit : 64 << 20));
            /* Later methods may reuse a pooled workspace. */
            EXPECT(method != METHODS || peak > planned / 2);
        }
        toroid_matrix_destroy(a);
        toroid_matrix_destroy(c);
        toroid_context_destroy(context);
    }
}

static void check_level3_peak(struct level3_call call, const char *method)
{
    enum { N = 800, LIMIT = 6 << 20 };
    const char *routine = LEVEL3_NAMES[call.routine];
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create(
        MPI_COMM_WORLD, &(toroid_options){.method = method, .memory_limit = LIMIT}, &context));
    /* stationary-a is meant for a small C. */
    const int extent = strcmp(method, "stationary-a") == 0 ? 100 : N;
    const struct level3_extents extents = {call.side == 'L' ? N : extent,
                                           call.side == 'L' ? extent : N, N};
    toroid_matrix *m[3];
    for (int i = 0; i < 3; i++) {
        const toroid_layout shape = level3_get_shape(&call, extents, i);
        m[i] = create_inexact_matrix(context, shape.rows, shape.columns);
    }
    const toroid_arguments arguments = {
        sizeof arguments,   m[0], m[1], m[2], ONE, .side = (toroid_side)call.side,
        .diag = TOROID_UNIT};
    snprintf(trial_description, sizeof trial_description, "%s, method %s", routine, method);
    const int64_t baseline = get_heap_bytes();
    usleep(rank == 0 ? 20000 : 0);
    const int64_t peak = measure_peak_bytes(context, routine, &arguments, baseline);
    const int64_t planned = toroid_latest_plan(context).workspace_bytes;
    EXPECT(peak - HUGE_PAGE_BYTES <= planned && planned <= LIMIT);
    for (int i = 0; i < 3; i++) {
        toroid_matrix_destroy(m[i]);
    }
    toroid_context_destroy(context);
}

static void level3_peak_and_traffic_match_the_plan(void)
{
    static const enum level3_routine routines[] = {SYRK, SYR2K, SYMM, TRMM, TRSM, TRADD};
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++) {
        const char *methods[TOROID_MAX_METHODS + 1];
        const int method_count = level3_list_methods(routines[i], methods);
        for (int j = 1; j < method_count; j++) {
            check_level3_peak(
                (struct level3_call){routines[i], 'd', "LR"[(i + j) % 2], .transpose = 'N'},
                methods[j]);
        }
    }
}

static toroid_status multiply_with_memory_limit(int64_t limit)
{
    toroid_context *context = nullptr;
    EXPECT_OK(
        toroid_context_create(MPI_COMM_WORLD, &(toroid_options){.memory_limit = limit}, &context));
    toroid_matrix *a = create_inexact_matrix(context, 300, 300);
    toroid_matrix *c = create_inexact_matrix(context, 300, 300);
    const toroid_status status = toroid_gemm(context, 'N', 'N', ONE, a, a, ZERO, c);
    EXPECT(toroid_latest_plan(context).workspace_bytes <= limit);
    toroid_matrix_destroy(a);
    toroid_matrix_destroy(c);
    toroid_context_destroy(context);
    return status;
}

static void memory_limit_error_reports_minimum(void)
{
    EXPECT(multiply_with_memory_limit(1000) == TOROID_ERROR_MEMORY);
    const int64_t min_limit = parse_min_memory_limit();
    EXPECT_OK(multiply_with_memory_limit(min_limit));
    EXPECT_ERROR(multiply_with_memory_limit(min_limit - 1024), TOROID_ERROR_MEMORY, "too low");
}

static void repeated_contexts_do_not_grow_heap(void)
{
    uint64_t rng = 1;
    int64_t baseline_bytes = 0;
    for (int iteration = 0; iteration < 5000; iteration++) {
        toroid_context *context = create_grid_context(0, 0);
        struct reference_matrix a = reference_create_square(context, 4, 1, &rng);
        struct reference_matrix c = reference_create_square(context, 4, 2, &rng);
        run_and_compare((struct blas_args){"NT", 1, 0}, &a, &a, &c);
        for (int call = 0; call < 18; call++) {
            EXPECT_OK(toroid_gemm(context, 'N', 'N', ONE, a.matrix, a.matrix, ZERO, c.matrix));
        }
        reference_destroy(&a);
        reference_destroy(&c);
        toroid_context_destroy(context);
        baseline_bytes = iteration == 1000 ? get_heap_bytes() : baseline_bytes;
    }
    /* Less than one minimum-size allocation for each of the last 4,000 contexts. */
    EXPECT(get_heap_bytes() - baseline_bytes < 4000 * INT64_C(32));
}

static void run_mixed_operation(toroid_context *context, toroid_matrix *const *m, int number)
{
    toroid_request *request = nullptr;
    toroid_scalar sum;
    switch (number % 7) {
    case 0:
        EXPECT_OK(toroid_gemm(context, 'T', 'N', ONE, m[0], m[0], ZERO, m[1]));
        break;
    case 1:
        EXPECT_OK(toroid_gemm_async(context, 'N', 'N', ONE, m[0], m[0], ZERO, m[1], &request));
        break;
    case 2:
        EXPECT_OK(toroid_add(context, 'T', ONE, m[1], ZERO, m[1]));
        break;
    case 3:
        EXPECT_OK(toroid_add_async(context, 'T', ONE, m[0], ZERO, m[1], &request));
        break;
    case 4:
        EXPECT_OK(toroid_gemv_async(context, 'T', ONE, m[0], m[2], ZERO, m[3], &request));
        break;
    case 5:
        EXPECT_OK(toroid_normal(context, m[0], ONE, m[2], m[3]));
        break;
    default:
        EXPECT_OK(toroid_dot(context, m[2], m[3], &sum));
    }
    EXPECT(request == nullptr || toroid_wait(request) == TOROID_SUCCESS);
}

static void mixed_operations_do_not_grow_heap(void)
{
    enum { CALL_COUNT = 100000 };
    toroid_context *context = create_grid_context(0, 0);
    toroid_matrix *m[4];
    for (int i = 0; i < 4; i++) {
        m[i] = create_inexact_matrix(context, 23, i < 2 ? 23 : 1);
    }
    int64_t baseline_bytes = 0;
    for (int call = 0; call < CALL_COUNT; call++) {
        run_mixed_operation(context, m, call);
        baseline_bytes = call == CALL_COUNT / 10 ? get_heap_bytes() : baseline_bytes;
    }
    /* Less than one minimum-size allocation per call of any one routine. */
    EXPECT(get_heap_bytes() - baseline_bytes < CALL_COUNT * INT64_C(2));
    for (int i = 0; i < 4; i++) {
        toroid_matrix_destroy(m[i]);
    }
    toroid_context_destroy(context);
}

static void check_reproducibility(const char *method)
{
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD,
                                    &(toroid_options){.method = method, .panel = 32}, &context));
    toroid_matrix *a = create_inexact_matrix(context, 400, 900);
    toroid_matrix *c[2] = {create_inexact_matrix(context, 400, 400),
                           create_inexact_matrix(context, 400, 400)};
    EXPECT_OK(toroid_gemm(context, 'N', 'T', ONE, a, a, ZERO, c[0]));
    const toroid_local first = toroid_matrix_local(c[0]);
    for (int call = 0; call < 10; call++) {
        toroid_request *request = nullptr;
        EXPECT_OK(toroid_gemm_async(context, 'N', 'T', ONE, a, a, ZERO, c[1], &request));
        EXPECT_OK(toroid_wait(request));
        EXPECT(memcmp(first.data, toroid_matrix_local(c[1]).data,
                      (size_t)(first.ld * first.columns) * sizeof(double)) == 0);
    }
    toroid_matrix_destroy(a);
    toroid_matrix_destroy(c[0]);
    toroid_matrix_destroy(c[1]);
    toroid_context_destroy(context);
}

static void repeated_calls_are_bitwise_reproducible(void)
{
    for (const char *const *method = METHODS; *method != nullptr; method++) {
        check_reproducibility(*method);
    }
}

static void ignore_signal(int number)
{
    (void)number;
}

static void process_state_is_preserved(void)
{
    start_mpi(MPI_THREAD_MULTIPLE);
    signal(SIGINT, ignore_signal);
    openblas_set_num_threads(2);
    cpu_set_t masks[2];
    sched_getaffinity(0, sizeof *masks, &masks[0]);
    EXPECT_OK(toroid_init(MPI_COMM_WORLD));
    toroid_context *context = create_grid_context(0, 0);
    check_small_gemm(context);
    sched_getaffinity(0, sizeof *masks, &masks[1]);
    EXPECT(CPU_EQUAL(&masks[0], &masks[1]));
    EXPECT(openblas_get_num_threads() == 2);
    EXPECT(signal(SIGINT, SIG_DFL) == ignore_signal);
    EXPECT(getenv("STARPU_SILENT") == nullptr && getenv("STARPU_PERF_MODEL_DIR") == nullptr);

    /* OpenBLAS's own threads spin for a moment after they start. */
    usleep(500000);
    const clock_t baseline = clock();
    usleep(500000);
    /* A device worker polls for about 5 ms of this; a spinning thread would use all 500 ms. */
    EXPECT(clock() - baseline < CLOCKS_PER_SEC / (getenv("TOROID_DEVICES") != nullptr ? 20 : 100));
    toroid_context_destroy(context);
    EXPECT_OK(toroid_finalize());
}

const struct test_case resource_cases[] = {
    CASE(peak_and_traffic_match_the_plan),    CASE(level3_peak_and_traffic_match_the_plan),
    CASE(memory_limit_error_reports_minimum), CASE(repeated_contexts_do_not_grow_heap),
    CASE(mixed_operations_do_not_grow_heap),  CASE(repeated_calls_are_bitwise_reproducible),
    NO_INIT_CASE(process_state_is_preserved), {nullptr, nullptr, false},
};
