/* Block-cyclic index arithmetic. */
#include "algos/layout/axis.h"

#include "algos/layout/integers.h"

struct axis axis_make_window(const struct axis *axis, int64_t offset, int64_t size)
{
    struct axis window = *axis;
    window.offset += offset;
    window.size = size;
    return window;
}

int axis_get_owner(const struct axis *axis, int64_t index)
{
    return axis_global_to_local(axis, index).owner;
}

/* The index of `coordinate` in the cycle that starts after the first block. */
static int get_cycle_index(const struct axis *axis, int coordinate)
{
    return floor_mod(coordinate - axis->source - 1, axis->ranks);
}

int64_t axis_get_local_index(const struct axis *axis, int coordinate, int64_t index)
{
    if (coordinate < 0) {
        return 0;
    }
    const int64_t global = axis->offset + index;
    const int64_t in_first = coordinate == axis->source ? min64(global, axis->first) : 0;
    if (global <= axis->first) {
        return in_first;
    }
    const int64_t blocks = (global - axis->first) / axis->block;
    const int64_t whole_cycles = in_first + blocks / axis->ranks * axis->block;
    const int cycle_index = get_cycle_index(axis, coordinate);
    if (cycle_index == blocks % axis->ranks) {
        return whole_cycles + (global - axis->first) % axis->block;
    }
    return whole_cycles + (cycle_index < blocks % axis->ranks ? axis->block : 0);
}

int64_t axis_get_global_index(const struct axis *axis, int coordinate, int64_t local)
{
    if (coordinate == axis->source) {
        if (local < axis->first) {
            return local - axis->offset;
        }
        local -= axis->first;
    }
    const int64_t blocks = local / axis->block * axis->ranks + get_cycle_index(axis, coordinate);
    return axis->first + blocks * axis->block + local % axis->block - axis->offset;
}

int64_t axis_get_index_or_size(const struct axis *axis, int coordinate, int64_t local)
{
    const int64_t end = axis_get_local_index(axis, coordinate, axis->size);
    return local < end ? axis_get_global_index(axis, coordinate, local) : axis->size;
}

int64_t axis_get_run_length(const struct axis *axis, int64_t index)
{
    return axis_global_to_local(axis, index).run_length;
}

struct local_index axis_global_to_local(const struct axis *axis, int64_t index)
{
    const int64_t past_first = axis->offset + index - axis->first;
    const int64_t rest = axis->size - index;
    if (axis->ranks == 1 || past_first < 0) {
        return (struct local_index){axis->source, axis->offset + index,
                                    axis->ranks == 1 ? rest : min64(rest, -past_first)};
    }
    const int64_t blocks = past_first / axis->block;
    const int64_t in_block = past_first % axis->block;
    const int64_t position = axis->source + 1 + blocks % axis->ranks;
    const int owner = (int)(position < axis->ranks ? position : position - axis->ranks);
    const int64_t base = owner == axis->source ? axis->first : 0;
    const int64_t local = base + blocks / axis->ranks * axis->block + in_block;
    return (struct local_index){owner, local, min64(rest, axis->block - in_block)};
}

struct interval axis_get_local_range(const struct axis *axis, int coordinate)
{
    return (struct interval){axis_get_local_index(axis, coordinate, 0),
                             axis_get_local_index(axis, coordinate, axis->size)};
}

int64_t axis_get_max_local_length(const struct axis *axis)
{
    /* The window's second block, which is whole, belongs to the next coordinate. */
    const int first = axis_get_owner(axis, 0);
    return max64(interval_length(axis_get_local_range(axis, first)),
                 interval_length(axis_get_local_range(axis, (first + 1) % axis->ranks)));
}

struct interval axis_get_partition(const struct axis *axis, int coordinate, int64_t length,
                                   int64_t index)
{
    const struct interval range = axis_get_local_range(axis, coordinate);
    const int64_t begin = min64(range.begin + index * length, range.end);
    return (struct interval){begin, min64(begin + length, range.end)};
}

int axis_count_owners(const struct axis *axis)
{
    const int64_t blocks = 1 + ceil_div(axis->size - axis_get_run_length(axis, 0), axis->block);
    return (int)min64(axis->ranks, blocks);
}

int axis_find_single_owner(const struct axis *axis)
{
    const struct local_index head = axis_global_to_local(axis, 0);
    return head.run_length == axis->size ? head.owner : -1;
}

bool axes_are_aligned(const struct axis *x, const struct axis *y)
{
    const int64_t head = axis_get_run_length(x, 0);
    return x->ranks == y->ranks && axis_get_owner(x, 0) == axis_get_owner(y, 0) &&
           head == axis_get_run_length(y, 0) && (head == x->size || x->block == y->block);
}
