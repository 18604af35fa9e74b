/* Broadcast and reduction of a panel along a grid row or column. */
#ifndef ALGOS_PATTERNS_PANEL_COLLECTIVES_H
#define ALGOS_PATTERNS_PANEL_COLLECTIVES_H

#include "algos/patterns/panel_redistribution.h"

/* Emits the transfer of the part of an input panel that this rank needs. Returns op(operand). */
struct input emit_panel_broadcast(const struct panel *panel, enum space operand, struct step *out);

/* Allocates the array for this rank's term of C, which emit_panel_reduce sums into C. */
struct panel_redistribution allocate_output_panel(const struct panel *panel, struct step *out);

/* Unless `transposed` is NULL, the sum is also stored through that. */
void emit_panel_reduce(const struct panel_redistribution *transfer,
                       const struct panel_redistribution *transposed, struct step *out);

/* An upper bound on the slot elements that both communicated operands use. */
double bound_panel_collectives(const struct plan *plan);

#endif
