/* Intersects the blocks of two axes, listing one period of each periodic part. */
#include "algos/schedule/index_map.h"

#include "algos/layout/integers.h"
#include "algos/layout/saturating.h"

/* One source index, on both axes. */
struct location {
    int64_t local, index;
    int64_t source_run_length;
    struct local_index target;
};

static struct location get_location(const struct index_map *map, int64_t local)
{
    const int64_t index = axis_get_global_index(map->source, map->coordinate, local);
    return (struct location){local, index, axis_get_run_length(map->source, index),
                             axis_global_to_local(map->target, index)};
}

static int64_t get_cycle_length(const struct axis *axis)
{
    return multiply_saturating(axis->block, axis->ranks);
}

static bool is_listed(const struct index_map *map, int owner)
{
    return map->peer == ALL_PEERS || map->peer == owner;
}

/* Appends the run at `location` or skips to the peer's next block. Returns where to resume. */
static int64_t add_run(struct step *step, int64_t first, const struct index_map *map,
                       const struct location *location, int64_t end)
{
    const struct local_index target = location->target;
    if (!is_listed(map, target.owner)) {
        const int64_t local = axis_get_local_index(map->target, map->peer, location->index);
        const int64_t index = axis_get_index_or_size(map->target, map->peer, local);
        return axis_get_local_index(map->source, map->coordinate, index);
    }
    const int64_t from = location->local;
    const int64_t length = min64(end - from, min64(location->source_run_length, target.run_length));
    step_add_run(step, first, (struct run){from, target.local, length, .peer = target.owner});
    return from + length;
}

/* Appends one loop for each peer, starting at local index `begin`. */
static void add_loops(struct step *step, const struct index_map *map, int64_t begin,
                      struct loop loop)
{
    const int64_t first = step->runs.count;
    const int64_t end = begin + loop.from_stride;
    for (int64_t local = begin; local < end;) {
        const struct location location = get_location(map, local);
        local = add_run(step, first, map, &location, end);
    }
    for (struct interval runs = runs_sort(step, first); runs.begin < runs.end;) {
        const struct interval peer_runs = runs_with_first_peer(step, runs);
        runs_make_loop(step, peer_runs, loop);
        runs.begin = peer_runs.end;
    }
}

/* Returns the loop over the common period of both axes within `length` local indices. It has no
 * iterations if loops inside the larger blocks would give a shorter list. */
static struct loop get_common_loop(const struct index_map *map, int64_t length)
{
    const struct axis *source = map->source;
    const struct axis *target = map->target;
    if (source->ranks == 1 || target->ranks == 1) {
        return (struct loop){};
    }
    const int64_t source_cycle = get_cycle_length(source);
    const int64_t target_cycle = get_cycle_length(target);
    const int64_t period =
        multiply_saturating(source_cycle / gcd64(source_cycle, target_cycle), target_cycle);
    const int64_t count = length / max64(1, period / source->ranks);
    if (count <= max64(source->block / target_cycle, target->block / source_cycle)) {
        return (struct loop){};
    }
    return (struct loop){count, period / source->ranks, period / target->ranks};
}

/* Returns the loop that starts at `location`, if it has two iterations or more. Loops start at
 * block boundaries, so that they split no run. */
static struct loop find_loop(const struct index_map *map, struct loop common,
                             const struct location *location, int64_t end)
{
    const struct axis *source = map->source;
    const struct axis *target = map->target;
    const int64_t rest = end - location->local;
    const int64_t source_run = location->source_run_length;
    const int64_t target_run = location->target.run_length;
    const bool starts_source = source->ranks > 1 && source_run == source->block;
    const bool starts_target = target->ranks > 1 && target_run == target->block;
    /* A first block that is longer than the others is outside the common period. */
    if (common.iteration_count > 1 && rest / 2 >= common.from_stride &&
        ((starts_source && target_run <= target->block) ||
         (starts_target && source_run <= source->block))) {
        common.iteration_count = rest / common.from_stride;
        return common;
    }
    const int64_t source_cycle = get_cycle_length(source);
    if (starts_source && target_run / 2 >= source_cycle && is_listed(map, location->target.owner)) {
        return (struct loop){min64(target_run / source_cycle, rest / source->block), source->block,
                             source_cycle};
    }
    const int64_t target_cycle = get_cycle_length(target);
    if (starts_target && source_run / 2 >= target_cycle) {
        return (struct loop){min64(source_run, rest) / target_cycle, target_cycle, target->block};
    }
    return (struct loop){};
}

void index_map_add_runs(struct step *step, const struct index_map *map, struct interval local)
{
    if (interval_length(local) <= 0) {
        return;
    }
    const int64_t first = step->runs.count;
    if (axes_are_aligned(map->source, map->target)) {
        struct location location = get_location(map, local.begin);
        location.source_run_length = location.target.run_length = interval_length(local);
        add_run(step, first, map, &location, local.end);
        return;
    }
    const struct loop common = get_common_loop(map, interval_length(local));
    while (local.begin < local.end && !step->out_of_memory) {
        const struct location location = get_location(map, local.begin);
        const struct loop loop = find_loop(map, common, &location, local.end);
        if (loop.iteration_count > 1) {
            add_loops(step, map, local.begin, loop);
            local.begin += loop.iteration_count * loop.from_stride;
        } else {
            local.begin = add_run(step, first, map, &location, local.end);
        }
    }
}

void index_map_add_range(struct step *step, const struct index_map *map, struct interval range)
{
    if (range.begin < range.end) {
        const int64_t begin = axis_get_local_index(map->source, map->coordinate, range.begin);
        const int64_t end = axis_get_local_index(map->source, map->coordinate, range.end);
        index_map_add_runs(step, map, (struct interval){begin, end});
    }
}
