/* Runs the rounds, and reports medians of times and of ratios. */
#include "bench/support/benchmark.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "frontends/common/median.h"

void abort_with_message(const char *message)
{
    fprintf(stderr, "benchmark: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void abort_on_error(toroid_status status)
{
    if (status != TOROID_SUCCESS) {
        abort_with_message(toroid_error_message());
    }
}

bool benchmark_add_variant(struct benchmark *benchmark, const char *name,
                           void (*run)(const void *, const struct variant *), void *user_data)
{
    if (benchmark->variant_count == MAX_VARIANTS) {
        return false;
    }
    struct variant *variant = &benchmark->variants[benchmark->variant_count++];
    *variant = (struct variant){.run = run, .user_data = user_data, .time_scale = 1};
    snprintf(variant->name, sizeof variant->name, "%s", name);
    return true;
}

static double time_sample(const struct benchmark *benchmark, const struct variant *variant)
{
    const int batch_size = (int)fmin(200, ceil(0.01 / benchmark->estimated_seconds));
    if (benchmark->reset_case != nullptr) {
        benchmark->reset_case(benchmark->bench_case);
    }
    /* OpenBLAS's threads spin for a while after another variant has used them. */
    usleep(benchmark->is_threaded ? 150000 : 0);
    if (variant->setup_teardown != nullptr) {
        variant->setup_teardown(variant, true);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < batch_size; i++) {
        variant->run(benchmark->bench_case, variant);
    }
    double seconds = variant->time_scale * (MPI_Wtime() - start) / batch_size;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (variant->setup_teardown != nullptr) {
        variant->setup_teardown(variant, false);
    }
    return seconds;
}

static double compute_median_ratio(const double *numerators, const double *denominators,
                                   int64_t count)
{
    double ratios[MAX_ROUNDS];
    for (int64_t i = 0; i < count; i++) {
        ratios[i] = numerators[i] / (denominators != nullptr ? denominators[i] : 1);
    }
    return compute_median(ratios, count);
}

void benchmark_run(const struct benchmark *benchmark)
{
    static double seconds[MAX_VARIANTS][MAX_ROUNDS];
    for (int64_t round = 0; round < benchmark->round_count; round++) {
        for (int i = 0; i < benchmark->variant_count; i++) {
            seconds[i][round] = time_sample(benchmark, &benchmark->variants[i]);
        }
    }
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < benchmark->variant_count && rank == 0; i++) {
        printf("  %-24s %10.4g s %6.1f%% of the limit %6.2f x Toroid's time\n",
               benchmark->variants[i].name,
               compute_median_ratio(seconds[i], nullptr, benchmark->round_count),
               100 * compute_median_ratio(seconds[BASELINE_VARIANT], seconds[i],
                                          benchmark->round_count),
               compute_median_ratio(seconds[i], seconds[TOROID_VARIANT], benchmark->round_count));
    }
}
