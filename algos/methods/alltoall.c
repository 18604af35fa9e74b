/* The all-to-all exchange, in p rounds: in round t, ranks that add up to t modulo p swap packed
 * buffers. A slot holds two packed buffers for any p, so messages stay long. */
#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "algos/patterns/redistribution.h"

static double bound_slot_elements(const struct plan *plan)
{
    return 2 * redistribution_bound_packed_elements(plan);
}

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t step_index,
                      struct step *out)
{
    const int partner = floor_mod(step_index - out->rank, problem_count_ranks(&plan->problem));
    emit_redistribution(plan, partition, make_direct_exchange(&partner), out);
}

const struct method method_alltoall = {"alltoall", OPERAND_C, bound_slot_elements, emit_step,
                                       /* One step for each round. */
                                       .count_panel_steps = problem_count_ranks,
                                       .single_step_variant = &method_direct};
