/* A rank's local GEMV, split so that workers share it and messages overlap it. */
#ifndef ALGOS_PATTERNS_GEMV_SPLIT_H
#define ALGOS_PATTERNS_GEMV_SPLIT_H

#include "algos/schedule/plan.h"

/* Emits a GEMM or normal `product` that overwrites an array in the slot. With one column it is
 * split into parts, whose results are added in a fixed order. */
void emit_split_gemv(const struct plan *plan, const struct operation *product, struct step *out);

/* An upper bound on the slot elements that the parts use, for a result of `length` elements. */
double bound_gemv_parts(const struct plan *plan, int64_t length);

/* The same, or zero if the plan's product is not split. */
double bound_split_gemv(const struct plan *plan, int64_t length);

/* Allocates one column in the slot. */
struct region allocate_vector(struct step *step, int64_t length, int64_t segment_count);

/* Combines the column `source` with the equally long column `target`, as `update` specifies. */
void emit_vector_copy(struct step *step, struct region source, struct region target,
                      enum update_mode update);

#endif
