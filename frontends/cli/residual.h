/* An O(n^2) check of a result that uses neither BLAS nor Toroid's operations. */
#ifndef FRONTENDS_CLI_RESIDUAL_H
#define FRONTENDS_CLI_RESIDUAL_H

#include "frontends/cli/operation.h"

/* The vectors are replicated on every rank, in one allocation. */
struct residual {
    int64_t row_count, column_count; /* of C, or both zero if it is empty */
    struct row_sum *probe;           /* x */
    struct row_sum *products;        /* a term's partial products with x */
    struct row_sum
        *difference;    /* the sum of the terms times x, with each row's scale as its norm */
    struct term result; /* the last term: -C, or in a solve -op(A) C or -C op(A) */
};

/* Collective, before C is overwritten. Returns false if any rank is out of memory. */
bool residual_begin(const struct operation *operation, struct residual *residual);

/* Collective, after the operation. Frees residual; returns the maximum relative error or NaN. */
double residual_end(const struct operation *operation, struct residual *residual);

double residual_get_tolerance(const struct operation *operation);

#endif
