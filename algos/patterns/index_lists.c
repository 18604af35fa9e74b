/* Lists what this rank sends and receives for one partition, visiting no index outside it. */
#include "algos/patterns/index_lists.h"

#include "algos/layout/integers.h"
#include "algos/schedule/index_map.h"

static struct interval get_local_partition(const struct axis_partition *partition, int coordinate)
{
    return axis_get_partition(partition->axis, coordinate, partition->length, partition->index);
}

/* Returns the widest range of indices in which the coordinate owns exactly its partition. */
static struct interval get_partition_range(const struct axis_partition *partition, int coordinate)
{
    const struct axis *axis = partition->axis;
    const struct interval local = get_local_partition(partition, coordinate);
    const bool is_first = local.begin == axis_get_local_index(axis, coordinate, 0);
    const int64_t last = is_first ? -1 : axis_get_global_index(axis, coordinate, local.begin - 1);
    return (struct interval){last + 1, axis_get_index_or_size(axis, coordinate, local.end)};
}

/* Returns the range in which every index is in its owner's partition. It is empty when blocks are
 * longer than partitions, since the coordinates' partitions are then far apart. */
static struct interval get_common_range(const struct axis_partition *partition)
{
    struct interval common = {0, partition->axis->size};
    const int first_owner = axis_get_owner(partition->axis, 0);
    for (int i = axis_count_owners(partition->axis) - 1; i >= 0; i--) {
        const int owner = (first_owner + i) % partition->axis->ranks;
        const struct interval range = get_partition_range(partition, owner);
        common = (struct interval){max64(common.begin, range.begin), min64(common.end, range.end)};
    }
    return common.begin < common.end ? common : (struct interval){};
}

static struct interval list_outgoing(struct step *step, const struct axis *source, int owner,
                                     const struct axis_partition *partition)
{
    const int64_t first = step->runs.count;
    const struct interval common = get_common_range(partition);
    struct index_map map = {source, partition->axis, owner, ALL_PEERS};
    index_map_add_range(step, &map, common);
    const int first_owner = axis_get_owner(partition->axis, 0);
    const bool is_complete = interval_length(common) == partition->axis->size;
    for (int i = is_complete ? -1 : axis_count_owners(partition->axis) - 1; i >= 0; i--) {
        map.peer = (first_owner + i) % partition->axis->ranks;
        const struct interval range = get_partition_range(partition, map.peer);
        const struct interval before = {range.begin, min64(range.end, common.begin)};
        const struct interval after = {max64(range.begin, common.end), range.end};
        index_map_add_range(step, &map, before);
        index_map_add_range(step, &map, after);
    }
    return runs_sort(step, first);
}

struct index_lists build_index_lists(struct step *step, const struct axis *source, int owner,
                                     const struct axis_partition *partition, int receiver)
{
    struct index_lists lists = {.outgoing = list_outgoing(step, source, owner, partition)};
    const struct interval received = get_local_partition(partition, receiver);
    const struct index_map map = {partition->axis, source, receiver, ALL_PEERS};
    index_map_add_runs(step, &map, received);
    lists.incoming = runs_sort(step, lists.outgoing.end);
    runs_reverse(step, lists.incoming);
    if (partition->from_zero) {
        runs_shift_targets(step, lists.incoming, -received.begin);
        for (struct interval runs = lists.outgoing; runs.begin < runs.end;) {
            const struct interval peer_runs = runs_with_first_peer(step, runs);
            const int peer = step_get_run(step, runs.begin)->peer;
            runs_shift_targets(step, peer_runs, -get_local_partition(partition, peer).begin);
            runs.begin = peer_runs.end;
        }
    }
    return lists;
}
