/* Orders a panel, and compares the communicated operands' layouts with the stationary one's. */
#include "algos/patterns/panel.h"

#include "algos/layout/integers.h"

/* In an unsorted panel, an operand that is read in place needs no copy, but each run of the other
 * is a message. A few runs are always accepted, and more if each saves enough copying. */
enum { MAX_UNSORTED_RUNS = 16, MESSAGE_COST_ELEMENTS = 1 << 14 };

int get_panel_dim(const struct plan *plan, enum space operand)
{
    return get_stored_dim(&plan->problem, operand, plan_get_panel_dimension(plan));
}

const struct axis *get_panel_axis(const struct plan *plan, enum space operand)
{
    return &plan->problem.operand[operand].view.axis[get_panel_dim(plan, operand)];
}

int get_shared_dim(const struct plan *plan, enum space operand)
{
    return !get_stored_dim(&plan->problem, plan->method->stationary, (enum dimension)operand);
}

bool is_panel_conjugated(const struct plan *plan, enum space operand)
{
    const struct operand *operands = plan->problem.operand;
    return operands[operand].conjugated !=
           (plan->method->stationary == OPERAND_B && operands[OPERAND_B].conjugated);
}

bool is_aligned(const struct plan *plan, enum space operand)
{
    const struct view *view = &plan->problem.operand[operand].view;
    const struct view *other = plan_get_stationary_view(plan);
    const int dim = get_shared_dim(plan, operand);
    return problem_count_ranks(&plan->problem) == 1 ||
           (dim != get_panel_dim(plan, operand) && grids_are_equal(&view->grid, &other->grid) &&
            axes_are_aligned(&view->axis[dim], &other->axis[dim]));
}

int find_single_consumer(const struct plan *plan, enum space operand)
{
    const struct axis *ring = &plan_get_stationary_view(plan)->axis[!get_shared_dim(plan, operand)];
    const bool is_known = ring->ranks == 1 || !plan->method->uses_submatrices;
    return is_known ? axis_find_single_owner(ring) : -1;
}

bool can_read_in_place(const struct plan *plan, enum space operand)
{
    const struct operand *input = &plan->problem.operand[operand];
    const bool transposed = input->transposed != (plan->method->stationary == OPERAND_B);
    const int consumer = find_single_consumer(plan, operand);
    return operand != OPERAND_C && consumer >= 0 && is_aligned(plan, operand) &&
           axis_find_single_owner(get_panel_axis(plan, operand)) == consumer &&
           (transposed || !is_panel_conjugated(plan, operand));
}

bool should_sort_panel(const struct plan *plan)
{
    int64_t copied = 0;
    int64_t run_count = 0;
    for (enum space operand = OPERAND_A; operand <= OPERAND_C; operand++) {
        if (operand != plan->method->stationary) {
            const struct axis *axis = get_panel_axis(plan, operand);
            run_count = max64(run_count, axis->ranks > 1 ? plan->panel / axis->block : 0);
            const int64_t length = plan->partition[get_shared_dim(plan, operand)];
            copied += can_read_in_place(plan, operand) ? length * plan->panel : 0;
        }
    }
    return run_count > max64(MAX_UNSORTED_RUNS, copied / MESSAGE_COST_ELEMENTS);
}

static enum space get_first_operand(const struct plan *plan)
{
    return plan->method->stationary == OPERAND_A ? OPERAND_B : OPERAND_A;
}

static enum space get_second_operand(const struct plan *plan)
{
    return plan->method->stationary == OPERAND_C ? OPERAND_B : OPERAND_C;
}

/* Appends a group for each peer of the map in a range of indices. */
static void add_groups(const struct plan *plan, const struct index_map *map, struct interval range,
                       struct step *out)
{
    const int64_t first = out->runs.count;
    index_map_add_range(out, map, range);
    for (struct interval runs = runs_sort(out, first); runs.begin < runs.end;) {
        struct index_group group = {.runs = runs_with_first_peer(out, runs)};
        group.length = step_count_run_indices(out, group.runs);
        group.owner[get_first_operand(plan)] = map->coordinate;
        group.owner[get_second_operand(plan)] = step_get_run(out, runs.begin)->peer;
        step_append(out, &out->index_groups, &group, sizeof group);
        runs.begin = group.runs.end;
    }
}

