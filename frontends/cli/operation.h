/* One call of a routine, with its operands. */
#ifndef FRONTENDS_CLI_OPERATION_H
#define FRONTENDS_CLI_OPERATION_H

#include "frontends/cli/options.h"

struct operation {
    toroid_context *context;
    const struct options *options;
    toroid_matrix *a, *b, *c; /* NULL if the routine lacks it; b and c may be a */
};

enum { MAX_FACTORS = 8 };

/* An operand after its op, and after any suffix. */
struct factor {
    const toroid_matrix *matrix;
    bool transposed, conjugated;
    int64_t rows, columns;
    enum matrix_structure structure;
    toroid_uplo uplo; /* of the stored matrix; TOROID_GENERAL without a structure */
    bool has_unit_diagonal, is_inverted;
};

/* C becomes the sum of the routine's terms, each of which is a scalar times a product. */
struct term {
    toroid_scalar scalar;
    const char *symbols; /* such as "AA'B"; on the right side, `factors` is reversed */
    int factor_count;
    struct factor factors[MAX_FACTORS];
};

static inline bool is_zero(toroid_scalar scalar)
{
    return scalar.real == 0 && scalar.imaginary == 0;
}

const toroid_matrix *operation_get_matrix(const struct operation *operation, int index);

/* Returns the triangle of C that is written, or TOROID_GENERAL. */
toroid_uplo operation_get_output_uplo(const struct operation *operation);

/* `symbol` points to a factor of a TOROID_ROUTINE_TERM, such as "C" or "A^". */
struct factor operation_make_factor(const struct operation *operation, const char *symbol);

/* Returns false past the last term. */
bool operation_get_term(const struct operation *operation, int index, struct term *term);

/* Returns the total of the products' inner dimensions, or 1 if there is no product. */
int64_t operation_get_summand_count(const struct operation *operation);

/* Returns the inner dimension of the first product, or 1 if there is none. */
int64_t operation_get_inner_extent(const struct operation *operation);

double operation_get_flops(const struct operation *operation);
void operation_destroy(struct operation *operation);

#endif
