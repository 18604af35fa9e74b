/* A window on one block-cyclic dimension of a matrix. */
#ifndef ALGOS_LAYOUT_AXIS_H
#define ALGOS_LAYOUT_AXIS_H

#include <stdint.h>

/* An `index` counts from the start of the window. A `local` index counts from the start of the
 * owner's storage for the whole matrix, so all windows on a matrix agree on it. */
struct axis {
    int64_t offset, size; /* the window */
    int64_t first, block; /* the lengths of the matrix's first block and of the others */
    int ranks, source;    /* the number of grid coordinates, and the first block's owner */
};

/* The half-open range [begin, end). */
struct interval {
    int64_t begin, end;
};

static inline int64_t interval_length(struct interval interval)
{
    return interval.end - interval.begin;
}

/* Disjoint intervals give one of length zero. */
static inline struct interval intersect_intervals(struct interval x, struct interval y)
{
    const int64_t begin = x.begin > y.begin ? x.begin : y.begin;
    const int64_t end = x.end < y.end ? x.end : y.end;
    return (struct interval){begin, end > begin ? end : begin};
}

/* The smallest interval that contains both. */
static inline struct interval join_intervals(struct interval x, struct interval y)
{
    return (struct interval){x.begin < y.begin ? x.begin : y.begin, x.end > y.end ? x.end : y.end};
}

/* An axis on which `owner`, of `ranks` coordinates, has all indices in `range` as its local ones.
 */
static inline struct axis axis_make_undistributed(struct interval range, int ranks, int owner)
{
    return (struct axis){range.begin, interval_length(range), range.end, range.end, ranks, owner};
}

struct axis axis_make_window(const struct axis *axis, int64_t offset, int64_t size);

static inline struct axis axis_restrict(const struct axis *axis, struct interval range)
{
    return axis_make_window(axis, range.begin, interval_length(range));
}

int axis_get_owner(const struct axis *axis, int64_t index);

/* The local index, on `coordinate`, of the first element at or after `index` that it owns. */
int64_t axis_get_local_index(const struct axis *axis, int coordinate, int64_t index);
int64_t axis_get_global_index(const struct axis *axis, int coordinate, int64_t local);

/* As axis_get_global_index, but returns `size` for a local index past the local range. */
int64_t axis_get_index_or_size(const struct axis *axis, int coordinate, int64_t local);

/* The number of consecutive indices, from `index` on, that have its owner. */
int64_t axis_get_run_length(const struct axis *axis, int64_t index);

/* The owner, local index and run length of one index, computed with the fewest divisions. */
struct local_index {
    int owner;
    int64_t local, run_length;
};
struct local_index axis_global_to_local(const struct axis *axis, int64_t index);

/* The local indices that `coordinate` owns in the window. */
struct interval axis_get_local_range(const struct axis *axis, int coordinate);
int64_t axis_get_max_local_length(const struct axis *axis);

/* The number of coordinates that own part of a nonempty window. They follow index 0's owner. */
int axis_count_owners(const struct axis *axis);

/* The coordinate that owns every index, or -1. */
int axis_find_single_owner(const struct axis *axis);

/* The `index`th range of `length` indices in the local range; empty past its end. */
struct interval axis_get_partition(const struct axis *axis, int coordinate, int64_t length,
                                   int64_t index);

/* True only if every index has the same owner on both axes. */
bool axes_are_aligned(const struct axis *x, const struct axis *y);

#endif
