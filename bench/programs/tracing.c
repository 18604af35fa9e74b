/* Times GEMM with and without tracing, excluding the time to write the trace file. */
#include <limits.h>
#include <stdlib.h>

#include "bench/support/benchmark.h"
#include "frontends/cli/elements.h"
#include "frontends/common/values.h"

struct benchmark_case {
    toroid_context *context;
    toroid_matrix *matrix[3];
};

static void run_gemm(const void *argument, const struct variant *variant)
{
    (void)variant;
    const struct benchmark_case *bench_case = argument;
    abort_on_error(toroid_gemm(bench_case->context, 'N', 'N', toroid_real(1), bench_case->matrix[0],
                               bench_case->matrix[1], toroid_real(0), bench_case->matrix[2]));
}

static void set_tracing(const struct variant *variant, bool is_enabled)
{
    abort_on_error(is_enabled ? toroid_trace_start(variant->user_data) : toroid_trace_stop());
}

int main(int argc, char **argv)
{
    int provided = 0;
    int64_t sizes[2] = {0, 41};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (argc != 3 || parse_sizes(argv[1], 1, INT_MAX, sizes, 2) == 0 || sizes[1] > MAX_ROUNDS) {
        abort_with_message("usage: tracing N[xROUNDS] SCRATCH.json");
    }
    struct benchmark_case bench_case;
    abort_on_error(toroid_init(MPI_COMM_WORLD));
    abort_on_error(toroid_context_create(MPI_COMM_WORLD, nullptr, &bench_case.context));
    const toroid_layout layout = {
        .rows = sizes[0], .columns = sizes[0], .block_rows = 32, .block_columns = 32};
    for (int i = 0; i < 3; i++) {
        abort_on_error(toroid_matrix_create(bench_case.context, &layout, &bench_case.matrix[i]));
        fill_random(bench_case.matrix[i], i);
    }
    const double extent = (double)sizes[0];
    struct benchmark benchmark = {&bench_case, .round_count = sizes[1],
                                  .estimated_seconds = extent * extent * extent / 6e10};
    benchmark_add_variant(&benchmark, "untraced", run_gemm, nullptr);
    benchmark_add_variant(&benchmark, "traced", run_gemm, argv[2]);
    benchmark.variants[TOROID_VARIANT].setup_teardown = set_tracing;
    benchmark_run(&benchmark);
    /* Process exit releases the remaining objects. */
    MPI_Finalize();
    return EXIT_SUCCESS;
}
