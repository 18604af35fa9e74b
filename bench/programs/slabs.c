/* Times the slab exchange and the slab transposition against FFTW's measured plans. */
#include <fftw3-mpi.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/support/benchmark.h"
#include "frontends/common/values.h"

struct benchmark_case {
    toroid_context *context;
    toroid_slabs slabs;
    int64_t element_count;
    double *input, *output;
    toroid_matrix *a, *c; /* the buffers as column-major matrices, for the transposition */
};

static void run_copy(const void *argument, const struct variant *variant)
{
    (void)variant;
    const struct benchmark_case *bench_case = argument;
    memcpy(bench_case->output, bench_case->input,
           (size_t)bench_case->element_count * sizeof(double));
}

static void run_toroid(const void *argument, const struct variant *variant)
{
    (void)variant;
    const struct benchmark_case *bench_case = argument;
    abort_on_error(bench_case->a == nullptr
                       ? toroid_exchange_slabs(bench_case->context, &bench_case->slabs,
                                               bench_case->input, bench_case->output)
                       : toroid_add(bench_case->context, TOROID_TRANSPOSE, toroid_real(1),
                                    bench_case->a, toroid_real(0), bench_case->c));
}

static void run_fftw(const void *bench_case, const struct variant *variant)
{
    (void)bench_case;
    fftw_execute(variant->user_data);
}

/* Runs the variant, and returns a position-dependent checksum of the output. */
static uint64_t run_and_checksum(const struct benchmark_case *bench_case,
                                 const struct variant *variant, int rank)
{
    for (int64_t i = 0; i < bench_case->element_count; i++) {
        bench_case->input[i] = (double)(rank * bench_case->element_count + i);
        bench_case->output[i] = 0;
    }
    variant->run(bench_case, variant);
    uint64_t sum = 0;
    for (int64_t i = 0; i < bench_case->element_count; i++) {
        sum = sum * 0x9E3779B97F4A7C15U + (uint64_t)bench_case->output[i];
    }
    return sum;
}

static void run_benchmark(const struct benchmark_case *bench_case, const char *title,
                          unsigned flags)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* FFTW_DESTROY_INPUT allows FFTW's fastest plans. */
    fftw_plan plan = fftw_mpi_plan_many_transpose(
        bench_case->slabs.columns, bench_case->slabs.rows, 1, FFTW_MPI_DEFAULT_BLOCK,
        FFTW_MPI_DEFAULT_BLOCK, bench_case->input, bench_case->output, MPI_COMM_WORLD,
        FFTW_MEASURE | FFTW_DESTROY_INPUT | flags);
    struct benchmark benchmark = {bench_case, .round_count = 9,
                                  .estimated_seconds = 2e-9 * (double)bench_case->element_count};
    benchmark_add_variant(&benchmark, "limit", run_copy, nullptr);
    benchmark_add_variant(&benchmark, "Toroid", run_toroid, nullptr);
    benchmark_add_variant(&benchmark, "FFTW", run_fftw, plan);
    if (run_and_checksum(bench_case, &benchmark.variants[TOROID_VARIANT], rank) !=
        run_and_checksum(bench_case, &benchmark.variants[TOROID_VARIANT + 1], rank)) {
        abort_with_message("FFTW's result differs from Toroid's");
    }
    if (rank == 0) {
        printf("%s %" PRId64 "x%" PRId64 "\n", title, bench_case->slabs.rows,
               bench_case->slabs.columns);
    }
    benchmark_run(&benchmark);
    fftw_destroy_plan(plan);
}

static toroid_matrix *wrap_slab(const struct benchmark_case *bench_case, double *data, int64_t rows,
                                int ranks)
{
    const int64_t columns = bench_case->element_count / rows;
    const toroid_layout layout = {.rows = rows,
                                  .columns = columns * ranks,
                                  .block_rows = rows / ranks,
                                  .block_columns = columns,
                                  .grid_rows = 1,
                                  .grid_columns = ranks};
    toroid_matrix *matrix = nullptr;
    abort_on_error(toroid_matrix_wrap(bench_case->context, &layout, data, rows, &matrix));
    return matrix;
}

int main(int argc, char **argv)
{
    int provided = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int64_t size[2];
    if (argc != 2 || parse_sizes(argv[1], 1, INT_MAX, size, 2) != 2 || size[0] % ranks != 0 ||
        size[1] % ranks != 0) {
        abort_with_message(
            "usage: slabs ROWSxCOLUMNS, both multiples of the rank count, as FFTW does not pad");
    }
    struct benchmark_case bench_case = {.slabs = {.rows = size[0], .columns = size[1]},
                                        .element_count = size[0] * size[1] / ranks};
    fftw_mpi_init();
    abort_on_error(toroid_init(MPI_COMM_WORLD));
    abort_on_error(toroid_context_create(MPI_COMM_WORLD, nullptr, &bench_case.context));
    bench_case.input = fftw_alloc_real((size_t)bench_case.element_count);
    bench_case.output = fftw_alloc_real((size_t)bench_case.element_count);
    if (bench_case.input == nullptr || bench_case.output == nullptr) {
        abort_with_message("out of memory");
    }
    run_benchmark(&bench_case, "slab exchange", FFTW_MPI_TRANSPOSED_IN);
    bench_case.a = wrap_slab(&bench_case, bench_case.input, size[0], ranks);
    bench_case.c = wrap_slab(&bench_case, bench_case.output, size[1], ranks);
    run_benchmark(&bench_case, "slab transposition", 0);
    /* Process exit releases the remaining objects. */
    MPI_Finalize();
    return EXIT_SUCCESS;
}
