/* Runs a PBLAS call in place, on the program's arrays. */
#include "frontends/scalapack/pblas.h"

#include <stdio.h>
#include <string.h>

char read_option(const char *option, const char *valid_letters)
{
    for (const char *letter = valid_letters; *letter != '\0'; letter++) {
        if (*option == *letter || *option == *letter - 'A' + 'a') {
            return *letter;
        }
    }
    return INVALID_OPTION;
}

static bool has_operand(const struct pblas_call *call, int operand)
{
    return call->routine->operands[operand].shape != nullptr;
}

/* The rows (dim 0) or columns (dim 1) of op(operand). */
static int get_extent(const struct pblas_call *call, int operand, int dim)
{
    const bool is_right_factor = operand == A && call->options[SIDE] == TOROID_RIGHT;
    const char *shape = is_right_factor ? "nn" : call->routine->operands[operand].shape;
    for (int i = 0; call->extent_letters[i] != '\0'; i++) {
        if (call->extent_letters[i] == shape[dim]) {
            return call->extents[i];
        }
    }
    return 1;
}

static bool is_transposed(const struct pblas_call *call, int operand)
{
    if (call->increments[operand] != nullptr) {
        /* A vector whose increment equals its matrix's row count is a row vector. */
        return *call->increments[operand] == call->operands[operand].descriptor[DESCRIPTOR_ROWS];
    }
    const enum option option = call->routine->operands[operand].transpose;
    return option != OPTION_COUNT && call->options[option] != TOROID_NO_TRANSPOSE;
}

static const char *read_operand(struct pblas_call *call, int operand, const struct grid *grid)
{
    const bool transposed = is_transposed(call, operand);
    if (call->increments[operand] != nullptr && !transposed && *call->increments[operand] != 1) {
        return INVALID_ARGUMENT;
    }
    call->operands[operand].window.rows = get_extent(call, operand, transposed);
    call->operands[operand].window.columns = get_extent(call, operand, !transposed);
    return submatrix_read(&call->operands[operand], grid, call->routine->symbol.precision);
}

static const char *read_arguments(struct pblas_call *call, const struct grid *grid)
{
    const char *reason =
        memchr(call->options, INVALID_OPTION, OPTION_COUNT) != nullptr ? INVALID_ARGUMENT : nullptr;
    for (int i = A; i <= C && reason == nullptr; i++) {
        reason = has_operand(call, i) ? read_operand(call, i, grid) : nullptr;
    }
    return reason;
}

static toroid_status call_routine(const struct pblas_call *call, toroid_context *context,
                                  toroid_matrix *const *matrices)
{
    const struct pblas_routine *routine = call->routine;
    const toroid_arguments arguments = {
        .size = sizeof arguments,
        .a = matrices[A],
        .b = matrices[B],
        .c = matrices[C],
        .alpha = toroid_element_get(routine->alpha_precision, call->alpha, 0),
        .beta = call->beta != nullptr ? toroid_element_get(routine->beta_precision, call->beta, 0)
                                      : toroid_real(0),
        .transpose_a = (toroid_transpose)call->options[TRANSPOSE_A],
        .transpose_b = (toroid_transpose)call->options[TRANSPOSE_B],
        .side = (toroid_side)call->options[SIDE],
        .uplo = (toroid_uplo)call->options[UPLO],
        .diag = (toroid_diag)call->options[DIAG],
    };
    return call->run != nullptr ? call->run(context, &arguments)
                                : toroid_run(context, routine->name, &arguments);
}

/* A failure is the same on all ranks and precedes any write to C, so the call can be forwarded.
 * That includes overlapping operands, for which ScaLAPACK gives a useful result at some offsets. */
static struct dispatch_result wrap_and_call(const struct pblas_call *call, const struct grid *grid)
{
    const struct attachment *attachment = grid_get_attachment(grid);
    if (attachment == nullptr) {
        return (struct dispatch_result){toroid_error_message(), nullptr};
    }
    toroid_matrix *matrices[OPERAND_COUNT] = {nullptr, nullptr, nullptr};
    toroid_status status = TOROID_SUCCESS;
    const int alias = has_operand(call, B) ? B : C; /* the operand that may alias A */
    for (int i = A; i <= C && status == TOROID_SUCCESS; i++) {
        if (i == alias &&
            is_same_submatrix(&call->operands[A], &call->operands[i], matrices[A], grid)) {
            matrices[i] = matrices[A];
        } else if (has_operand(call, i)) {
            status = submatrix_wrap(&call->operands[i], attachment->context, &matrices[i]);
        }
    }
    const char *reason =
        status == TOROID_ERROR_ARGUMENT ? INVALID_ARGUMENT : toroid_error_message();
    status = status != TOROID_SUCCESS ? status : call_routine(call, attachment->context, matrices);
    for (int i = A; i <= C; i++) {
        toroid_matrix_destroy(i != A || matrices[A] != matrices[alias] ? matrices[i] : nullptr);
    }
    return (struct dispatch_result){status == TOROID_SUCCESS ? nullptr : reason,
                                    attachment->context};
}

static struct dispatch_result try_handle_call(struct pblas_call *call)
{
    if (interposer.disabled_reason != nullptr) {
        return (struct dispatch_result){interposer.disabled_reason, nullptr};
    }
    const struct grid grid = get_grid_info(call->operands[A].descriptor[DESCRIPTOR_CONTEXT]);
    const char *reason =
        get_fallback_reason(&call->routine->policy, call->shape, grid.size[0] * grid.size[1]);
    reason = reason != nullptr ? reason : read_arguments(call, &grid);
    return reason != nullptr ? (struct dispatch_result){reason, nullptr}
                             : wrap_and_call(call, &grid);
}

static void log_call(const struct pblas_call *call, struct dispatch_result result)
{
    char text[48]; /* the options, and up to three integers */
    int length = 0;
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (call->options[i] != '\0') {
            text[length++] = call->options[i];
        }
    }
    for (int i = 0; call->extent_letters[i] != '\0'; i++) {
        length += snprintf(text + length, sizeof text - (size_t)length, "%c%d", i == 0 ? ' ' : 'x',
                           call->extents[i]);
    }
    log_dispatch(&call->routine->symbol, text, call->operands[A].descriptor[DESCRIPTOR_CONTEXT],
                 result);
}

void *pblas_begin_call(struct pblas_routine *routine, struct pblas_call *call)
{
    pblas_routine_init(routine);
    start_call_timer();
    call->routine = routine;
    call->shape = (struct call_shape){
        get_extent(call, C, 0), get_extent(call, C, 1), get_extent(call, A, 1),
        descriptor_get_block_entries(call->operands[A].descriptor)[0], !is_transposed(call, A)};
    const struct dispatch_result result = try_handle_call(call);
    if (get_log_mode() == LOG_CALLS) {
        log_call(call, result);
    }
    return result.fallback_reason != nullptr ? get_original_function(&routine->symbol) : nullptr;
}

void pblas_end_call(struct pblas_routine *routine, const struct pblas_call *call, bool handled)
{
    stop_call_timer(&routine->symbol, handled, count_flops(&routine->policy, call->shape));
}
