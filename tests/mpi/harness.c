/* Runs the cases that argv[1] names, separated by commas. A NO_INIT_CASE must run alone. */
#include "tests/mpi/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int rank, ranks;
char trial_description[200];
const char *const METHODS[] = {"auto",         "summa",     "cannon",    "stationary-a",
                               "stationary-b", "sd-cannon", "symmetric", nullptr};

void report_failure(const char *file, int line, const char *expectation)
{
    fprintf(stderr, "%s:%d: rank %d expected %s in %s (latest error: %s)\n", file, line, rank,
            expectation, trial_description, toroid_error_message());
    _Exit(EXIT_FAILURE);
}

bool error_message_contains(const char *substring)
{
    return strstr(toroid_error_message(), substring) != nullptr;
}

long get_trial_count(long default_count)
{
    const char *requested = getenv("TRIALS");
    return requested != nullptr ? strtol(requested, nullptr, 10) : default_count;
}

int64_t parse_min_memory_limit(void)
{
    EXPECT(error_message_contains("the least that would do is "));
    return strtoll(strrchr(toroid_error_message(), ' '), nullptr, 10) * 1024;
}

void start_mpi(int thread_level)
{
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, thread_level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

void limit_address_space(rlim_t extra_bytes)
{
    char text[64] = "";
    FILE *statm = fopen("/proc/self/statm", "r");
    EXPECT(statm != nullptr && fgets(text, sizeof text, statm) != nullptr && fclose(statm) == 0);
    const rlim_t used = strtoul(text, nullptr, 10) * (rlim_t)getpagesize();
    const rlim_t limit = extra_bytes == RLIM_INFINITY ? RLIM_INFINITY : used + extra_bytes;
    EXPECT(setrlimit(RLIMIT_AS, &(struct rlimit){limit, RLIM_INFINITY}) == 0);
}

toroid_context *create_grid_context(int rows, int columns)
{
    toroid_context *context = nullptr;
    const toroid_options options = {.grid_rows = rows, .grid_columns = columns};
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &options, &context));
    return context;
}

static const struct test_case *find_test_case(const char *name)
{
    const struct test_case *const tables[] = {
        gemm_cases,          geadd_cases,    vector_cases,       embedding_cases,
        dataflow_cases,      failure_cases,  resource_cases,     tracing_cases,
        device_cases,        aliasing_cases, collective_cases,   environment_cases,
        routine_table_cases, level3_cases,   level3_error_cases, diagonal_cases};
    for (size_t i = 0; i < sizeof tables / sizeof(void *); i++) {
        for (const struct test_case *test = tables[i]; test->name != nullptr; test++) {
            if (strcmp(test->name, name) == 0) {
                return test;
            }
        }
    }
    report_failure(__FILE__, __LINE__, "argv[1] to name a test case");
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    const struct test_case *test = find_test_case(strsep(&argv[1], ","));
    const bool initializes_library = test->initializes_library;
    if (!initializes_library) {
        start_mpi(MPI_THREAD_MULTIPLE);
        EXPECT_OK(toroid_init(MPI_COMM_WORLD));
    }
    while (test != nullptr) {
        snprintf(trial_description, sizeof trial_description, "%s", test->name);
        test->run();
        test = argv[1] != nullptr ? find_test_case(strsep(&argv[1], ",")) : nullptr;
    }
    if (!initializes_library) {
        EXPECT_OK(toroid_finalize());
    }
    MPI_Finalize();
    if (rank == 0) {
        puts("passed");
    }
    return EXIT_SUCCESS;
}
