/* The routines without inputs. C = beta C is also what remains of others when alpha or k is zero.
 */
#include "algos/patterns/triangle.h"
#include "algos/routines/table.h"

static double bound_slot_elements(const struct plan *)
{
    return 0;
}

static void emit_set(const struct plan *plan, struct region c, struct interval band,
                     enum update_mode update, struct step *out)
{
    const int mask =
        step_add_mask(out, view_make_mask(plan_get_stationary_view(plan), out->rank, band));
    emit_by_tile(
        plan,
        &(struct operation){.kernel = KERNEL_SET, .target = c, .update = update, .mask = mask},
        out);
}

static void emit_step(const struct plan *plan, const int64_t *partition, int64_t, struct step *out)
{
    const struct problem *problem = &plan->problem;
    const struct region c = plan_get_partition(plan, out->rank, partition);
    if (problem->routine == &routine_laset) {
        emit_set(plan, c, get_triangle_band(problem->operand[OPERAND_C].triangle, true),
                 UPDATE_ALPHA, out);
        emit_set(plan, c, DIAGONAL_BAND, UPDATE_BETA, out);
    } else if (problem->routine == &routine_add_diagonal) {
        emit_set(plan, c, DIAGONAL_BAND, UPDATE_AXPY, out);
    } else {
        emit_output_scaling(plan, c, out);
    }
}

static const struct method method = {"scale", OPERAND_C, bound_slot_elements, .emit = emit_step};

const struct routine routine_scale = {.name = "scale",
                                      .operands = {{}, {}, {"C", .shape = "mn"}},
                                      .terms = {"beta C"},
                                      .blocking = &gemm_blocking,
                                      .methods = {&method}};

/* Terms cannot describe these two, which are therefore not in the table. */
const struct routine routine_laset = {
    .name = "laset",
    .operands = {{}, {}, {"A", "mn", nullptr, STRUCTURE_TRAPEZOIDAL}},
    .blocking = &gemm_blocking,
    .methods = {&method}};

const struct routine routine_add_diagonal = {.name = "add_diagonal",
                                             .operands = {{}, {}, {"A", .shape = "mn"}},
                                             .blocking = &gemm_blocking,
                                             .methods = {&method}};
