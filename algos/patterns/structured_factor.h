/* A symmetric, Hermitian or triangular A, applied to panels of a general matrix X.
 *
 * Every case is seen from the left, as T X. On the right T is op(A)^T, and X and C are transposed.
 * X is B, or C itself if A is triangular. */
#ifndef ALGOS_PATTERNS_STRUCTURED_FACTOR_H
#define ALGOS_PATTERNS_STRUCTURED_FACTOR_H

#include "algos/patterns/vector_panel.h"

/* A as T, either from the referenced triangle as op gives it, or from its mirror image. */
struct factor_part {
    struct panel_source source;
    enum triangle triangle; /* of T */
};

struct factor_part get_factor_part(const struct problem *problem, bool is_mirrored);

/* The columns of T in one step, in the order in which X can be overwritten. */
struct interval get_factor_panel(const struct plan *plan, int64_t index);

/* The rows of `triangle` that are off the diagonal block, in the panel `columns`. */
struct interval get_off_diagonal_rows(const struct plan *plan, enum triangle triangle,
                                      struct interval columns);

bool is_solve(const struct problem *problem);

/* How the product of a panel's off-diagonal rows is combined with C. */
enum update_mode get_off_diagonal_update(const struct problem *problem, int64_t index);

/* The application of the `index`th panel of T, with C stationary. */
struct factor_step {
    const struct plan *plan;
    struct step *out;
    int64_t index;
    bool is_whole; /* if not, only the diagonal block is applied */
    struct ordered_panel t;
    struct vector_range x;
};

/* The rows of the panel that the step applies from one part of T, with the diagonal block. */
struct interval factor_step_get_rows(const struct factor_step *state, enum triangle triangle);

/* Multiplies a range of the rows of T's panel by `x`, into C. */
void emit_factor_product(const struct factor_step *state, struct interval rows,
                         struct vector_panel x, struct operation gemm);

#endif
