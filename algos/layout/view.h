/* A submatrix of a block-cyclic matrix, and the task tiles of the matrix's local storage. */
#ifndef ALGOS_LAYOUT_VIEW_H
#define ALGOS_LAYOUT_VIEW_H

#include "algos/layout/axis.h"
#include "algos/layout/grid.h"
#include "algos/layout/mask.h"

struct view {
    struct grid grid;
    struct axis axis[2];
    int64_t tile[2];
    int64_t has_tile_layout; /* nonzero if its tiles are not parts of one array */
};

struct interval view_get_local_range(const struct view *view, int rank, int dim);

/* The same within a range of the view's indices. */
struct interval view_get_local_part(const struct view *view, int rank, int dim,
                                    struct interval range);

/* The indices of the tiles that hold a range of local indices. */
struct interval view_get_tile_range(const struct view *view, int dim, struct interval local);

/* The rank's elements of the view whose row - column is in `band`. */
struct mask view_make_mask(const struct view *view, int rank, struct interval band);

/* For two views of one matrix: whether they have an element in common. */
bool views_overlap(const struct view *x, const struct view *y);

/* Sets tile sizes that keep BLAS at its peak and give each of `workers` an equal part. */
void view_choose_tiles(struct view *view, int workers);

/* The same for a device with a `capacity` in elements. */
void view_choose_device_tiles(struct view *view, int workers, double capacity);

#endif
