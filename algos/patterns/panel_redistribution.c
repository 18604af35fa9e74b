/* Lists the owners of a subpanel's indices, and emits a direct exchange for them. */
#include "algos/patterns/panel_redistribution.h"

#include "algos/patterns/exchange.h"

static void list_partition_runs(struct panel_redistribution *transfer, struct step *out)
{
    const struct plan *plan = transfer->plan;
    const int dim = !transfer->ring_dim;
    const struct axis *source = &transfer->view->axis[!transfer->view_dim];
    const struct axis target =
        axis_make_window(&plan_get_stationary_view(plan)->axis[dim], 0, source->size);
    const int64_t index = transfer->panel->partition[dim];
    const struct axis_partition partition = {&target, plan->partition[dim], index, true};
    const int owner = grid_get_coordinate(&transfer->view->grid, out->rank, !transfer->view_dim);
    const int receiver = grid_get_coordinate(transfer->grid, out->rank, dim);
    transfer->lists = build_index_lists(out, source, owner, &partition, receiver);
    if (transfer->operand == OPERAND_C) {
        runs_reverse(out, transfer->lists.outgoing);
        runs_reverse(out, transfer->lists.incoming);
    }
}

struct panel_redistribution panel_redistribution_init(const struct panel *panel, enum space operand,
                                                      bool as_stored, struct step *out)
{
    const struct plan *plan = panel->plan;
    const int dim = get_shared_dim(plan, operand);
    const struct region partition = plan_get_partition(plan, out->rank, panel->partition);
    struct panel_redistribution transfer = {.plan = plan,
                                            .panel = panel,
                                            .grid = &plan_get_stationary_view(plan)->grid,
                                            .operand = operand,
                                            .view = &plan->problem.operand[operand].view,
                                            .view_dim = get_panel_dim(plan, operand),
                                            .array_dim =
                                                as_stored ? get_panel_dim(plan, operand) : COLUMNS,
                                            .ring_dim = !dim,
                                            .conjugated = is_panel_conjugated(plan, operand),
                                            .array = {.space = WORKSPACE, .offset = out->elements},
                                            .local_extent = interval_length(partition.box[dim])};
    if (operand == OPERAND_C) {
        /* The ring runs along k, each of whose partitions adds to C. */
        transfer.update = panel->partition[!dim] == 0 ? UPDATE_AXPBY : UPDATE_AXPY;
    }
    transfer.array.box[!transfer.array_dim].end = transfer.local_extent;
    transfer.array.ld =
        transfer.array_dim == ROWS ? interval_length(panel->range) : transfer.local_extent;
    transfer.array.segments = (struct interval){out->segments.count, out->segments.count};
    list_partition_runs(&transfer, out);
    return transfer;
}

void transpose_redistribution(struct panel_redistribution *transfer, const struct view *view,
                              bool conjugated, struct step *out)
{
    transfer->view = view;
    transfer->view_dim = !transfer->view_dim;
    transfer->conjugated = conjugated;
    list_partition_runs(transfer, out);
}

void allocate_subpanel(struct panel_redistribution *transfer, struct subpanel *subpanel,
                       int64_t segment_count, struct step *out)
{
    const int64_t width = interval_length(subpanel->positions);
    subpanel->offset = transfer->array.box[transfer->array_dim].end;
    subpanel->segments = step_add_segments(out, transfer->local_extent * width, segment_count);
    transfer->array.box[transfer->array_dim].end += width;
    transfer->array.segments.end = subpanel->segments.end;
}

/* Converts runs from C's panel axis to that of the transposed target, for its coordinate `owner` or
 * ALL_PEERS. Returns the index of the first converted run. */
static int64_t transpose_runs(const struct panel_redistribution *transfer, struct interval runs,
                              int owner, struct step *out)
{
    struct index_map map = {get_panel_axis(transfer->plan, OPERAND_C),
                            &transfer->view->axis[transfer->view_dim], 0, owner};
    runs = runs_unroll(out, runs);
    const int64_t first = out->runs.count;
    for (int64_t i = runs.begin; i < runs.end; i++) {
        const struct run run = *step_get_run(out, i);
        const int64_t begin = out->runs.count;
        map.coordinate = run.peer;
        index_map_add_runs(out, &map, (struct interval){run.from, run.from + run.length});
        const struct interval converted = {begin, out->runs.count};
        runs_reverse(out, converted);
        runs_shift_targets(out, converted, run.to - run.from);
    }
    return first;
}

