/* The bound is one read of A if the output is a vector, memcpy for an elementwise routine, and
 * otherwise the routine's flops at the rate of a local GEMM of the rank's shape. */
#include "bench/support/local_bound.h"

#include <cblas.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "bench/support/read_bandwidth.h"
#include "frontends/cli/elements.h"

struct local_bound {
    toroid_precision precision;
    toroid_local operands[OPERAND_COUNT];
    int64_t column_count; /* that the workers share: of A in read_locally, otherwise of C */
    void (*run_columns)(const struct local_bound *bound, int64_t first_column,
                        int64_t column_count);
};

struct slice {
    const struct local_bound *bound;
    int index, count;
    pthread_t thread;
};

static void *get_column(const struct local_bound *bound, int operand, int64_t column)
{
    const toroid_local *local = &bound->operands[operand];
    return (char *)local->data + column * local->ld * toroid_element_size(bound->precision);
}

#define GEMM(function, alpha, beta)                                                                \
    function(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)operands[C].rows, (int)column_count,  \
             (int)operands[A].columns, alpha, operands[A].data, (int)operands[A].ld,               \
             get_column(bound, B, first_column), (int)operands[B].ld, beta,                        \
             get_column(bound, C, first_column), (int)operands[C].ld)

static void multiply_locally(const struct local_bound *bound, int64_t first_column,
                             int64_t column_count)
{
    static const float one_float[2] = {1, 0};
    static const double one_double[2] = {1, 0};
    static const double zero[2] = {0, 0};
    const toroid_local *operands = bound->operands;
    switch (bound->precision) {
    case TOROID_FLOAT:
        GEMM(cblas_sgemm, 1, 0);
        break;
    case TOROID_DOUBLE:
        GEMM(cblas_dgemm, 1, 0);
        break;
    case TOROID_COMPLEX_FLOAT:
        GEMM(cblas_cgemm, one_float, zero);
        break;
    default:
        GEMM(cblas_zgemm, one_double, zero);
    }
}

static void copy_locally(const struct local_bound *bound, int64_t first_column,
                         int64_t column_count)
{
    memcpy(get_column(bound, C, first_column), get_column(bound, A, first_column),
           (size_t)(column_count * bound->operands[C].ld) * toroid_element_size(bound->precision));
}

static void read_locally(const struct local_bound *bound, int64_t first_column,
                         int64_t column_count)
{
    *(volatile uint32_t *)bound->operands[C].data = (uint32_t)read_array(
        get_column(bound, A, first_column),
        column_count * bound->operands[A].rows * toroid_element_size(bound->precision), 4);
}

static void *run_slice(void *argument)
{
    const struct slice *slice = argument;
    const int64_t first = slice->bound->column_count * slice->index / slice->count;
    const int64_t end = slice->bound->column_count * (slice->index + 1) / slice->count;
    slice->bound->run_columns(slice->bound, first, end - first);
    return nullptr;
}

static void run_local_bound(const void *bench_case, const struct variant *variant)
{
    const int worker_count = ((const struct benchmark_case *)bench_case)->worker_count;
    struct slice slices[CPU_SETSIZE];
    /* mpirun may have pinned this thread to fewer cores than Toroid's workers use. */
    cpu_set_t all_cpus;
    CPU_ZERO(&all_cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        CPU_SET(cpu, &all_cpus);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof all_cpus, &all_cpus);
    openblas_set_num_threads(1);
    for (int i = worker_count - 1; i >= 0; i--) {
        slices[i] = (struct slice){.bound = variant->user_data, .index = i, .count = worker_count};
        if (i == 0) {
            run_slice(&slices[i]);
        } else if (pthread_create(&slices[i].thread, &attributes, run_slice, &slices[i]) != 0) {
            abort_with_message("pthread_create failed");
        }
    }
    for (int i = 1; i < worker_count; i++) {
        pthread_join(slices[i].thread, nullptr);
    }
    pthread_attr_destroy(&attributes);
}

void add_local_bound_variant(struct benchmark *benchmark, const struct benchmark_case *bench_case)
{
    static struct local_bound bound;
    const double flop_ratio = case_get_flop_ratio(bench_case);
    const bool is_read_bound =
        flop_ratio > 0 &&
        strchr(case_get_property(bench_case, TOROID_ROUTINE_SHAPE, C), '1') != nullptr;
    const bool is_gemm_bound = flop_ratio > 0 && !is_read_bound;
    const int operand = is_read_bound ? A : C;
    const toroid_layout layout = toroid_matrix_layout(bench_case->matrix[operand]);
    const toroid_window window = bench_case->window[operand];
    const int64_t m = (window.rows + layout.grid_rows - 1) / layout.grid_rows;
    const int64_t width = (window.columns + layout.grid_columns - 1) / layout.grid_columns;
    const int64_t n = is_read_bound ? 1 : width;
    const int64_t k = is_gemm_bound ? bench_case->k : width;
    bound = (struct local_bound){.precision = bench_case->precision,
                                 .column_count = width,
                                 .run_columns = is_read_bound ? read_locally : multiply_locally};
    if (flop_ratio == 0) {
        bound.run_columns = copy_locally;
        bound.column_count = case_has_structure(bench_case, C) ? (width + 1) / 2 : width;
    }
    toroid_context *self_context = nullptr;
    abort_on_error(toroid_context_create(MPI_COMM_SELF, nullptr, &self_context));
    const toroid_layout layouts[OPERAND_COUNT] = {
        {.rows = m, .columns = k}, {.rows = k, .columns = n}, {.rows = m, .columns = n}};
    for (int i = A; i <= C; i++) {
        if (i != B || is_gemm_bound) {
            bound.operands[i] = toroid_matrix_local(
                case_create_random_matrix(bench_case, self_context, layouts[i], i));
        }
    }
    benchmark_add_variant(benchmark, "limit", run_local_bound, &bound);
    benchmark->variants[BASELINE_VARIANT].time_scale = is_gemm_bound ? flop_ratio : 1;
}
