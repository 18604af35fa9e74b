/* Cuts a panel into subpanels that each have one owner coordinate and one root. With the panel
 * along the array's columns a subpanel is contiguous, so BLAS reads it where it is received. */
#include "algos/patterns/panel_collectives.h"

#include "algos/layout/integers.h"
#include "algos/patterns/gemv_split.h"
#include "algos/patterns/multicast.h"

static struct subpanel make_subpanel(const struct panel *panel, enum space operand,
                                     int64_t position, const struct step *step)
{
    const struct plan *plan = panel->plan;
    const struct index_group *group = panel_find_group(step, position);
    const int owner = group->owner[operand];
    const int ring_size = plan_get_stationary_view(plan)->grid.size[!get_shared_dim(plan, operand)];
    const int consumer = find_single_consumer(plan, operand);
    const int64_t width = interval_length(panel->range);
    /* Without a collective, the panel is one subpanel, which avoids transposing it. */
    if (consumer >= 0) {
        return (struct subpanel){{position, width}, .root = consumer};
    }
    struct subpanel subpanel = {.positions = {position, position}};
    for (; subpanel.positions.end < width && group->owner[operand] == owner; group++) {
        subpanel.positions.end += group->length;
    }
    /* Roots rotate between panels even if the panel has fewer owners than the ring has ranks. A
     * transposed input's always do, or its routes would all pass through the grid's diagonal. */
    const int owner_count = get_panel_axis(plan, operand)->ranks;
    const bool is_transposed = operand != OPERAND_C && ring_size > 2 &&
                               get_shared_dim(plan, operand) == get_panel_dim(plan, operand);
    const int stride = is_transposed && owner_count % ring_size == 0 ? 1 : owner_count;
    subpanel.root = floor_mod(owner + panel->index % ring_size * stride, ring_size);
    return subpanel;
}

/* Fills the step's scratch list. Subpanels precede all packed buffers, so they are adjacent. */
static void allocate_subpanels(struct panel_redistribution *transfer, struct step *out)
{
    const struct panel *panel = transfer->panel;
    out->scratch.count = 0;
    for (int64_t position = 0; position < interval_length(panel->range);) {
        struct subpanel subpanel = make_subpanel(panel, transfer->operand, position, out);
        const struct multicast multicast = {transfer->grid, transfer->ring_dim, subpanel.root};
        const int64_t elements = transfer->local_extent * interval_length(subpanel.positions);
        const int64_t count = multicast_count_segments(&multicast, elements, panel->plan->message);
        allocate_subpanel(transfer, &subpanel, count, out);
        step_append(out, &out->scratch, &subpanel, sizeof subpanel);
        position = subpanel.positions.end;
    }
}

static struct input get_in_place_input(const struct panel *panel, enum space operand, int rank)
{
    const struct plan *plan = panel->plan;
    const struct operand *input = &plan->problem.operand[operand];
    const int dim = get_panel_dim(plan, operand);
    const int shared = get_shared_dim(plan, operand);
    const int64_t base = axis_global_to_local(get_panel_axis(plan, operand), 0).local;
    const int coordinate = grid_get_coordinate(&input->view.grid, rank, !dim);
    struct region region = {.space = problem_get_space(&plan->problem, operand)};
    region.box[dim] = (struct interval){base + panel->range.begin, base + panel->range.end};
    region.box[!dim] = axis_get_partition(&input->view.axis[!dim], coordinate,
                                          plan->partition[shared], panel->partition[shared]);
    return (struct input){region, input->transposed, is_panel_conjugated(plan, operand)};
}

struct input emit_panel_broadcast(const struct panel *panel, enum space operand, struct step *out)
{
    if (out->out_of_memory || (can_read_in_place(panel->plan, operand) && !panel->reordered)) {
        return get_in_place_input(panel, operand, out->rank);
    }
    /* A single subpanel is contiguous in either orientation, which avoids transposing it. */
    const struct subpanel whole = {.positions = {0, interval_length(panel->range)}};
    const int64_t end = make_subpanel(panel, operand, 0, out).positions.end;
    auto transfer = panel_redistribution_init(panel, operand, end == whole.positions.end, out);
    allocate_subpanels(&transfer, out);
    const struct subpanel *subpanels = out->scratch.items;
    const bool is_multicast = find_single_consumer(panel->plan, operand) < 0;
    for (int64_t i = 0; i < out->scratch.count; i++) {
        const struct multicast multicast = {transfer.grid, transfer.ring_dim, subpanels[i].root};
        emit_panel_redistribution(&transfer, &subpanels[i], out);
        if (is_multicast) {
            emit_multicast(out, &multicast, subpanels[i].segments);
        }
    }
    struct input source = get_subpanel_input(&transfer, &whole, &whole);
    source.region.segments = transfer.array.segments;
    return source;
}

struct panel_redistribution allocate_output_panel(const struct panel *panel, struct step *out)
{
    struct panel_redistribution transfer = panel_redistribution_init(panel, OPERAND_C, false, out);
    allocate_subpanels(&transfer, out);
    return transfer;
}

void emit_panel_reduce(const struct panel_redistribution *transfer,
                       const struct panel_redistribution *transposed, struct step *out)
{
    const struct subpanel *subpanels = out->scratch.items;
    /* If one coordinate has all of k, the other terms are zero. */
    const bool is_reduced = find_single_consumer(transfer->plan, OPERAND_C) < 0;
    for (int64_t i = 0; i < out->scratch.count; i++) {
        const struct multicast multicast = {transfer->grid, transfer->ring_dim, subpanels[i].root};
        if (is_reduced) {
            emit_reduction(out, &multicast, subpanels[i].segments);
        }
        emit_panel_redistribution(transfer, &subpanels[i], out);
        if (transposed != nullptr) {
            emit_panel_redistribution(transposed, &subpanels[i], out);
        }
    }
}

double bound_panel_collectives(const struct plan *plan)
{
    const struct grid *grid = &plan_get_stationary_view(plan)->grid;
    double bound = 0;
    const bool sorted = should_sort_panel(plan);
    for (enum space operand = OPERAND_A; operand <= OPERAND_C; operand++) {
        if (operand == plan->method->stationary || (can_read_in_place(plan, operand) && !sorted)) {
            continue;
        }
        const struct axis *axes = plan->problem.operand[operand].view.axis;
        const int dim = get_shared_dim(plan, operand);
        const struct multicast ring = {grid, !dim, 0};
        const int fanout = operand == OPERAND_C ? multicast_get_max_fanout(&ring) : 0;
        bound += (double)(1 + fanout) * (double)plan->partition[dim] * (double)plan->panel;
        bound += operand == OPERAND_C ? bound_split_gemv(plan, plan->partition[dim]) : 0;
        const bool is_gathered = grid->size[!dim] > 1 && find_single_consumer(plan, operand) >= 0;
        if (is_gathered || !is_aligned(plan, operand)) {
            bound += bound_panel_packed_elements(plan, &axes[!get_panel_dim(plan, operand)], dim);
        }
    }
    return bound;
}
