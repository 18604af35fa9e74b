/* Makes grids and arrays. */
#include "tests/mpi/scalapack/arrays.h"

#include <stdio.h>
#include <stdlib.h>

int rank, ranks;

void require(bool condition, const char *expectation)
{
    if (!condition) {
        fprintf(stderr, "rank %d expected %s\n", rank, expectation);
        _Exit(EXIT_FAILURE);
    }
}

double get_initial_value(int row, int column)
{
    return (row * 7 + column * 3 + row * column) % 11 - 5;
}

int get_global_index(const struct array *array, int dim, int local)
{
    const int block = array->descriptor[4 + dim];
    const int coordinate = array->coordinates[dim];
    return array->descriptor[6 + dim] < 0
               ? local
               : (local / block * array->grid[dim] + coordinate) * block + local % block;
}

struct array make_array(int grid, int n, int block, int source)
{
    if (grid < 0) {
        return (struct array){.descriptor = {rank, -1, -7, rank, 0, 0, 99, 99, 0}};
    }
    struct array array = {.descriptor = {1, grid, n, n, block, block, source, source, 1}};
    Cblacs_gridinfo(grid, &array.grid[0], &array.grid[1], &array.coordinates[0],
                    &array.coordinates[1]);
    for (int dim = 0; dim < 2; dim++) {
        array.size[dim] =
            source < 0 ? n
                       : numroc_(&n, &block, &array.coordinates[dim], &source, &array.grid[dim]);
    }
    const int count = array.size[0] * array.size[1];
    array.descriptor[8] = count > 0 ? array.size[0] : 1;
    array.data = count > 0 ? malloc((size_t)count * sizeof(double)) : nullptr;
    for (int i = 0; i < count; i++) {
        array.data[i] = get_initial_value(get_global_index(&array, 0, i % array.size[0]),
                                          get_global_index(&array, 1, i / array.size[0]));
    }
    return array;
}

int make_grid(const char *order, int rows, int columns)
{
    int grid = 0;
    Cblacs_get(-1, 0, &grid);
    Cblacs_gridinit(&grid, order, rows, columns);
    return grid;
}

int map_grid(int *map, int rows, int columns)
{
    int grid = 0;
    Cblacs_get(-1, 0, &grid);
    Cblacs_gridmap(&grid, map, rows, rows, columns);
    return grid;
}
