/* Gathers each subpanel by a direct exchange, into an array that is undistributed along the panel.
 */
#include "algos/patterns/ordered_panel.h"

#include "algos/layout/integers.h"
#include "algos/patterns/exchange.h"
#include "algos/patterns/multicast.h"

/* One subpanel for each block of `columns`, so that an aligned owner is the root. Short blocks
 * would be too many messages, and are merged into one subpanel for each root. */
static void choose_subpanels(struct ordered_panel *panel, const struct axis *columns)
{
    const struct axis *ring = &plan_get_stationary_view(panel->plan)->axis[!panel->dim];
    const int consumer = axis_find_single_owner(ring);
    const int64_t width = columns->size;
    const int64_t turn = panel->columns.begin / panel->plan->panel % ring->ranks;
    const bool is_merged = consumer >= 0 || ceil_div(width - axis_get_run_length(columns, 0),
                                                     columns->block) >= MAX_SUBPANELS;
    const int64_t count = consumer >= 0 ? 1 : min64(width, min64(MAX_SUBPANELS, ring->ranks));
    int i = 0;
    for (int64_t begin = 0; begin < width; begin = panel->subpanels[i++].positions.end) {
        const struct local_index start = axis_global_to_local(columns, begin);
        const int64_t end = is_merged ? width * (i + 1) / count : begin + start.run_length;
        const int64_t root = is_merged ? i + turn * count : start.owner + turn * columns->ranks;
        panel->subpanels[i] = (struct subpanel){
            {begin, end}, .root = consumer >= 0 ? consumer : floor_mod(root, ring->ranks)};
    }
    panel->subpanel_count = i;
}

void ordered_panel_allocate(struct ordered_panel *panel, const struct panel_source *source,
                            struct step *out)
{
    const struct plan *plan = panel->plan;
    const struct view *c = plan_get_stationary_view(plan);
    const struct axis columns = axis_restrict(&source->view->axis[source->dim], panel->columns);
    const struct axis rows = axis_restrict(&c->axis[panel->dim], panel->rows);
    const int coordinate = grid_get_coordinate(&c->grid, out->rank, panel->dim);
    const struct interval local =
        axis_get_partition(&rows, coordinate, plan->partition[panel->dim], panel->partition);
    const int64_t height = interval_length(local);
    panel->array = (struct region){WORKSPACE,
                                   {local, {0, columns.size}},
                                   out->elements - local.begin,
                                   height,
                                   {out->segments.count, 0}};
    choose_subpanels(panel, &columns);
    for (int i = 0; i < panel->subpanel_count; i++) {
        struct subpanel *subpanel = &panel->subpanels[i];
        const struct multicast ring = {&c->grid, !panel->dim, subpanel->root};
        const int64_t size = height * interval_length(subpanel->positions);
        subpanel->segments =
            step_add_segments(out, size, multicast_count_segments(&ring, size, plan->message));
    }
    panel->array.segments.end = out->segments.count;
}

struct mask ordered_panel_make_mask(const struct ordered_panel *panel, int rank,
                                    struct interval band)
{
    const struct view *c = plan_get_stationary_view(panel->plan);
    const int64_t first = panel->columns.begin;
    const struct axis columns = axis_make_undistributed(panel->array.box[COLUMNS], 1, 0);
    return (struct mask){{band.begin + first, band.end + first},
                         {c->axis[panel->dim], columns},
                         .coordinate = {grid_get_coordinate(&c->grid, rank, panel->dim), 0}};
}

static struct exchange make_exchange(const struct plan *plan, const struct panel_source *source,
                                     struct endpoint target, struct step *out)
{
    return (struct exchange){
        .step = out,
        .source = {{.space = source->space}, &source->view->grid, !source->dim},
        .target = target,
        .transposed = source->dim == ROWS,
        .conjugated = source->conjugated,
        .is_lookahead = source->is_lookahead,
        .message = plan->message};
}

/* Lists the runs from `range` of the source to `target`, on one dim of the array. */
static struct index_lists list_runs(const struct exchange *exchange, const struct view *source,
                                    int dim, struct interval range, struct axis_partition target)
{
    const int rank = exchange->step->rank;
    const int source_dim = exchange->source.row_dim ^ dim;
    const struct axis window = axis_restrict(&source->axis[source_dim], range);
    return build_index_lists(
        exchange->step, &window, grid_get_coordinate(&source->grid, rank, source_dim), &target,
        grid_get_coordinate(exchange->target.grid, rank, exchange->target.row_dim ^ dim));
}

void ordered_panel_gather(const struct ordered_panel *panel, const struct panel_source *source,
                          struct interval rows, struct interval band, struct step *out)
{
    if (interval_length(rows) == 0) {
        return;
    }
    const struct plan *plan = panel->plan;
    const struct view *c = plan_get_stationary_view(plan);
    const struct axis window = axis_restrict(&c->axis[panel->dim], rows);
    struct exchange exchange =
        make_exchange(plan, source, (struct endpoint){panel->array, &c->grid, panel->dim}, out);
    exchange.mask = step_add_mask(out, ordered_panel_make_mask(panel, out->rank, band));
    const struct index_lists row_lists = list_runs(
        &exchange, source->view, ROWS, rows,
        (struct axis_partition){&window, plan->partition[panel->dim], panel->partition, false});
    for (int i = 0; i < panel->subpanel_count; i++) {
        const struct subpanel *subpanel = &panel->subpanels[i];
        const struct interval positions = subpanel->positions;
        const struct axis root =
            axis_make_undistributed(positions, c->grid.size[!panel->dim], subpanel->root);
        const struct interval columns = {panel->columns.begin + positions.begin,
                                         panel->columns.begin + positions.end};
        exchange.target.region.segments = subpanel->segments;
        emit_exchange(&exchange, row_lists,
                      list_runs(&exchange, source->view, COLUMNS, columns,
                                (struct axis_partition){&root, root.size, 0, false}));
    }
}

