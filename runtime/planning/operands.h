/* Builds a problem from its operands' layouts, checking that they are compatible. */
#ifndef RUNTIME_PLANNING_OPERANDS_H
#define RUNTIME_PLANNING_OPERANDS_H

#include "runtime/planning/variant.h"

static inline const char *operand_get_name(const struct problem *problem, int operand)
{
    return problem->routine->operands[operand].name;
}

/* Call for C first, which sets the precision. */
toroid_status operand_validate(struct problem *problem, int operand, const struct view *view,
                               toroid_precision precision, toroid_transpose transpose);

/* Call after operand_validate. Applies the variant, and checks the shapes. If `alpha_is_zero` or k
 * = 0 leaves only beta C, the routine becomes scale. */
toroid_status operands_finish(struct problem *problem, struct variant variant, bool alpha_is_zero);

/* Whether B's op is that of A's parameter. */
bool routine_shares_transpose(const struct routine *routine);

static inline toroid_status report_unknown_routine(const char *name)
{
    return fail_argument("routine '%.40s' is unknown", name != nullptr ? name : "(NULL)");
}

#endif
