/* SUMMA with a symmetric or triangular A: each step applies one whole panel of it to C. */
#include "algos/methods/methods.h"
#include "algos/patterns/factor_panel.h"

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t step_index,
                      struct step *out)
{
    emit_factor_panel(plan, partition, step_index, true, out);
}

static double bound_slot_elements(const struct plan *plan)
{
    return factor_panel_bound_elements(plan, true);
}

const struct method method_structured_summa = {"summa", OPERAND_C, bound_slot_elements,
                                               .emit = emit_step};
