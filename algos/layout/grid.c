/* Maps torus dimensions to grid rows and columns, the first dimension least significant. */
#include "algos/layout/grid.h"

#include <string.h>

static struct grid make_grid(const struct torus *torus, unsigned column_dimensions)
{
    struct grid grid = {nullptr, *torus, column_dimensions, {1, 1}};
    for (int d = 0; d < torus->dimensions; d++) {
        grid.size[grid_get_dim(&grid, d)] *= torus->length[d];
    }
    return grid;
}

struct grid grid_make_2d(int rows, int columns)
{
    return make_grid(&(struct torus){2, {rows, columns}}, 2);
}

struct grid grid_make_near_square(int ranks)
{
    int rows = 1;
    for (int divisor = 2; divisor <= ranks / divisor; divisor++) {
        if (ranks % divisor == 0) {
            rows = divisor;
        }
    }
    return grid_make_2d(rows, ranks / rows);
}

bool grid_embed_in_torus(const struct torus *torus, int rows, struct grid *grid)
{
    const unsigned split_count = 1U << torus->dimensions;
    const unsigned odd_dimensions = 0xAAAAAAAAU & (split_count - 1);
    for (unsigned change = 0; change < split_count; change++) {
        *grid = make_grid(torus, odd_dimensions ^ change);
        if (rows == 0 || grid->size[ROWS] == rows) {
            return true;
        }
    }
    return false;
}

int grid_get_dim(const struct grid *grid, int dimension)
{
    return (grid->column_dimensions >> dimension) & 1U ? COLUMNS : ROWS;
}

int grid_get_position(const struct grid *grid, int rank)
{
    return grid->rank_map != nullptr ? grid->rank_map->position_of[rank] : rank;
}

int grid_get_rank_at(const struct grid *grid, int position)
{
    return grid->rank_map != nullptr ? grid->rank_map->rank_at[position] : position;
}

int grid_get_coordinate(const struct grid *grid, int rank, int dim)
{
    const int position = grid_get_position(grid, rank);
    if (position < 0) {
        return -1;
    }
    int digits[TORUS_MAX_DIMENSIONS];
    torus_get_coordinates(&grid->torus, position, digits);
    int coordinate = 0;
    for (int d = grid->torus.dimensions - 1; d >= 0; d--) {
        if (grid_get_dim(grid, d) == dim) {
            coordinate = coordinate * grid->torus.length[d] + digits[d];
        }
    }
    return coordinate;
}

int grid_get_rank(const struct grid *grid, int dim, int coordinate, int other)
{
    int digits[TORUS_MAX_DIMENSIONS];
    for (int d = 0; d < grid->torus.dimensions; d++) {
        int *rest = grid_get_dim(grid, d) == dim ? &coordinate : &other;
        digits[d] = *rest % grid->torus.length[d];
        *rest /= grid->torus.length[d];
    }
    return grid_get_rank_at(grid, torus_get_rank(&grid->torus, digits));
}

bool grids_are_equal(const struct grid *x, const struct grid *y)
{
    return x->rank_map == y->rank_map && x->column_dimensions == y->column_dimensions &&
           x->torus.dimensions == y->torus.dimensions &&
           memcmp(x->torus.length, y->torus.length, (size_t)x->torus.dimensions * sizeof(int)) == 0;
}
