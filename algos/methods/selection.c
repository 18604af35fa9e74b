/* A choice of method that needs no estimate. */
#include "algos/methods/methods.h"

/* With fewer blocks on a rank, the busiest one has over a sixth more of a triangle than the mean.
 */
constexpr int64_t MIN_BALANCED_BLOCKS = 3;

/* A stationary A packs or reduces each panel's product, which a sample of steps underrates. */
const struct method *select_stationary_output(const struct problem *problem)
{
    const struct operand *c = &problem->operand[OPERAND_C];
    bool is_balanced = true;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const struct axis *axis = &c->view.axis[dim];
        is_balanced &=
            axis->ranks == 1 || axis->size / axis->ranks / axis->block >= MIN_BALANCED_BLOCKS;
    }
    const bool is_large =
        2 * operand_count_elements(c) >= operand_count_elements(&problem->operand[OPERAND_A]);
    return is_large && (is_balanced || c->triangle == TRIANGLE_NONE) ? problem->routine->methods[0]
                                                                     : nullptr;
}
