/* The PBLAS calling conventions of the routines that bench/compare times beside peers. */
#ifndef BENCH_SUPPORT_PBLAS_CALLS_H
#define BENCH_SUPPORT_PBLAS_CALLS_H

#include "bench/support/case.h"

/* A PBLAS matrix argument. */
struct pblas_matrix {
    void *data;
    int offset; /* the submatrix's first row and column, counted from 1 */
    int descriptor[9];
};

/* A library's function, and the case's operands on that library's BLACS grids. */
struct pblas_call {
    void (*run)(const struct benchmark_case *bench_case, const struct pblas_call *call);
    void *function;
    struct pblas_matrix operands[OPERAND_COUNT], intermediate;
};

struct pblas_convention {
    const char *name;   /* on the command line */
    const char *symbol; /* with a ? for the precision */
    typeof((struct pblas_call){}.run) run;
    /* The rest is optional. */
    const char *real_symbol; /* replaces `symbol` in the real precisions */
    /* For a form of another routine: that routine, and the form's transposition. */
    const char *routine, *transpose;
    /* The function that ScaLAPACK's `symbol` calls, which the drop-in interposes too. */
    const char *inner_symbol;
    typeof((struct pblas_call){}.run) run_inner;
    bool has_zero_alpha;   /* the calls omit the term with alpha */
    bool has_intermediate; /* a row of k elements */
};

/* Returns NULL if there is no convention with this name. */
const struct pblas_convention *find_pblas_convention(const char *name);

#endif
