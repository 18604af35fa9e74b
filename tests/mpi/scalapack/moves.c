/* Calls p?tran, p?tranu, p?tranc and p?gemr2d, and checks every element. */
#include <stdlib.h>

#include "tests/mpi/scalapack/arrays.h"

static const int FIRST = 1;

static void check_elements(const struct array *array, double (*get_expected)(int, int))
{
    for (int i = 0; i < array->size[0] * array->size[1]; i++) {
        require(array->data[i] == get_expected(get_global_index(array, 0, i % array->size[0]),
                                               get_global_index(array, 1, i / array->size[0])),
                "the exact result");
    }
}

static double get_transposed_value(int i, int j)
{
    return get_initial_value(j, i);
}

/* Each routine makes C = 2 op(A) - C on arrays of its own precision, filled from `x`. */
static void check_tran(pblas_tran *routine, const struct array *x, int parts, bool single, int sign)
{
    const int count = x->size[0] * x->size[1] * parts;
    double *a = calloc((size_t)count + 1, sizeof *a);
    double *c = calloc((size_t)count + 1, sizeof *c);
    if (a == nullptr || c == nullptr) {
        abort();
    }
    for (int i = 0; i < count; i++) {
        const double value = x->data[i / parts] + i % parts;
        if (single) {
            ((float *)a)[i] = ((float *)c)[i] = (float)value;
        } else {
            a[i] = c[i] = value;
        }
    }
    const int *n = &x->descriptor[2];
    routine(n, n, single ? (void *)(float[]){2, 0} : (double[]){2, 0}, a, &FIRST, &FIRST,
            x->descriptor, single ? (void *)(float[]){-1, 0} : (double[]){-1, 0}, c, &FIRST, &FIRST,
            x->descriptor);
    for (int i = 0; i < count; i++) {
        const int row = get_global_index(x, 0, i / parts % x->size[0]);
        const int column = get_global_index(x, 1, i / parts / x->size[0]);
        const int part = i % parts;
        require((single ? ((float *)c)[i] : c[i]) ==
                    2 * (part == 1 ? sign : 1) * (get_transposed_value(row, column) + part) -
                        (get_initial_value(row, column) + part),
                "the exact sum");
    }
    free(a);
    free(c);
}

/* Six small calls, and then a large one in place. */
void test_transposes(void)
{
    const int grid = make_grid("Column", 2, ranks / 2);
    struct array x = make_array(grid, 29, 4, 0);
    check_tran(pstran_, &x, 1, true, 1);
    check_tran(pdtran_, &x, 1, false, 1);
    check_tran(pctranu_, &x, 2, true, 1);
    check_tran(pztranu_, &x, 2, false, 1);
    check_tran(pctranc_, &x, 2, true, -1);
    check_tran(pztranc_, &x, 2, false, -1);
    free(x.data);
    const int n = 1001;
    x = make_array(grid, n, 30, 0);
    pdtran_(&n, &n, &(double){1}, x.data, &FIRST, &FIRST, x.descriptor, &(double){0}, x.data,
            &FIRST, &FIRST, x.descriptor);
    check_elements(&x, get_transposed_value);
    free(x.data);
}

/* The 20 by 17 window at (2, 5) has been copied to (9, 0). */
static double get_shifted_value(int row, int column)
{
    return row >= 9 && row < 29 && column < 17 ? get_initial_value(row - 7, column + 5)
                                               : get_initial_value(row, column);
}

static void check_copy(int source_grid, int target_grid, int parent_grid, bool as_fortran)
{
    if (parent_grid < 0) {
        return;
    }
    struct array a = make_array(source_grid, 25, 3, 0);
    struct array c = make_array(target_grid, 31, 7, 0);
    /* Outside a grid, the offsets are invalid too. */
    const int ia = source_grid >= 0 ? 3 : -rank;
    if (as_fortran) {
        pdgemr2d_(&(int){20}, &(int){17}, a.data, &ia, &(int){6}, a.descriptor, c.data, &(int){10},
                  &FIRST, c.descriptor, &parent_grid);
    } else {
        Cpdgemr2d(20, 17, a.data, ia, 6, a.descriptor, c.data, 10, 1, c.descriptor, parent_grid);
    }
    check_elements(&a, get_initial_value);
    check_elements(&c, get_shifted_value);
    free(a.data);
    free(c.data);
}

/* On 6 ranks: 26 copies, and then two within one array, the first overlapping. */
void test_copies_between_grids(void)
{
    const int grids[] = {
        make_grid("Row", 2, 3),
        make_grid("Column", 3, 2),
        map_grid((int[]){4, 0, 5, 2}, 2, 2),
        map_grid((int[]){3, 1}, 1, 2),
        map_grid((int[]){3}, 1, 1),
    };
    const int row_grid = make_grid("Row", 1, ranks);
    for (int i = 0; i < 25; i++) {
        check_copy(grids[i / 5], grids[i % 5], i % 3 == 0 ? row_grid : grids[i % 2], i % 4 < 2);
    }
    check_copy(grids[4], grids[3], grids[3], true);
    if (grids[4] >= 0) {
        struct array x = make_array(grids[4], 31, 7, 0);
        Cpdgemr2d(20, 17, x.data + 31, 3, 5, x.descriptor, x.data, 10, 1, x.descriptor, grids[4]);
        check_elements(&x, get_shifted_value);
        /* These two interleave in memory, but do not overlap. */
        Cpdgemr2d(5, 31, x.data, 1, 1, x.descriptor, x.data, 6, 1, x.descriptor, grids[4]);
        require(x.data[5] == x.data[0] && x.data[31 * 30 + 9] == get_initial_value(4, 30),
                "the exact copy");
        free(x.data);
    }
}
