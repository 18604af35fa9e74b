/* The arguments of a PBLAS call, in a form common to all routines. */
#ifndef FRONTENDS_SCALAPACK_PBLAS_H
#define FRONTENDS_SCALAPACK_PBLAS_H

#include "frontends/scalapack/descriptor.h"
#include "frontends/scalapack/pblas_routine.h"

enum { INVALID_OPTION = '?' };

/* Returns the option's letter in upper case, or INVALID_OPTION if it is not in `valid_letters`. */
char read_option(const char *option, const char *valid_letters);

struct pblas_call {
    char options[OPTION_COUNT]; /* from read_option, or 0 if the routine lacks the option */
    const char *extent_letters; /* the routine table's letter for each of `extents` */
    int extents[3];             /* in PBLAS's order */
    const void *alpha, *beta;   /* beta may be NULL */
    struct submatrix operands[OPERAND_COUNT];
    const int *increments[OPERAND_COUNT]; /* of the operands that are vectors */
    /* If not NULL, replaces toroid_run. */
    toroid_status (*run)(toroid_context *context, const toroid_arguments *arguments);

    /* Set by pblas_begin_call: */
    const struct pblas_routine *routine;
    struct call_shape shape;
};

/* Logs the call. Returns NULL if Toroid handled it, or else the ScaLAPACK routine to forward to. */
void *pblas_begin_call(struct pblas_routine *routine, struct pblas_call *call);
void pblas_end_call(struct pblas_routine *routine, const struct pblas_call *call, bool handled);

/* Defines `function`, which has blacs.h's FORM_PARAMETERS, as the routine `table_name` of Toroid.
 * `describe` converts those parameters to a struct pblas_call. */
#define INTERPOSE(function, type, table_name, FORM, describe)                                      \
    void function(FORM##_PARAMETERS)                                                               \
    {                                                                                              \
        static struct pblas_routine routine = {.symbol = {.name = #function, .precision = (type)}, \
                                               .name = (table_name)};                              \
        struct pblas_call call = describe(FORM##_ARGUMENTS);                                       \
        typeof(function) *original = (typeof(function) *)pblas_begin_call(&routine, &call);        \
        if (original != nullptr) {                                                                 \
            original(FORM##_ARGUMENTS);                                                            \
        }                                                                                          \
        pblas_end_call(&routine, &call, original == nullptr);                                      \
    }

#endif
