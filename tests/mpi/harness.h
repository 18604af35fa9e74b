/* Named test cases that run on all ranks; the first failed expectation terminates the job. */
#ifndef TESTS_MPI_HARNESS_H
#define TESTS_MPI_HARNESS_H

#include <sys/resource.h>
#include <toroid.h>

static const toroid_scalar ONE = {1, 0};
static const toroid_scalar ZERO = {0, 0};

struct test_case {
    const char *name;
    void (*run)(void);
    bool initializes_library; /* the case initializes MPI and Toroid itself */
};

#define CASE(function) {#function, function, false}
#define NO_INIT_CASE(function) {#function, function, true}

/* Each table is terminated by a case whose name is NULL. */
extern const struct test_case gemm_cases[], geadd_cases[], vector_cases[], embedding_cases[],
    dataflow_cases[], failure_cases[], resource_cases[], tracing_cases[], device_cases[],
    aliasing_cases[], collective_cases[], environment_cases[], routine_table_cases[],
    level3_cases[], level3_error_cases[], diagonal_cases[];

extern int rank, ranks;

/* NULL-terminated. The first five support any GEMM on any grid. */
extern const char *const METHODS[];

/* Printed with a failure, to identify the case and its current trial. */
extern char trial_description[200];

[[noreturn]] void report_failure(const char *file, int line, const char *expectation);

#define EXPECT(condition) ((condition) ? (void)0 : report_failure(__FILE__, __LINE__, #condition))
#define EXPECT_OK(call) EXPECT((call) == TOROID_SUCCESS)

/* Expects `call` to return `status`, with an error message that contains `substring`. */
#define EXPECT_ERROR(call, status, substring)                                                      \
    EXPECT((call) == (status) && error_message_contains(substring))
#define EXPECT_INVALID(call, substring) EXPECT_ERROR(call, TOROID_ERROR_ARGUMENT, substring)
bool error_message_contains(const char *substring);

/* Returns the environment variable TRIALS, or `default_count` if it is unset. */
long get_trial_count(long default_count);

/* Returns the smallest sufficient memory_limit, from the message of a call whose limit was lower.
 */
int64_t parse_min_memory_limit(void);

void start_mpi(int thread_level);

/* Sets RLIMIT_AS to the current size plus `extra_bytes`. RLIM_INFINITY removes the limit. */
void limit_address_space(rlim_t extra_bytes);

/* Collective on MPI_COMM_WORLD. A 0x0 shape selects the default grid. */
toroid_context *create_grid_context(int rows, int columns);

#endif