void ordered_panel_modify(const struct ordered_panel *panel, struct operation operation,
                          struct interval band, struct step *out)
{
    const int coordinate =
        grid_get_coordinate(&plan_get_stationary_view(panel->plan)->grid, out->rank, !panel->dim);
    operation.mask = step_add_mask(out, ordered_panel_make_mask(panel, out->rank, band));
    operation.target = panel->array;
    operation.target.box[ROWS] = view_get_local_part(plan_get_stationary_view(panel->plan),
                                                     out->rank, panel->dim, panel->columns);
    for (int i = 0; i < panel->subpanel_count; i++) {
        if (panel->subpanels[i].root == coordinate) {
            operation.target.box[COLUMNS] = panel->subpanels[i].positions;
            operation.target.segments = panel->subpanels[i].segments;
            step_add(out, &operation);
        }
    }
}

void ordered_panel_multicast(const struct ordered_panel *panel, struct step *out)
{
    const struct view *c = plan_get_stationary_view(panel->plan);
    for (int i = 0; i < panel->subpanel_count && axis_find_single_owner(&c->axis[!panel->dim]) < 0;
         i++) {
        const struct subpanel *subpanel = &panel->subpanels[i];
        emit_multicast(out, &(struct multicast){&c->grid, !panel->dim, subpanel->root},
                       subpanel->segments);
    }
}

void ordered_panel_broadcast(struct ordered_panel *panel, const struct panel_source *source,
                             struct step *out)
{
    ordered_panel_allocate(panel, source, out);
    ordered_panel_gather(panel, source, panel->rows, get_triangle_band(TRIANGLE_NONE, false), out);
    ordered_panel_multicast(panel, out);
}

struct region emit_block_broadcast(const struct plan *plan, const struct panel_source *source,
                                   struct interval range, struct step *out)
{
    const struct view *c = plan_get_stationary_view(plan);
    const struct interval all = {0, interval_length(range)};
    const bool is_member = grid_get_position(&c->grid, out->rank) >= 0;
    struct multicast rings[2];
    bool is_shared[2];
    int64_t segment_count = 0;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const int consumer = axis_find_single_owner(&c->axis[dim]);
        const int owner = axis_get_owner(&source->view->axis[dim], range.begin);
        is_shared[dim] = consumer < 0;
        rings[dim] = (struct multicast){&c->grid, dim,
                                        is_shared[dim] ? owner % c->grid.size[dim] : consumer};
        segment_count = max64(
            segment_count, multicast_count_segments(&rings[dim], all.end * all.end, plan->message));
    }
    struct region block = {WORKSPACE, {all, all}, out->elements, all.end, {}};
    block.segments = step_add_segments(out, all.end * all.end, is_member ? segment_count : 0);
    const struct exchange exchange =
        make_exchange(plan, source, (struct endpoint){block, &c->grid, ROWS}, out);
    struct index_lists lists[2];
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const struct axis root = axis_make_undistributed(all, c->grid.size[dim], rings[dim].root);
        lists[dim] = list_runs(&exchange, source->view, dim, range,
                               (struct axis_partition){&root, all.end, 0, false});
    }
    emit_exchange(&exchange, lists[ROWS], lists[COLUMNS]);
    /* All rings take part only in the second multicast. It avoids the links that carry the
     * vectors, which are twice the size of the triangle's panels on average. */
    const int side = plan->problem.side;
    for (int stage = 0; stage < 2; stage++) {
        const int dim = side ^ stage;
        const bool is_on_root = grid_get_coordinate(&c->grid, out->rank, !dim) == rings[!dim].root;
        if (is_shared[dim] && (is_on_root || (stage == 1 && is_shared[side]))) {
            emit_multicast(out, &rings[dim], block.segments);
        }
    }
    return block;
}

/* The most indices that one coordinate has of any `width` consecutive ones. */
static int64_t bound_owned_count(const struct axis *axis, int64_t width)
{
    return min64(width, ceil_div(width, axis->ranks) + max64(axis->block, axis->first));
}

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): a dim is ROWS or COLUMNS. */
double ordered_panel_bound_packed(const struct plan *plan, int dim,
                                  const struct panel_source *source,
                                  const struct panel_source *owners)
{
    const struct view *c = plan_get_stationary_view(plan);
    const struct axis *rows = &source->view->axis[!source->dim];
    const struct axis *columns = &owners->view->axis[owners->dim];
    const struct axis *ring = &c->axis[!dim];
    const int64_t width = plan->panel;
    const bool follows_owners = axis_find_single_owner(ring) < 0 && columns->ranks == ring->ranks;
    const bool is_on_roots = ring->ranks == 1 || (follows_owners && source == owners &&
                                                  ceil_div(width, columns->block) < MAX_SUBPANELS);
    if (problem_count_ranks(&plan->problem) == 1 ||
        (is_on_roots && source->dim != dim && grids_are_equal(&source->view->grid, &c->grid) &&
         axes_are_aligned(rows, &c->axis[dim]))) {
        return 0;
    }
    const int64_t sent = bound_owned_count(&source->view->axis[source->dim], width);
    const int64_t merged = ceil_div(width, min64(MAX_SUBPANELS, ring->ranks));
    const int64_t received =
        follows_owners ? max64(merged, bound_owned_count(columns, width)) : width;
    return (double)plan_get_max_local_extent(plan, rows, dim) * (double)sent +
           (double)plan->partition[dim] * (double)received;
}
/* NOLINTEND(clang-analyzer-security.ArrayBound) */
