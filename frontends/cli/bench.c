/* toroid bench: times an operation on random matrices. */
#include <stdlib.h>
#include <string.h>

#include "frontends/cli/commands.h"
#include "frontends/cli/elements.h"
#include "frontends/cli/sizes.h"
#include "frontends/cli/summary.h"
#include "frontends/common/console.h"
#include "frontends/common/median.h"

enum { SEED_A = 1, SEED_B, SEED_C };

static int create_operands(struct operation *operation)
{
    toroid_layout layouts[MATRIX_COUNT];
    make_operand_layouts(operation->options, layouts);
    toroid_matrix **matrices[MATRIX_COUNT] = {&operation->a, &operation->b, &operation->c};
    for (int i = 0; i < MATRIX_COUNT; i++) {
        if (operation->options->spec.shapes[i] == nullptr) {
            continue;
        }
        if ((i == INDEX_B && operation->options->same_array) ||
            (i == INDEX_C && operation->options->in_place)) {
            *matrices[i] = operation->a;
        } else if (toroid_matrix_create(operation->context, &layouts[i], matrices[i]) ==
                   TOROID_SUCCESS) {
            fill_random(*matrices[i], SEED_A + i);
        } else {
            return print_error(strncmp(toroid_error_message(), "grid", 4) == 0 ? "--to-%s"
                                                                               : "--size: %s",
                               toroid_error_message());
        }
    }
    if (operation->options->spec.traits & INVERTS_A) {
        make_well_conditioned(operation->a);
    }
    return EXIT_SUCCESS;
}

static bool reads_result(const struct operation *operation)
{
    bool reads = operation->options->in_place;
    struct term term;
    for (int i = 0; operation_get_term(operation, i, &term); i++) {
        reads = reads || (!is_zero(term.scalar) && strchr(term.symbols, 'C') != nullptr);
    }
    return reads;
}

/* Checks the warm-up run, which starts from a random C, and the last, which reuses C. */
static int time_runs(const struct operation *operation, struct run_result *result)
{
    static double seconds[MAX_REPEATS + 1];
    const struct options *options = operation->options;
    for (int64_t run = 0; run <= options->repeat; run++) {
        if (reads_result(operation)) {
            fill_random(operation->c, SEED_C);
        }
        if ((run == 1 && start_trace(operation) != EXIT_SUCCESS) ||
            execute_operation(operation, run == 0 || run == options->repeat, result) !=
                EXIT_SUCCESS) {
            return EXIT_FAILURE;
        }
        seconds[run] = result->seconds;
    }
    result->seconds = compute_median(seconds + 1, options->repeat);
    return EXIT_SUCCESS;
}

int run_bench(toroid_context *context, const struct options *options)
{
    struct operation operation = {.context = context, .options = options};
    struct run_result result = {};
    int status = create_operands(&operation);
    if (status == EXIT_SUCCESS) {
        status = stop_trace(&operation, time_runs(&operation, &result));
    }
    if (status == EXIT_SUCCESS) {
        print_summary(&operation, &result);
    }
    operation_destroy(&operation);
    return status;
}
