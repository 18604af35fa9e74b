/* Validates a routine's arguments, and builds its problem. */
#include "runtime/executor/submission.h"

#include <string.h>

#include "algos/routines/table.h"
#include "runtime/base/precision.h"
#include "runtime/executor/request.h"
#include "runtime/objects/shared_handles.h"
#include "runtime/planning/operands.h"
#include "runtime/platform/runtime_state.h"

static bool is_same_view(const toroid_matrix *a, const toroid_matrix *b)
{
    return a != nullptr && b != nullptr && a->storage == b->storage &&
           memcmp(a->view.axis, b->view.axis, sizeof a->view.axis) == 0;
}

static toroid_status validate_operand(const struct routine_arguments *given, int operand,
                                      struct submission *submission)
{
    struct problem *problem = &submission->arguments.problem;
    const char *name = operand_get_name(problem, operand);
    const toroid_matrix *matrix = given->matrix[operand];
    const toroid_matrix *c = submission->arguments.matrix[OPERAND_C]; /* validated first */
    const toroid_transpose transpose =
        operand != OPERAND_C ? given->transpose[operand] : TOROID_NO_TRANSPOSE;
    if (matrix_check_argument(submission->context, name, matrix) != TOROID_SUCCESS ||
        operand_validate(problem, operand, &matrix->view, matrix->storage->precision, transpose) !=
            TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    if (c != nullptr && matrix->storage == c->storage && views_overlap(&matrix->view, &c->view) &&
        !problem->in_place) {
        return fail_argument("%s overlaps %s", name, operand_get_name(problem, OPERAND_C));
    }
    submission->arguments.matrix[operand] = matrix;
    const uint64_t fields[] = {matrix_compute_digest(matrix), transpose};
    submission->digest = digest_add(submission->digest, fields, sizeof fields);
    return TOROID_SUCCESS;
}

static toroid_status validate_scalar(const char *name, toroid_scalar scalar, bool must_be_real,
                                     struct submission *submission, double _Complex *value)
{
    const toroid_precision precision = submission->arguments.matrix[OPERAND_C]->storage->precision;
    if (scalar.imaginary != 0 && !precision_is_complex(precision)) {
        return fail_argument("%s is %g%+gi, but the matrices are real", name, scalar.real,
                             scalar.imaginary);
    }
    if (scalar.imaginary != 0 && must_be_real) {
        return fail_argument("%s is %g%+gi; it must be real, since C is Hermitian", name,
                             scalar.real, scalar.imaginary);
    }
    if (precision_overflows(precision, scalar)) {
        return fail_argument("%s is %g%+gi, which is too large for single precision", name,
                             scalar.real, scalar.imaginary);
    }
    if (precision_is_single(precision)) {
        scalar = (toroid_scalar){(float)scalar.real, (float)scalar.imaginary};
    }
    memcpy(value, &scalar, sizeof scalar); /* a complex number is laid out as its two parts */
    submission->digest = digest_add(submission->digest, &scalar, sizeof scalar);
    return TOROID_SUCCESS;
}

static toroid_status validate_arguments(const struct routine_arguments *given,
                                        struct submission *submission)
{
    struct arguments *arguments = &submission->arguments;
    struct problem *problem = &arguments->problem;
    if (given->status != TOROID_SUCCESS) {
        return given->status;
    }
    const struct routine *routine = problem->routine = given->routine;
    problem->network = submission->context->grid.torus;
    problem->in_place =
        routine->is_elementwise && is_same_view(given->matrix[OPERAND_A], given->matrix[OPERAND_C]);
    arguments->method = given->method;
    for (int operand = OPERAND_C; operand >= OPERAND_A; operand--) {
        if ((operand == OPERAND_C || problem_uses_operand(problem, operand)) &&
            validate_operand(given, operand, submission) != TOROID_SUCCESS) {
            return TOROID_ERROR_ARGUMENT;
        }
    }
    const bool is_hermitian = routine->operands[OPERAND_C].structure == STRUCTURE_HERMITIAN;
    const bool has_real_alpha = is_hermitian && !routine_has_scalar(routine, "conj(alpha)");
    if (validate_scalar(routine->alpha_name != nullptr ? routine->alpha_name : "alpha",
                        given->alpha, has_real_alpha, submission,
                        &arguments->alpha) != TOROID_SUCCESS ||
        validate_scalar("beta", given->beta, is_hermitian, submission, &arguments->beta) !=
            TOROID_SUCCESS ||
        operands_finish(problem, given->variant, arguments->alpha == 0) != TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    const struct operand *a = &problem->operand[OPERAND_A];
    struct operand *c = &problem->operand[OPERAND_C];
    problem->operand[OPERAND_B].conjugated |= given->conjugates_b && problem->is_complex;
    const int choices[] = {given->conjugates_b,  submission->context->without_overlap,
                           problem->side,        (int)a->triangle,
                           a->has_unit_diagonal, (int)c->triangle};
    submission->digest = digest_add(digest_add(submission->digest, choices, sizeof choices),
                                    routine->name, strlen(routine->name));
    problem->same_inputs = is_same_view(arguments->matrix[OPERAND_A], arguments->matrix[OPERAND_B]);
    if (problem->routine == &routine_scale) {
        arguments->matrix[OPERAND_A] = arguments->matrix[OPERAND_B] = nullptr;
        problem->in_place = false;
        /* BLAS then returns at once, and leaves the diagonal's imaginary parts. */
        c->is_hermitian &= arguments->beta != 1;
    }
    return TOROID_SUCCESS;
}

toroid_status submit_routine(toroid_context *context, struct routine_arguments given, bool blocking,
                             toroid_request **request)
{
    if (request != nullptr) {
        *request = nullptr;
    }
    toroid_context *fallback = nullptr;
    for (int operand = 0; operand < OPERAND_COUNT && fallback == nullptr; operand++) {
        fallback = matrix_get_context(given.matrix[operand]);
    }
    const toroid_matrix *c = given.matrix[OPERAND_C];
    if (c != nullptr && (context == nullptr || c->storage->context == context) &&
        runtime.init_count > 0 && runtime_is_running()) {
        /* Even if the call will fail: a flush on only some ranks would mismatch later messages. */
        shared_handles_flush(c->storage);
    }
    struct submission submission = {.context = context,
                                    .status = context_enter(context, fallback, given.function)};
    if (context == nullptr || submission.status != TOROID_SUCCESS) {
        return submission.status;
    }
    submission.status = !blocking && request == nullptr ? fail_argument("request is NULL")
                                                        : validate_arguments(&given, &submission);
    return request_submit(&submission, request);
}

toroid_status copy_matrix(const struct method *method, toroid_transpose transpose,
                          const toroid_matrix *source, toroid_matrix *target)
{
    const struct routine_arguments given = {
        &routine_add, "toroid_add", {source, nullptr, target}, {1, 0},
        {0, 0},       {transpose},  .method = method};
    return submit_routine(target->storage->context, given, true, nullptr);
}
