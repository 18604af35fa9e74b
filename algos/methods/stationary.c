/* Stationary A: for each panel of n, multicast B to the owners of A's k, multiply there, and reduce
 * C over the ranks that split k. Stationary B does the same for the transposed product. */
#include "algos/methods/stationary.h"

#include "algos/methods/methods.h"
#include "algos/patterns/gemv_split.h"

struct panel_redistribution emit_stationary_product(const struct panel *panel, int mask,
                                                    struct step *out)
{
    const struct plan *plan = panel->plan;
    const bool swapped = plan->method->stationary == OPERAND_B;
    const struct operand *stationary = &plan->problem.operand[plan->method->stationary];
    struct operation gemm = {.kernel = KERNEL_GEMM,
                             .update = UPDATE_OVERWRITE,
                             .mask = mask,
                             .masked = mask > 0 ? MASKED_A : MASKED_TARGET};
    gemm.a = (struct input){plan_get_partition(plan, out->rank, panel->partition),
                            stationary->transposed != swapped, stationary->conjugated && !swapped};
    gemm.b = emit_panel_broadcast(panel, swapped ? OPERAND_A : OPERAND_B, out);
    gemm.b.transposed ^= swapped;
    const struct panel_redistribution term = allocate_output_panel(panel, out);
    gemm.target = term.array;
    emit_split_gemv(plan, &gemm, out);
    return term;
}

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t step_index,
                      struct step *out)
{
    auto panel = panel_init(plan, partition, step_index, should_sort_panel(plan), out);
    const struct panel_redistribution term = emit_stationary_product(&panel, 0, out);
    emit_panel_reduce(&term, nullptr, out);
}

int64_t stationary_get_panel_width(const struct problem *)
{
    return 1024;
}

const struct method method_stationary_a = {"stationary-a", OPERAND_A, bound_panel_collectives,
                                           emit_step,
                                           .get_panel_width = stationary_get_panel_width};
const struct method method_stationary_b = {"stationary-b", OPERAND_B, bound_panel_collectives,
                                           emit_step,
                                           .get_panel_width = stationary_get_panel_width};