/* Lists the subpanel's runs along the panel, sorted by owner: those of `owner`, or ALL_PEERS. */
static struct interval list_panel_runs(const struct panel_redistribution *transfer,
                                       const struct subpanel *subpanel, int owner, struct step *out)
{
    const bool transposed = transfer->view_dim != get_panel_dim(transfer->plan, transfer->operand);
    const int peer = transposed ? ALL_PEERS : owner;
    int64_t first = out->runs.count;
    panel_add_runs(transfer->panel, transfer->operand, subpanel->positions, peer, out);
    if (transposed) {
        first = transpose_runs(transfer, (struct interval){first, out->runs.count}, owner, out);
    }
    const struct interval runs = runs_sort(out, first);
    runs_shift_targets(out, runs, subpanel->offset - subpanel->positions.begin);
    if (transfer->operand == OPERAND_C) {
        runs_reverse(out, runs);
    }
    return runs;
}

/* Emits this rank's operations at one endpoint: the array if `at_root`, else the operand. */
static void emit_endpoint(const struct panel_redistribution *transfer,
                          const struct subpanel *subpanel, bool at_root,
                          const struct interval *runs, struct step *out)
{
    const bool is_input = transfer->operand != OPERAND_C;
    /* The dim of the target along which the panel runs. */
    const int dim = is_input ? transfer->array_dim : transfer->view_dim;
    struct endpoint endpoints[2] = {
        {{.space = problem_get_space(&transfer->plan->problem, transfer->operand)},
         &transfer->view->grid,
         transfer->view_dim ^ dim},
        {transfer->array, transfer->grid, transfer->ring_dim ^ dim}};
    endpoints[1].region.segments = subpanel->segments;
    const struct exchange exchange = {.step = out,
                                      .source = endpoints[!is_input],
                                      .target = endpoints[is_input],
                                      .transposed = transfer->array_dim != transfer->view_dim,
                                      .conjugated = transfer->conjugated,
                                      .update = transfer->update,
                                      .mask = transfer->mask,
                                      .message = transfer->plan->message};
    const struct interval lists[2] = {runs[dim], runs[!dim]};
    (at_root == is_input ? emit_receives : emit_sends)(&exchange, lists);
}

static int get_root(const struct panel_redistribution *transfer, int root, int ring)
{
    auto skew = transfer->get_skew_root;
    return skew != nullptr ? skew(transfer->grid, transfer->ring_dim, root, ring) : root;
}

static void emit_as_owner(const struct panel_redistribution *transfer,
                          const struct subpanel *subpanel, struct step *out)
{
    const int owner = grid_get_coordinate(&transfer->view->grid, out->rank, transfer->view_dim);
    struct interval rings = transfer->lists.outgoing;
    if (interval_length(rings) == 0) {
        return;
    }
    /* All rings share these runs. Their peer is read only while a packed buffer is emitted. */
    const struct interval runs = list_panel_runs(transfer, subpanel, owner, out);
    while (interval_length(rings) > 0 && interval_length(runs) > 0) {
        const struct interval ring = runs_with_first_peer(out, rings);
        const int root = get_root(transfer, subpanel->root, step_get_run(out, ring.begin)->peer);
        for (int64_t i = runs.begin; i < runs.end; i++) {
            step_get_run(out, i)->peer = root;
        }
        emit_endpoint(transfer, subpanel, false, (struct interval[]){runs, ring}, out);
        rings.begin = ring.end;
    }
}

static void emit_as_root(const struct panel_redistribution *transfer,
                         const struct subpanel *subpanel, struct step *out)
{
    const int ring = grid_get_coordinate(transfer->grid, out->rank, !transfer->ring_dim);
    const int coordinate = grid_get_coordinate(transfer->grid, out->rank, transfer->ring_dim);
    if (coordinate == get_root(transfer, subpanel->root, ring)) {
        const struct interval runs[2] = {list_panel_runs(transfer, subpanel, ALL_PEERS, out),
                                         transfer->lists.incoming};
        emit_endpoint(transfer, subpanel, true, runs, out);
    }
}

void emit_panel_redistribution(const struct panel_redistribution *transfer,
                               const struct subpanel *subpanel, struct step *out)
{
    /* Sends come before receives. */
    if (transfer->operand == OPERAND_C) {
        emit_as_root(transfer, subpanel, out);
        emit_as_owner(transfer, subpanel, out);
    } else {
        emit_as_owner(transfer, subpanel, out);
        emit_as_root(transfer, subpanel, out);
    }
}

struct input get_subpanel_input(const struct panel_redistribution *transfer,
                                const struct subpanel *first, const struct subpanel *last)
{
    const int op_dim = get_op_dim(transfer->operand, plan_get_panel_dimension(transfer->plan));
    const int64_t end = last->offset + interval_length(last->positions);
    struct input source = {transfer->array, transfer->array_dim != op_dim, false};
    source.region.box[transfer->array_dim] = (struct interval){first->offset, end};
    source.region.segments = (struct interval){first->segments.begin, last->segments.end};
    return source;
}

double bound_panel_packed_elements(const struct plan *plan, const struct axis *axis, int dim)
{
    const int64_t extent = plan->partition[dim] + plan_get_max_local_extent(plan, axis, dim);
    return (double)extent * (double)plan->panel;
}
