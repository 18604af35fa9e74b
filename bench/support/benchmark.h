/* Times variants in interleaved rounds, so that drift in machine speed affects all equally. */
#ifndef BENCH_SUPPORT_BENCHMARK_H
#define BENCH_SUPPORT_BENCHMARK_H

#include <toroid.h>

/* Indices of the first two variants; ratios are reported against both. */
enum { BASELINE_VARIANT, TOROID_VARIANT };
enum { MAX_VARIANTS = 16, MAX_ROUNDS = 1000 };

struct variant {
    char name[64];
    void (*run)(const void *bench_case, const struct variant *variant);
    void *user_data;
    double time_scale; /* multiplies the measured time; 1 unless set after adding the variant */
    /* Optional. Called before and after each sample, outside the timed region. */
    void (*setup_teardown)(const struct variant *variant, bool is_setup);
};

struct benchmark {
    const void *bench_case;
    struct variant variants[MAX_VARIANTS];
    int variant_count;
    int64_t round_count;
    double estimated_seconds; /* of one run; short runs are timed in batches */
    bool is_threaded;
    /* Optional. Called before each sample, outside the timed region. */
    void (*reset_case)(const void *bench_case);
};

/* Returns false if there are already MAX_VARIANTS variants. */
bool benchmark_add_variant(struct benchmark *benchmark, const char *name,
                           void (*run)(const void *, const struct variant *), void *user_data);

/* Collective. Rank 0 prints one line per variant. */
void benchmark_run(const struct benchmark *benchmark);

/* Prints `message` and aborts all ranks. */
[[noreturn]] void abort_with_message(const char *message);

/* Aborts with toroid_error_message() unless `status` is TOROID_SUCCESS. */
void abort_on_error(toroid_status status);

#endif
