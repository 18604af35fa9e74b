/* The ranks of a ring either share the substitution, each on some of the vectors, or all repeat it,
 * which saves a round of messages. */
#include "algos/patterns/substitution.h"

#include "algos/layout/integers.h"
#include "algos/patterns/multicast.h"

/* Some vectors within one tile, and the coordinate in the ring that solves them. */
struct solved_part {
    struct vector_panel panel;
    int root;
};

bool is_solved_in_place(const struct plan *plan)
{
    /* Other workers would wait for the update of the tile that has the solved rows. */
    const struct view *c = plan_get_stationary_view(plan);
    return plan->workers <= 1 && !c->has_tile_layout && are_vectors_local(plan, c);
}

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): a dim is ROWS or COLUMNS. */
/* `source` can be `target`. Both have the op of `source`. */
static void emit_solve(const struct factor_step *state, struct region diagonal_block,
                       struct input source, struct region target)
{
    const struct problem *problem = &state->plan->problem;
    const int dim = problem->side ^ source.transposed;
    const struct axis axis = axis_make_undistributed(diagonal_block.box[ROWS], 1, 0);
    const struct mask mask = {get_triangle_band(get_factor_part(problem, false).triangle,
                                                problem->operand[OPERAND_A].has_unit_diagonal),
                              .axis = {axis, axis}};
    const struct input t = {diagonal_block, .transposed = dim == COLUMNS};
    source.transposed = false;
    step_add(state->out,
             &(struct operation){
                 .kernel = KERNEL_SOLVE,
                 .a = dim == ROWS ? t : source,
                 .b = dim == ROWS ? source : t,
                 .target = target,
                 .update = state->index == 0 ? UPDATE_ALPHA : UPDATE_OVERWRITE,
                 .mask = step_add_mask(state->out, dim == ROWS ? mask : mask_transpose(mask)),
                 .masked = dim == ROWS ? MASKED_A : MASKED_B});
}

/* Subtracts the terms of solved rows from C, and stores those rows. */
static void emit_update(const struct factor_step *state, struct vector_panel x)
{
    const struct plan *plan = state->plan;
    const bool is_stored = x.input.region.space == OPERAND_C;
    struct interval rest = state->t.rows;
    struct operation update = {.update = get_off_diagonal_update(&plan->problem, state->index),
                               .is_lookahead = !is_stored};
    if (plan->looks_ahead && !is_stored && interval_length(rest) > 0) {
        const struct interval next = get_factor_panel(plan, state->index + 1);
        emit_factor_product(state, next, x, update);
        rest = next.begin == rest.begin ? (struct interval){next.end, rest.end}
                                        : (struct interval){rest.begin, next.begin};
        update.is_lookahead = false;
    }
    if (interval_length(rest) > 0) {
        emit_factor_product(state, rest, x, update);
    }
    if (!is_stored) {
        emit_vector_store(&state->x, x, state->out);
    }
}

/* Whether this rank owns a row of C that the step writes. */
static bool has_rows(const struct factor_step *state)
{
    const struct problem *problem = &state->plan->problem;
    const struct interval rows =
        factor_step_get_rows(state, get_factor_part(problem, false).triangle);
    return interval_length(view_get_local_part(state->x.source.view, state->out->rank,
                                               problem->side, rows)) > 0;
}

/* The vectors from `first` to the end of their tile, or of `vectors`. */
static struct interval get_tile_vectors(const struct factor_step *state, struct interval vectors,
                                        int64_t first)
{
    const int64_t length = state->x.source.view->tile[!state->plan->problem.side];
    return (struct interval){first, min64(vectors.end, (first / length + 1) * length)};
}

static void emit_in_place(const struct factor_step *state, struct region diagonal_block)
{
    const struct vector_panel x = vector_range_get_stored(&state->x, state->out->rank);
    if (has_rows(state) && interval_length(x.vectors) > 0) {
        emit_solve(state, diagonal_block, x.input, x.input.region);
        emit_update(state, x);
    }
}

