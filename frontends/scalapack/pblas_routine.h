/* A PBLAS routine's row of the routine table, cached because a lookup takes longer than ScaLAPACK's
 * smallest calls. */
#ifndef FRONTENDS_SCALAPACK_PBLAS_ROUTINE_H
#define FRONTENDS_SCALAPACK_PBLAS_ROUTINE_H

#include "frontends/scalapack/dispatch_policy.h"
#include "frontends/scalapack/interposer.h"

enum { A, B, C, OPERAND_COUNT };

/* Every PBLAS routine takes its options in this order. */
enum option { SIDE, UPLO, TRANSPOSE_A, TRANSPOSE_B, DIAG, OPTION_COUNT };

struct pblas_routine {
    struct interposed_symbol symbol;
    const char *name; /* in the routine table */

    /* Set by pblas_routine_init: */
    _Atomic bool is_initialized;
    struct {
        const char *shape;     /* of op(operand); NULL if the routine has no such operand */
        enum option transpose; /* OPTION_COUNT if no option transposes it */
    } operands[OPERAND_COUNT];
    toroid_precision alpha_precision, beta_precision;
    struct dispatch_policy policy;
};

/* Only the first call has an effect. */
void pblas_routine_init(struct pblas_routine *routine);

#endif
