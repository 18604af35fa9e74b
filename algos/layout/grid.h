/* A process grid embedded in a torus: each grid row and column is a sub-torus. */
#ifndef ALGOS_LAYOUT_GRID_H
#define ALGOS_LAYOUT_GRID_H

#include "algos/layout/torus.h"

/* Indexes pairs of values, so that code for rows and columns is written once. */
enum matrix_dim { ROWS, COLUMNS };

/* Maps grid positions to ranks, as BLACS_GRIDMAP does. A position is a rank of the grid's torus. */
struct rank_map {
    const int *rank_at;
    const int *position_of; /* -1 for a rank outside the grid */
};

struct grid {
    const struct rank_map *rank_map; /* NULL for the identity map */
    struct torus torus;
    unsigned column_dimensions; /* bit d is set when dimension d is a digit of the grid column */
    int size[2];
};

/* A grid whose torus is two-dimensional, `rows` by `columns`. */
struct grid grid_make_2d(int rows, int columns);

/* The most nearly square grid with no more rows than columns. */
struct grid grid_make_near_square(int ranks);

/* Even dimensions become row digits and odd ones column digits, unless a nonzero `rows` requires
 * another split. False if no set of dimensions multiplies to `rows`. */
bool grid_embed_in_torus(const struct torus *torus, int rows, struct grid *grid);

int grid_get_dim(const struct grid *grid, int dimension);

int grid_get_position(const struct grid *grid, int rank);
int grid_get_rank_at(const struct grid *grid, int position);

/* -1 for a rank outside the grid. Axes treat -1 as a coordinate that owns nothing. */
int grid_get_coordinate(const struct grid *grid, int rank, int dim);

/* The rank with `coordinate` on `dim`, and coordinate `other` on the other dim. */
int grid_get_rank(const struct grid *grid, int dim, int coordinate, int other);

bool grids_are_equal(const struct grid *x, const struct grid *y);

#endif
