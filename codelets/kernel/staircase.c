/* Follows both edges of a mask with cursors that only advance. */
#include "codelets/kernel/staircase.h"

#include "algos/layout/grid.h"
#include "algos/layout/integers.h"

static struct axis_cursor make_cursor(const struct mask *mask, int dim, int64_t local)
{
    const struct axis *axis = &mask->axis[dim];
    const int64_t index = axis_get_index_or_size(axis, mask->coordinate[dim], local);
    const int64_t block = min64(axis->block, axis->size);
    return (struct axis_cursor){local, index, axis_get_run_length(axis, index), block,
                                (axis->ranks - 1) * block};
}

/* Advances by `count` elements, or to the next run if that is nearer. */
static void advance_cursor(struct axis_cursor *cursor, int64_t count)
{
    const bool ends_run = count >= cursor->run_length;
    count = min64(count, cursor->run_length);
    cursor->local += count;
    cursor->index += count + (ends_run ? cursor->gap : 0);
    cursor->run_length = ends_run ? cursor->block : cursor->run_length - count;
}

/* Returns the first local index at or after `index`. */
static int64_t seek_index(struct axis_cursor *cursor, int64_t index)
{
    while (cursor->index < index) {
        advance_cursor(cursor, index - cursor->index);
    }
    return cursor->local;
}

struct staircase staircase_make(const struct kernel_call *call, int dim, int64_t other)
{
    const struct mask mask = dim == ROWS ? *call->mask : mask_transpose(*call->mask);
    const int64_t *origin = call->origin;
    const struct interval range = mask_get_range(&mask, ROWS, origin[!dim] + other);
    return (struct staircase){make_cursor(&mask, COLUMNS, origin[!dim] + other),
                              make_cursor(&mask, ROWS, range.begin),
                              make_cursor(&mask, ROWS, range.end),
                              mask.band,
                              mask.axis[ROWS].size,
                              origin[dim],
                              origin[!dim]};
}

struct interval staircase_get_range(struct staircase *staircase, int64_t other)
{
    const int64_t local = staircase->other_origin + other;
    while (staircase->other.local < local) {
        advance_cursor(&staircase->other, local - staircase->other.local);
    }
    const int64_t begin = min64(staircase->size, staircase->other.index + staircase->band.begin);
    const int64_t end = min64(staircase->size, staircase->other.index + staircase->band.end);
    return (struct interval){seek_index(&staircase->begin, begin) - staircase->origin,
                             seek_index(&staircase->end, end) - staircase->origin};
}
