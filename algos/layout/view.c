/* Local ranges and task tiles of a view. */
#include "algos/layout/view.h"

#include "algos/layout/integers.h"

/* BLAS repacks both operands for each task, which costs about 20/rows + 20/columns of its time. */
enum { TILE_EXTENT = 4096, TILE_AREA = 4096 * 2048, MIN_SPLIT = 96, VECTOR_MULTIPLE = 8 };

/* A partition of C of two tiles by two, and two panels of each input. */
enum { SMALL_DEVICE_TILE = 1024, TILES_ON_DEVICE = 12 };

struct interval view_get_local_range(const struct view *view, int rank, int dim)
{
    return axis_get_local_range(&view->axis[dim], grid_get_coordinate(&view->grid, rank, dim));
}

struct interval view_get_local_part(const struct view *view, int rank, int dim,
                                    struct interval range)
{
    const struct axis window = axis_restrict(&view->axis[dim], range);
    return axis_get_local_range(&window, grid_get_coordinate(&view->grid, rank, dim));
}

struct interval view_get_tile_range(const struct view *view, int dim, struct interval local)
{
    if (interval_length(local) == 0) {
        return (struct interval){0, 0};
    }
    return (struct interval){local.begin / view->tile[dim], ceil_div(local.end, view->tile[dim])};
}

struct mask view_make_mask(const struct view *view, int rank, struct interval band)
{
    return (struct mask){band,
                         {view->axis[ROWS], view->axis[COLUMNS]},
                         .coordinate = {grid_get_coordinate(&view->grid, rank, ROWS),
                                        grid_get_coordinate(&view->grid, rank, COLUMNS)}};
}

bool views_overlap(const struct view *x, const struct view *y)
{
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const struct axis *a = &x->axis[dim];
        const struct axis *b = &y->axis[dim];
        if (max64(a->offset, b->offset) >= min64(a->offset + a->size, b->offset + b->size)) {
            return false;
        }
    }
    return true;
}

/* The smallest tile counts, no lower than `count`, whose product is a multiple of `workers`. */
static void balance_tile_counts(int workers, const int64_t *extent, int64_t *count)
{
    for (int factor = 2; factor <= workers; factor++) {
        for (int power = factor; workers % factor == 0; power *= factor) {
            workers /= factor;
            const int64_t tile[2] = {extent[ROWS] / count[ROWS], extent[COLUMNS] / count[COLUMNS]};
            const int dim = tile[ROWS] > tile[COLUMNS] ? ROWS : COLUMNS;
            if (count[ROWS] * count[COLUMNS] % power != 0 && tile[dim] / factor >= MIN_SPLIT) {
                count[dim] *= factor;
            }
        }
    }
}

void view_choose_tiles(struct view *view, int workers)
{
    const int64_t extent[2] = {max64(1, axis_get_max_local_length(&view->axis[ROWS])),
                               max64(1, axis_get_max_local_length(&view->axis[COLUMNS]))};
    /* Thin matrices get long tiles, since a handle takes as much memory as 500 elements. */
    int64_t count[2];
    count[ROWS] = ceil_div(extent[ROWS], max64(TILE_EXTENT, TILE_AREA / extent[COLUMNS]));
    count[COLUMNS] = ceil_div(extent[COLUMNS], TILE_AREA / ceil_div(extent[ROWS], count[ROWS]));
    if (count[ROWS] < 16 * (int64_t)workers / count[COLUMNS]) {
        balance_tile_counts(workers, extent, count);
    }
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        view->tile[dim] = round_up(ceil_div(extent[dim], count[dim]), VECTOR_MULTIPLE);
    }
}

/* Tile extents are powers of two, so that the tiles of different matrices are aligned. With four
 * tiles per dim, most transfers overlap another tile's product. */
void view_choose_device_tiles(struct view *view, int workers, double capacity)
{
    const int64_t extent[2] = {max64(1, axis_get_max_local_length(&view->axis[ROWS])),
                               max64(1, axis_get_max_local_length(&view->axis[COLUMNS]))};
    int64_t size = TILE_EXTENT;
    while (size > SMALL_DEVICE_TILE && 4 * size > max64(extent[ROWS], extent[COLUMNS])) {
        size /= 2;
    }
    /* Keeps one tile per CPU worker, since those may be faster than the device. */
    while (size > SMALL_DEVICE_TILE / 4 &&
           ceil_div(extent[ROWS], size) < ceil_div(workers, ceil_div(extent[COLUMNS], size))) {
        size /= 2;
    }
    while (size > MIN_SPLIT && TILES_ON_DEVICE * (double)size * (double)size > capacity) {
        size /= 2;
    }
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        view->tile[dim] = size;
        for (int64_t width = size / 4; width >= extent[!dim]; width /= 2) {
            view->tile[dim] *= 2;
        }
    }
}
