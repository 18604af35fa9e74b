/* Moves rows of X between the ranks that store them and the slot. */
#include "algos/patterns/vector_panel.h"

#include "algos/patterns/exchange.h"
#include "algos/patterns/multicast.h"

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): a dim is ROWS or COLUMNS. */
static struct interval get_local_vectors(const struct vector_range *range, const struct view *view,
                                         int rank)
{
    const int dim = !range->plan->problem.side;
    return axis_get_partition(&view->axis[dim], grid_get_coordinate(&view->grid, rank, dim),
                              range->plan->partition[dim], range->partition);
}

struct interval vector_range_get_local(const struct vector_range *range, int rank)
{
    return get_local_vectors(range, plan_get_stationary_view(range->plan), rank);
}

bool are_vectors_local(const struct plan *plan, const struct view *x)
{
    const struct view *c = plan_get_stationary_view(plan);
    const int side = plan->problem.side;
    const int owner = axis_find_single_owner(&c->axis[side]);
    return owner >= 0 && owner == axis_find_single_owner(&x->axis[side]) &&
           grids_are_equal(&x->grid, &c->grid) &&
           axes_are_aligned(&x->axis[!side], &c->axis[!side]);
}

struct vector_panel vector_range_get_stored(const struct vector_range *range, int rank)
{
    const int side = range->plan->problem.side;
    struct region region = {.space = range->source.space};
    region.box[side] = view_get_local_part(range->source.view, rank, side, range->indices);
    region.box[!side] = get_local_vectors(range, range->source.view, rank);
    return (struct vector_panel){{.region = region}, vector_range_get_local(range, rank)};
}

struct vector_panel emit_vector_broadcast(const struct vector_range *range, struct step *out)
{
    const int side = range->plan->problem.side;
    struct ordered_panel panel = {range->plan,
                                  !side,
                                  range->partition,
                                  {0, range->source.view->axis[!side].size},
                                  .columns = range->indices};
    ordered_panel_broadcast(&panel, &range->source, out);
    return (struct vector_panel){{panel.array, .transposed = side == ROWS}, panel.array.box[ROWS]};
}

struct vector_panel allocate_vector_panel(const struct vector_range *range, struct interval vectors,
                                          struct step *out)
{
    const struct plan *plan = range->plan;
    const int side = plan->problem.side;
    struct region array = {.space = WORKSPACE};
    array.box[side].end = interval_length(range->indices);
    array.box[!side] = vectors;
    array.ld = interval_length(array.box[ROWS]);
    array.offset = out->elements - array.box[ROWS].begin - array.box[COLUMNS].begin * array.ld;
    const int64_t size = array.ld * interval_length(array.box[COLUMNS]);
    const struct multicast ring = {&plan_get_stationary_view(plan)->grid, side, 0};
    array.segments =
        step_add_segments(out, size, multicast_count_segments(&ring, size, plan->message));
    return (struct vector_panel){{.region = array}, vectors};
}

/* The runs from C's indices to the panel's on the coordinate `root`, and those of its vectors. */
static void list_runs(const struct vector_range *range, struct interval vectors, int root,
                      struct index_lists *lists, struct step *out)
{
    const int side = range->plan->problem.side;
    const struct view *c = range->source.view;
    const int coordinate = grid_get_coordinate(&c->grid, out->rank, side);
    const struct axis window = axis_restrict(&c->axis[side], range->indices);
    const struct axis target =
        axis_make_undistributed((struct interval){0, window.size}, window.ranks, root);
    lists[side] =
        build_index_lists(out, &window, coordinate,
                          &(struct axis_partition){&target, window.size, 0, false}, coordinate);
    const int64_t first = out->runs.count;
    step_add_run(out, first,
                 (struct run){vectors.begin, vectors.begin, interval_length(vectors),
                              .peer = grid_get_coordinate(&c->grid, out->rank, !side)});
    lists[!side].outgoing = lists[!side].incoming = (struct interval){first, out->runs.count};
}

void emit_vector_gather(const struct vector_range *range, struct vector_panel panel, int root,
                        struct step *out)
{
    const struct grid *grid = &range->source.view->grid;
    struct index_lists lists[2];
    list_runs(range, panel.vectors, root, lists, out);
    const struct exchange exchange = {out,
                                      {{.space = OPERAND_C}, grid, ROWS},
                                      {panel.input.region, grid, ROWS},
                                      .is_lookahead = range->source.is_lookahead,
                                      .message = range->plan->message};
    emit_exchange(&exchange, lists[ROWS], lists[COLUMNS]);
}

void emit_vector_store(const struct vector_range *range, struct vector_panel panel,
                       struct step *out)
{
    const int side = range->plan->problem.side;
    struct index_lists lists[2];
    list_runs(range, panel.vectors, grid_get_coordinate(&range->source.view->grid, out->rank, side),
              lists, out);
    runs_reverse(out, lists[side].outgoing);
    const struct exchange exchange = {out, .source.region = panel.input.region,
                                      .target.region.space = OPERAND_C,
                                      .transposed = panel.input.transposed};
    if (interval_length(lists[side].outgoing) > 0 && !out->out_of_memory) {
        emit_unpack(&exchange, (struct interval[]){lists[ROWS].outgoing, lists[COLUMNS].outgoing},
                    nullptr);
    }
}
/* NOLINTEND(clang-analyzer-security.ArrayBound) */
