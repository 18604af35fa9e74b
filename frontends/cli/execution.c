/* Runs, times and checks an operation. */
#include "frontends/cli/execution.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/cli/checksum.h"
#include "frontends/cli/elements.h"
#include "frontends/cli/residual.h"
#include "frontends/cli/sizes.h"
#include "frontends/common/console.h"

/* Flops per rank below which the blocking call is used: it is faster, and needs no progress bar. */
static const double MIN_ASYNC_FLOPS = 2e9;

static toroid_status call_routine(const struct operation *operation, bool is_blocking)
{
    const struct options *options = operation->options;
    toroid_arguments arguments = make_arguments(options);
    arguments.a = operation->a;
    arguments.b = operation->b;
    arguments.c = operation->c;
    if (is_blocking) {
        return toroid_run(operation->context, options->spec.routine, &arguments);
    }
    toroid_request *request = nullptr;
    const toroid_status status =
        toroid_run_async(operation->context, options->spec.routine, &arguments, &request);
    return status != TOROID_SUCCESS ? status : wait_with_progress(request);
}

static int check_tolerance(double error, double tolerance)
{
    if (isnan(error)) {
        return print_error(
            "the check failed: an input or the result contains a NaN or an infinity");
    }
    return error <= tolerance
               ? EXIT_SUCCESS
               : print_error("the check failed: the error is %.1e; the tolerance is %.1e", error,
                             tolerance);
}

/* Times from host memory to host memory, so that no device copy from an earlier run is reused. */
static toroid_status run_timed(const struct operation *operation, struct run_result *result)
{
    const bool is_blocking = (operation->options->spec.traits & IS_COMPUTE_BOUND) == 0 ||
                             operation_get_flops(operation) / get_world_size() < MIN_ASYNC_FLOPS;
    for (int i = INDEX_A; i <= INDEX_B; i++) {
        if (operation_get_matrix(operation, i) != nullptr) {
            toroid_matrix_local(operation_get_matrix(operation, i));
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    const toroid_status status = call_routine(operation, is_blocking);
    toroid_matrix_local(operation->c);
    result->seconds = MPI_Wtime() - start;
    result->plan = toroid_latest_plan(operation->context);
    MPI_Allreduce(MPI_IN_PLACE, &result->seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return status;
}

/* Whether op(A) is the only term whose scalar is not zero, and that scalar is one. */
static bool is_exact_copy(const struct operation *operation)
{
    int term_count = 0;
    bool has_copy = false;
    struct term term;
    for (int i = 0; operation_get_term(operation, i, &term); i++) {
        term_count += !is_zero(term.scalar);
        has_copy = has_copy || (strcmp(term.symbols, "A") == 0 && term.scalar.real == 1 &&
                                term.scalar.imaginary == 0);
    }
    return has_copy && term_count == 1;
}

static int run_with_checksum(const struct operation *operation, struct run_result *result)
{
    const toroid_uplo uplo = operation_get_output_uplo(operation);
    const uint64_t expected =
        compute_checksum(operation->a, operation->options->transpose[0], uplo, true);
    if (get_exit_status(run_timed(operation, result)) != EXIT_SUCCESS) {
        return EXIT_FAILURE;
    }
    return compute_checksum(operation->c, TOROID_NO_TRANSPOSE, uplo, true) == expected
               ? EXIT_SUCCESS
               : print_error("the check failed: the result is not an exact copy");
}

static int run_with_residual(const struct operation *operation, struct run_result *result)
{
    struct residual residual = {};
    if (!residual_begin(operation, &residual)) {
        const toroid_layout c = toroid_matrix_layout(operation->c);
        return print_error(
            "out of memory for the check, which needs 48 (2 m + n + k) bytes on each "
            "rank; m is %" PRId64 ", n is %" PRId64 " and k is %" PRId64,
            c.rows, c.columns, operation_get_summand_count(operation));
    }
    const toroid_status status = run_timed(operation, result);
    result->error = residual_end(operation, &residual);
    return status != TOROID_SUCCESS
               ? get_exit_status(status)
               : check_tolerance(result->error, residual_get_tolerance(operation));
}

static uint64_t compute_other_triangle_checksum(const struct operation *operation)
{
    const toroid_uplo uplo = operation_get_output_uplo(operation);
    return uplo != TOROID_GENERAL ? compute_checksum(operation->c, TOROID_NO_TRANSPOSE, uplo, false)
                                  : 0;
}

/* As in BLAS, a call that adds nothing to C leaves the imaginary parts of its diagonal. */
static bool writes_real_diagonal(const struct operation *operation)
{
    const struct options *options = operation->options;
    const bool adds_nothing = is_zero(options->alpha) || operation_get_inner_extent(operation) == 0;
    return options->spec.structures[INDEX_C] == MATRIX_HERMITIAN &&
           !(adds_nothing && options->beta.real == 1);
}

int execute_operation(const struct operation *operation, bool check, struct run_result *result)
{
    if (!check) {
        return get_exit_status(run_timed(operation, result));
    }
    result->checked = true;
    const uint64_t expected = compute_other_triangle_checksum(operation);
    if ((is_exact_copy(operation) ? run_with_checksum : run_with_residual)(operation, result) !=
        EXIT_SUCCESS) {
        return EXIT_FAILURE;
    }
    if (compute_other_triangle_checksum(operation) != expected) {
        return print_error("the check failed: C was modified outside the triangle of --uplo");
    }
    return writes_real_diagonal(operation) && !has_real_diagonal(operation->c)
               ? print_error("the check failed: the diagonal of the Hermitian C is not real")
               : EXIT_SUCCESS;
}

int start_trace(const struct operation *operation)
{
    const char *path = operation->options->trace;
    return path != nullptr ? get_exit_status(toroid_trace_start(path)) : EXIT_SUCCESS;
}

int stop_trace(const struct operation *operation, int status)
{
    return status == EXIT_SUCCESS && operation->options->trace != nullptr
               ? get_exit_status(toroid_trace_stop())
               : status;
}
