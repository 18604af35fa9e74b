/* Lets a product's operands refer to the storage of others. */
#include "algos/patterns/rank_update.h"

#include "algos/patterns/exchange.h"
#include "algos/patterns/panel_collectives.h"

struct plan make_rank_update_product(const struct plan *plan, enum space left)
{
    const struct operand *operands = plan->problem.operand;
    struct plan product = *plan;
    if (operands[OPERAND_C].triangle != TRIANGLE_NONE) {
        const int right = left == OPERAND_A && problem_uses_operand(&plan->problem, OPERAND_B)
                              ? OPERAND_B
                              : OPERAND_A;
        struct operand *a = &product.problem.operand[OPERAND_A];
        struct operand *b = &product.problem.operand[OPERAND_B];
        *a = operands[left];
        *b = operands[right];
        a->space_offset = (int)left - OPERAND_A;
        b->space_offset = right - OPERAND_B;
        b->transposed = !b->transposed;
        b->conjugated = b->transposed && operands[OPERAND_C].is_hermitian;
    }
    return product;
}

/* Whether an input's panel is a part of the other's transpose, on every rank that needs it. */
static bool is_derivable(const struct plan *product, enum space operand)
{
    const struct problem *problem = &product->problem;
    const int other_dim = !get_shared_dim(product, operand);
    const struct axis *other_axis = &plan_get_stationary_view(product)->axis[other_dim];
    return problem_get_space(problem, OPERAND_A) == problem_get_space(problem, OPERAND_B) &&
           other_axis->ranks == 1 && other_axis->size <= product->partition[other_dim] &&
           !is_aligned(product, operand);
}

/* Copies this rank's part of an input's panel from `other`, the panel of the other input. */
static struct input emit_derived_panel(const struct panel *panel, enum space operand,
                                       struct input other, struct step *out)
{
    const struct plan *plan = panel->plan;
    const struct operand *c = &plan->problem.operand[OPERAND_C];
    const int dim = get_shared_dim(plan, operand);
    /* The array has the orientation of `other`, in which its indices lie along this dim. */
    const int array_dim = !dim ^ other.transposed;
    const struct interval local = plan_get_partition(plan, out->rank, panel->partition).box[dim];
    const struct interval terms = other.region.box[!array_dim];
    const struct axis indices = axis_make_undistributed(other.region.box[array_dim], 1, 0);
    struct interval runs[2];
    const int64_t first = out->runs.count;
    index_map_add_runs(out,
                       &(struct index_map){&c->view.axis[dim], &indices,
                                           grid_get_coordinate(&c->view.grid, out->rank, dim),
                                           ALL_PEERS},
                       local);
    runs[array_dim] = runs_sort(out, first);
    runs_reverse(out, runs[array_dim]);
    step_add_run(out, out->runs.count, (struct run){terms.begin, .length = interval_length(terms)});
    runs[!array_dim] = (struct interval){runs[array_dim].end, out->runs.count};
    const struct exchange exchange = {out, .source.region = other.region,
                                      .conjugated = c->is_hermitian != other.conjugated,
                                      .message = plan->message};
    const bool is_empty = interval_length(local) == 0 || out->out_of_memory;
    return (struct input){is_empty ? other.region : emit_pack(&exchange, runs),
                          .transposed = !other.transposed};
}

void emit_product_inputs(const struct panel *panel, struct operation *gemm, struct step *out)
{
    if (is_derivable(panel->plan, OPERAND_A)) {
        gemm->b = emit_panel_broadcast(panel, OPERAND_B, out);
        gemm->a = emit_derived_panel(panel, OPERAND_A, gemm->b, out);
    } else {
        gemm->a = emit_panel_broadcast(panel, OPERAND_A, out);
        gemm->b = is_derivable(panel->plan, OPERAND_B)
                      ? emit_derived_panel(panel, OPERAND_B, gemm->a, out)
                      : emit_panel_broadcast(panel, OPERAND_B, out);
    }
}

double rank_update_bound_stationary(const struct plan *plan)
{
    /* A window on two axes may be aligned where the whole is not, but never the reverse. */
    const struct plan product = make_rank_update_product(plan, OPERAND_A);
    const struct axis *axis = &plan->problem.operand[OPERAND_C].view.axis[COLUMNS];
    const double packed = bound_panel_packed_elements(plan, axis, get_shared_dim(plan, OPERAND_C));
    return bound_panel_collectives(&product) +
           (problem_count_ranks(&plan->problem) == 1 ? 0 : packed);
}
