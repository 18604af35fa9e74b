/* Grids and arrays as a ScaLAPACK program makes them. */
#ifndef TESTS_MPI_SCALAPACK_ARRAYS_H
#define TESTS_MPI_SCALAPACK_ARRAYS_H

#include "frontends/scalapack/blacs.h"

extern int rank, ranks;

struct array {
    int descriptor[9];
    int size[2], grid[2], coordinates[2];
    double *data;
};

void require(bool condition, const char *expectation);

/* Returns the value that make_array stores at a global index. */
double get_initial_value(int row, int column);
int get_global_index(const struct array *array, int dim, int local);

/* A source of -1 replicates the matrix. Outside the grid, the descriptor is invalid. */
struct array make_array(int grid, int n, int block, int source);

int make_grid(const char *order, int rows, int columns);
int map_grid(int *map, int rows, int columns);

/* The test cases for p?tran and p?gemr2d. */
void test_transposes(void);
void test_copies_between_grids(void);

/* The test cases for Level-3 calls on windows of one array. */
void test_level3_sizes(void);
void test_level3_aliasing(void);
void test_complex_syrk_with_conjugation(void);

#endif