static void emit_repeated(const struct factor_step *state, struct region diagonal_block)
{
    struct step *out = state->out;
    const struct vector_panel whole = emit_vector_broadcast(&state->x, out);
    const struct interval width = whole.input.region.box[COLUMNS];
    for (int64_t first = whole.vectors.begin; first < whole.vectors.end && has_rows(state);) {
        struct vector_panel x = {whole.input, get_tile_vectors(state, whole.vectors, first)};
        const int64_t count = interval_length(x.vectors);
        x.input.region.box[ROWS] = x.vectors;
        struct region target = {WORKSPACE, {x.vectors, width}, out->elements - first, count, {}};
        target.segments = step_add_segments(out, count * width.end, 1);
        emit_solve(state, diagonal_block, x.input, target);
        x.input.region = target;
        emit_update(state, x);
        first = x.vectors.end;
    }
}

/* Lists the parts in the step's scratch list. A tile is split if the ring has more ranks than there
 * are tiles. */
static void allocate_parts(const struct factor_step *state)
{
    struct step *out = state->out;
    const int side = state->plan->problem.side;
    const struct view *c = state->x.source.view;
    const int owner = axis_find_single_owner(&c->axis[side]);
    const int ring_size = owner >= 0 ? 1 : c->grid.size[side];
    const struct interval vectors = vector_range_get_local(&state->x, out->rank);
    const struct interval tiles = view_get_tile_range(c, !side, vectors);
    out->scratch.count = 0;
    for (int64_t first = vectors.begin; first < vectors.end;) {
        const struct interval tile = get_tile_vectors(state, vectors, first);
        const int64_t length =
            ceil_div(interval_length(tile), ceil_div(ring_size, interval_length(tiles)));
        for (; first < tile.end; first = min64(tile.end, first + length)) {
            const struct interval part_vectors = {first, min64(tile.end, first + length)};
            const struct solved_part part = {
                allocate_vector_panel(&state->x, part_vectors, out),
                owner >= 0 ? owner : floor_mod(out->scratch.count + state->index, ring_size)};
            step_append(out, &out->scratch, &part, sizeof part);
        }
    }
}

static void emit_shared(const struct factor_step *state, struct region diagonal_block)
{
    struct step *out = state->out;
    const int side = state->plan->problem.side;
    const struct view *c = state->x.source.view;
    const int coordinate = grid_get_coordinate(&c->grid, out->rank, side);
    allocate_parts(state);
    const struct solved_part *parts = out->scratch.items;
    const int64_t count = out->scratch.count;
    /* All sends precede the first wait for a receive. */
    for (int64_t i = 0; i < 2 * count; i++) {
        const struct solved_part *part = &parts[i % count];
        if ((part->root == coordinate) == (i >= count)) {
            emit_vector_gather(&state->x, part->panel, part->root, out);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        if (parts[i].root == coordinate) {
            emit_solve(state, diagonal_block, parts[i].panel.input, parts[i].panel.input.region);
        }
    }
    for (int64_t i = 0; i < count && axis_find_single_owner(&c->axis[side]) < 0; i++) {
        emit_multicast(out, &(struct multicast){&c->grid, side, parts[i].root},
                       parts[i].panel.input.region.segments);
    }
    /* This rank's parts come first, while the others arrive. */
    for (int64_t i = 0; i < 2 * count && has_rows(state); i++) {
        if ((parts[i % count].root == coordinate) == (i < count)) {
            emit_update(state, parts[i % count].panel);
        }
    }
}
/* NOLINTEND(clang-analyzer-security.ArrayBound) */

void emit_substitution(struct factor_step *state)
{
    const struct plan *plan = state->plan;
    const struct factor_part part = get_factor_part(&plan->problem, false);
    const struct interval columns = state->t.columns;
    /* T's transfers come first, since they do not wait for the previous step. */
    const struct region diagonal_block =
        emit_block_broadcast(plan, &part.source, columns, state->out);
    if (state->is_whole) {
        state->t.rows = get_off_diagonal_rows(plan, part.triangle, columns);
    }
    ordered_panel_broadcast(&state->t, &part.source, state->out);
    if (is_solved_in_place(plan)) {
        emit_in_place(state, diagonal_block);
    } else {
        (plan->shares_solve ? emit_shared : emit_repeated)(state, diagonal_block);
    }
}
