/* toroid multiply, transpose and matvec: the commands that operate on files. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/cli/commands.h"
#include "frontends/cli/sizes.h"
#include "frontends/cli/summary.h"
#include "frontends/common/console.h"
#include "frontends/common/saving.h"

/* An input file, with the shape of op(matrix). */
struct input {
    const char *path;
    bool transposed;
    int64_t rows, columns;
    bool one_dimensional;
};

static toroid_status read_header(toroid_context *context, struct input *input,
                                 toroid_precision *precision)
{
    toroid_layout layout = {};
    const toroid_status status = toroid_file_describe(context, input->path, &layout);
    input->rows = input->transposed ? layout.columns : layout.rows;
    input->columns = input->transposed ? layout.rows : layout.columns;
    input->one_dimensional = layout.one_dimensional;
    *precision = toroid_promote(*precision, layout.precision);
    return status;
}

/* Validates the file headers and the output path, and computes the result's layout. Adapts
 * `options` to a vector that is a row. */
static int validate_files(toroid_context *context, struct options *options, toroid_layout *result)
{
    struct input a = {options->operands[0], options->transpose[0] != TOROID_NO_TRANSPOSE,
                      .rows = 0};
    struct input b = {options->operands[1], options->transpose[1] != TOROID_NO_TRANSPOSE,
                      .rows = 0};
    struct input addend = {options->addend, false, .rows = 0};
    toroid_precision precision = TOROID_FLOAT;
    if (read_header(context, &a, &precision) != TOROID_SUCCESS ||
        (b.path != nullptr && read_header(context, &b, &precision) != TOROID_SUCCESS) ||
        (addend.path != nullptr && read_header(context, &addend, &precision) != TOROID_SUCCESS) ||
        (options->output != nullptr &&
         toroid_file_check_writable(context, options->output) != TOROID_SUCCESS)) {
        return print_error("%s", toroid_error_message());
    }
    if (b.path == nullptr) {
        b.rows = b.columns = a.columns;
    } else if (options->command == COMMAND_MATVEC && b.columns != 1) {
        if (b.rows != 1) {
            return print_error("%s is %" PRId64 "x%" PRId64 ", not a vector; use 'toroid multiply'",
                               b.path, b.rows, b.columns);
        }
        b = (struct input){b.path, true, b.columns, 1, false};
        /* The routine gemv takes only a column, and gemm plans this product in the same way. */
        options->spec.routine = "gemm";
        options->transpose[INDEX_B] = TOROID_TRANSPOSE;
    }
    if (a.columns != b.rows) {
        return print_error("the shapes do not match: %s%s is %" PRId64 "x%" PRId64
                           " but %s%s is %" PRId64 "x%" PRId64,
                           a.path, a.transposed ? " transposed" : "", a.rows, a.columns, b.path,
                           b.transposed ? " transposed" : "", b.rows, b.columns);
    }
    if (addend.path != nullptr && (addend.rows != a.rows || addend.columns != b.columns)) {
        return print_error("the shapes do not match: --add %s is %" PRId64 "x%" PRId64
                           " but the result is %" PRId64 "x%" PRId64,
                           addend.path, addend.rows, addend.columns, a.rows, b.columns);
    }
    *result = make_layout(options, resolve_precision(options, precision), a.rows, b.columns);
    result->one_dimensional = options->command == COMMAND_MATVEC && b.one_dimensional;
    return EXIT_SUCCESS;
}

static int load_operands(struct operation *operation, const toroid_layout *layout)
{
    const struct options *options = operation->options;
    toroid_context *context = operation->context;
    toroid_status status = toroid_matrix_read(context, options->operands[0], layout, &operation->a);
    const bool is_product = options->operands[1] != nullptr;
    if (is_product && strcmp(options->operands[0], options->operands[1]) == 0) {
        operation->b = operation->a;
    } else if (is_product && status == TOROID_SUCCESS) {
        status = toroid_matrix_read(context, options->operands[1], layout, &operation->b);
    }
    if (status != TOROID_SUCCESS) {
        return get_exit_status(status);
    }
    if (options->addend != nullptr) {
        return get_exit_status(toroid_matrix_read(context, options->addend, layout, &operation->c));
    }
    if (!is_product && layout->rows == layout->columns) {
        /* In place, which halves the memory. */
        operation->c = operation->a;
        return EXIT_SUCCESS;
    }
    return toroid_matrix_create(context, layout, &operation->c) == TOROID_SUCCESS
               ? EXIT_SUCCESS
               : print_error("the %s of %s%s%s: %s", is_product ? "product" : "transpose",
                             options->operands[0], is_product ? " and " : "",
                             is_product ? options->operands[1] : "", toroid_error_message());
}

int run_file_command(toroid_context *context, const struct options *options)
{
    struct options adapted_options = *options;
    struct operation operation = {.context = context, .options = &adapted_options};
    struct run_result result = {};
    toroid_layout layout = {};
    int status = validate_files(context, &adapted_options, &layout);
    if (status == EXIT_SUCCESS) {
        status = load_operands(&operation, &layout);
    }
    if (status == EXIT_SUCCESS) {
        status = start_trace(&operation);
    }
    if (status == EXIT_SUCCESS) {
        status = stop_trace(&operation, execute_operation(&operation, options->check, &result));
    }
    if (status == EXIT_SUCCESS && options->output != nullptr) {
        status = get_exit_status(toroid_matrix_write(context, options->output, operation.c));
    }
    if (status == EXIT_SUCCESS) {
        print_summary(&operation, &result);
    }
    operation_destroy(&operation);
    return status;
}
