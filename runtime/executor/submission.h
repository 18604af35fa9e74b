/* Submits routines, for the public functions and for internal use. */
#ifndef RUNTIME_EXECUTOR_SUBMISSION_H
#define RUNTIME_EXECUTOR_SUBMISSION_H

#include "runtime/objects/matrix.h"
#include "runtime/planning/operands.h"

/* A call's arguments before validation. */
struct routine_arguments {
    const struct routine *routine;
    const char *function; /* the public one, in its blocking form */
    const toroid_matrix *matrix[OPERAND_COUNT];
    toroid_scalar alpha, beta;
    toroid_transpose transpose[OPERAND_COUNT - 1];
    struct variant variant;
    const struct method *method; /* NULL for the context's */
    bool conjugates_b;           /* without transposing it */
    toroid_status status;        /* of the caller's own checks */
};

/* Collective. With `blocking`, `request` is unused. */
toroid_status submit_routine(toroid_context *context, struct routine_arguments given, bool blocking,
                             toroid_request **request);

/* Collective; blocks. target = op(source), whatever method the context prefers. */
toroid_status copy_matrix(const struct method *method, toroid_transpose transpose,
                          const toroid_matrix *source, toroid_matrix *target);

#endif