static void list_groups(const struct plan *plan, struct interval range, bool sort, struct step *out)
{
    struct index_map map = {get_panel_axis(plan, get_first_operand(plan)),
                            get_panel_axis(plan, get_second_operand(plan)), 0, ALL_PEERS};
    if (sort) {
        auto window = axis_restrict(map.source, range);
        const int first_owner = axis_get_owner(&window, 0);
        const int owner_count = axis_count_owners(&window);
        /* In ascending order, so the owners that wrap around to coordinate 0 come first. */
        const int wrapped_count = (int)max64(0, first_owner + owner_count - window.ranks);
        for (int i = 0; i < owner_count; i++) {
            map.coordinate = i < wrapped_count ? i : first_owner + i - wrapped_count;
            add_groups(plan, &map, range, out);
        }
        return;
    }
    for (int64_t index = range.begin; index < range.end;) {
        const struct local_index start = axis_global_to_local(map.source, index);
        const int64_t length = min64(start.run_length, axis_get_run_length(map.target, index));
        const int64_t end = min64(range.end, index + length);
        map.coordinate = start.owner;
        add_groups(plan, &map, (struct interval){index, end}, out);
        index = end;
    }
}

struct panel panel_init(const struct plan *plan, const int64_t *partition, int64_t index,
                        bool sorted, struct step *out)
{
    const int64_t begin = index * plan->panel;
    struct interval range = {begin, min64(plan_get_panel_extent(plan), begin + plan->panel)};
    list_groups(plan, range, sorted, out);
    range.end = out->out_of_memory ? range.begin : range.end;
    struct index_group *groups = out->index_groups.items;
    for (int64_t i = 1; i < out->index_groups.count; i++) {
        groups[i].position = groups[i - 1].position + groups[i - 1].length;
    }
    return (struct panel){plan, partition, index, range, sorted};
}

const struct index_group *panel_find_group(const struct step *step, int64_t position)
{
    const struct index_group *group = step->index_groups.items;
    for (int64_t count = step->index_groups.count; count > 1; count -= count / 2) {
        group += group[count / 2].position <= position ? count / 2 : 0;
    }
    return group;
}

/* The part of a group's runs that panel_add_runs lists. */
struct selection {
    struct interval positions;
    bool is_first_operand;
    int peer;
};

/* Appends the selected part of one iteration of `loop`, which starts at `position`. */
static struct interval add_iteration(const struct selection *selection, struct interval loop,
                                     int64_t iteration, int64_t position, struct step *out)
{
    const int64_t first = out->runs.count;
    for (int64_t i = loop.begin; i < loop.end; i++) {
        const struct run run = run_get_iteration(step_get_run(out, i), iteration);
        const int64_t local = selection->is_first_operand ? run.from : run.to;
        const int64_t begin = max64(position, selection->positions.begin);
        const int64_t length = min64(position + run.length, selection->positions.end) - begin;
        if (length > 0) {
            const int64_t from = local + begin - position;
            step_add_run(out, first, (struct run){from, begin, length, .peer = selection->peer});
        }
        position += run.length;
    }
    return (struct interval){first, out->runs.count};
}

/* Appends the selected part of `loop`, which starts at `position`. Its whole iterations stay a
 * loop. Returns the position after it. */
static int64_t add_loop(const struct selection *selection, struct interval loop, int64_t position,
                        struct step *out)
{
    const struct run head = *step_get_run(out, loop.begin);
    const int64_t length = step_count_run_indices(out, loop);
    const int64_t period = length / (1 + head.repeats);
    const int64_t stride = selection->is_first_operand ? head.from_stride : head.to_stride;
    const int64_t skipped = max64(0, selection->positions.begin - position);
    const int64_t end = min64(length, selection->positions.end - position);
    for (int64_t offset = skipped / period * period; offset < end;) {
        const int64_t count = offset < skipped ? 1 : max64(1, (end - offset) / period);
        runs_make_loop(out, add_iteration(selection, loop, offset / period, position + offset, out),
                       (struct loop){count, stride, period});
        offset += count * period;
    }
    return position + length;
}

void panel_add_runs(const struct panel *panel, enum space operand, struct interval positions,
                    int owner, struct step *out)
{
    struct selection selection = {positions, operand == get_first_operand(panel->plan), 0};
    const struct index_group *group = panel_find_group(out, positions.begin);
    for (int64_t covered = positions.begin; covered < positions.end; group++) {
        selection.peer = group->owner[operand];
        const bool is_listed = owner == ALL_PEERS || owner == selection.peer;
        int64_t position = group->position;
        for (int64_t i = group->runs.begin;
             is_listed && i < group->runs.end && position < positions.end;) {
            const struct interval loop = runs_get_loop(out, i);
            position = add_loop(&selection, loop, position, out);
            i = loop.end;
        }
        covered = group->position + group->length;
    }
}
