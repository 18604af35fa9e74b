/* Direct redistribution and transposition: each part of op(A) is sent straight to its owner. */
#include "algos/methods/methods.h"
#include "algos/patterns/redistribution.h"

static double bound_slot_elements(const struct plan *plan)
{
    const double a = (double)redistribution_get_max_extent(plan, OPERAND_A, ROWS) *
                     (double)redistribution_get_max_extent(plan, OPERAND_A, COLUMNS);
    const double c = (double)redistribution_get_max_extent(plan, OPERAND_C, ROWS) *
                     (double)redistribution_get_max_extent(plan, OPERAND_C, COLUMNS);
    return (redistribution_swaps_partitions(&plan->problem) ? 2 : 1) * (a + c);
}

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t, struct step *out)
{
    emit_redistribution(plan, partition, make_direct_exchange(nullptr), out);
}

const struct method method_direct = {"direct", OPERAND_C, bound_slot_elements, .emit = emit_step};
