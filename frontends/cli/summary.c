/* Reports Gflop/s for a compute-bound operation, and GB/s of the main operand for the others. */
#include "frontends/cli/summary.h"

#include <inttypes.h>
#include <math.h>

#include "frontends/cli/sizes.h"
#include "frontends/cli/variant.h"
#include "frontends/common/console.h"

static bool is_compute_bound(const struct operation *operation)
{
    return operation->options->spec.traits & IS_COMPUTE_BOUND;
}

static toroid_layout get_reported_layout(const struct operation *operation)
{
    const int index = is_compute_bound(operation) ? INDEX_C : operation->options->spec.main_operand;
    return toroid_matrix_layout(operation_get_matrix(operation, index));
}

/* If C is a trapezoid, only that many elements of the main operand are read. */
static double count_elements(const struct operation *operation)
{
    const toroid_uplo uplo = operation_get_output_uplo(operation);
    const toroid_layout layout = uplo == TOROID_GENERAL ? get_reported_layout(operation)
                                                        : toroid_matrix_layout(operation->c);
    const double order = fmin((double)layout.rows, (double)layout.columns);
    const double length = (double)(uplo == TOROID_LOWER ? layout.rows : layout.columns);
    return uplo == TOROID_GENERAL ? (double)layout.rows * (double)layout.columns
                                  : order * length - order * (order - 1) / 2;
}

static double compute_rate(const struct operation *operation, const struct run_result *result)
{
    const toroid_layout layout = get_reported_layout(operation);
    const double bytes = count_elements(operation) * toroid_element_size(layout.precision);
    return (is_compute_bound(operation) ? operation_get_flops(operation) : bytes) /
           fmax(result->seconds, 1e-9) / 1e9;
}

static void print_json_summary(const struct operation *operation, const struct run_result *result)
{
    const bool reports_flops = is_compute_bound(operation);
    const toroid_layout layout = get_reported_layout(operation);
    toroid_machine machine;
    toroid_describe_machine(&machine);
    json_int_t workspace = result->plan.workspace_bytes;
    MPI_Allreduce(MPI_IN_PLACE, &workspace, 1, MPI_LONG_LONG, MPI_MAX, MPI_COMM_WORLD);
    json_t *summary = json_pack(
        "{ss sI sI so* ss# s[ii] sI ss sf sf so sI si ss ss}", "operation",
        operation->options->spec.name, "m", (json_int_t)layout.rows, "n",
        (json_int_t)layout.columns, "k",
        reports_flops ? json_integer(operation_get_inner_extent(operation)) : nullptr, "precision",
        &(char){(char)layout.precision}, 1, "grid", layout.grid_rows, layout.grid_columns, "block",
        (json_int_t)layout.block_rows, "method", result->plan.method, "seconds", result->seconds,
        reports_flops ? "gflops" : "gbytes", compute_rate(operation, result), "error",
        result->checked ? json_real(result->error) : json_null(), "workspace_bytes", workspace,
        "workers", machine.workers, "blas_kernel", machine.blas_kernel, "devices",
        toroid_describe_devices());
    print_json(
        add_variant_json(summary, &operation->options->spec, make_arguments(operation->options)));
}

static void print_text_summary(const struct operation *operation, const struct run_result *result)
{
    const bool reports_flops = is_compute_bound(operation);
    const toroid_layout layout = get_reported_layout(operation);
    const char *name = operation->options->spec.name;
    if (reports_flops) {
        printf("%c%s", layout.precision, name);
        const char *extents = operation->options->spec.extents;
        for (const char *letter = extents; *letter != '\0'; letter++) {
            const int64_t extent = *letter == 'm' ? layout.rows : layout.columns;
            printf("%c%" PRId64, letter == extents ? ' ' : 'x',
                   *letter == 'k' ? operation_get_inner_extent(operation) : extent);
        }
    } else {
        printf("%s %" PRId64 "x%" PRId64 " (%c)", name, layout.rows, layout.columns,
               layout.precision);
    }
    print_variant(&operation->options->spec, make_arguments(operation->options));
    printf(" on a %dx%d grid: %s, %.3g s, %.1f %s", layout.grid_rows, layout.grid_columns,
           result->plan.method, result->seconds, compute_rate(operation, result),
           reports_flops ? "Gflop/s" : "GB/s");
    if (result->checked) {
        printf(result->error == 0 && (operation->options->spec.traits & HAS_PRODUCT) == 0
                   ? ", check passed (exact)"
                   : ", check passed (error %.1e)",
               result->error);
    }
    putchar('\n');
}

void print_summary(const struct operation *operation, const struct run_result *result)
{
    if (operation->options->json) {
        print_json_summary(operation, result);
    } else if (is_root_rank()) {
        print_text_summary(operation, result);
    }
}
