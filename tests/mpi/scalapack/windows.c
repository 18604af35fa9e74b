/* Level-3 calls on windows of one array, as ScaLAPACK's factorizations make them. The values are
 * small integers, so every result is exact. */
#include <stdlib.h>

#include "tests/mpi/scalapack/arrays.h"

/* X is partitioned after k rows and columns, and X22 is n by n. */
struct partitioned {
    struct array x;
    int k, n;
};

typedef double expected_function(int row, int column, int k);

#define WINDOW(p, row, column) (p).x.data, &(int){(row) + 1}, &(int){(column) + 1}, (p).x.descriptor

static const double ONE = 1;

static struct partitioned make_partitioned(int grid, int k, int n, int block)
{
    return (struct partitioned){make_array(grid, k + n, block, 0), k, n};
}

/* In a large array, only a sample of the elements is compared. */
static void check_elements(const struct partitioned *p, expected_function *get_expected,
                           const char *expectation)
{
    const int count = p->x.size[0] * p->x.size[1];
    for (int i = 0; i < count; i += count < 10000 ? 1 : 101) {
        const int row = get_global_index(&p->x, 0, i % p->x.size[0]);
        const int column = get_global_index(&p->x, 1, i / p->x.size[0]);
        require(p->x.data[i] == get_expected(row, column, p->k), expectation);
    }
}

static double get_unchanged(int row, int column, [[maybe_unused]] int k)
{
    return get_initial_value(row, column);
}

/* The lower triangle of X22 + X21 X21^T. */
static double get_rank_k_update(int row, int column, int k)
{
    double value = get_initial_value(row, column);
    for (int l = 0; l < k && row >= column && column >= k; l++) {
        value += get_initial_value(row, l) * get_initial_value(column, l);
    }
    return value;
}

/* X12 becomes L X12, where L is X11's lower triangle with a unit diagonal. */
static double get_triangular_product(int row, int column, int k)
{
    double value = get_initial_value(row, column);
    for (int l = 0; l < row && row < k && column >= k; l++) {
        value += get_initial_value(row, l) * get_initial_value(l, column);
    }
    return value;
}

/* X12 becomes S X11, where S is the symmetric matrix of X11's lower triangle. */
static double get_symmetric_product(int row, int column, int k)
{
    if (row >= k || column < k) {
        return get_initial_value(row, column);
    }
    double value = 0;
    for (int l = 0; l < k; l++) {
        value += (l < row ? get_initial_value(row, l) : get_initial_value(l, row)) *
                 get_initial_value(l, column - k);
    }
    return value;
}

/* The upper triangle of X + X^T. */
static double get_symmetrized(int i, int j, [[maybe_unused]] int k)
{
    return get_initial_value(i, j) + (i <= j ? get_initial_value(j, i) : 0);
}

static void check_syrk(struct partitioned p)
{
    pdsyrk_("L", "N", &p.n, &p.k, &ONE, WINDOW(p, p.k, 0), &ONE, WINDOW(p, p.k, p.k));
    check_elements(&p, get_rank_k_update, "the exact rank-k update");
    free(p.x.data);
}

static void check_trmm_and_trsm(struct partitioned p)
{
    pdtrmm_("L", "L", "N", "U", &p.k, &p.n, &ONE, WINDOW(p, 0, 0), WINDOW(p, 0, p.k));
    check_elements(&p, get_triangular_product, "the exact triangular product");
    pdtrsm_("L", "L", "N", "U", &p.k, &p.n, &ONE, WINDOW(p, 0, 0), WINDOW(p, 0, p.k));
    check_elements(&p, get_unchanged, "pdtrsm to invert pdtrmm");
    free(p.x.data);
}

void test_level3_sizes(void)
{
    const int grid = make_grid("Row", 1, ranks);
    check_syrk(make_partitioned(grid, 500, 700, 32));
    check_syrk(make_partitioned(grid, 500, 600, 32));
    check_syrk(make_partitioned(grid, 256, 1600, 256));
    check_syrk(make_partitioned(grid, 40, 2400, 32));
    check_syrk(make_partitioned(grid, 16, 1100, 4));
    check_trmm_and_trsm(make_partitioned(grid, 600, 600, 32));
    check_trmm_and_trsm(make_partitioned(grid, 600, 500, 32));
    check_trmm_and_trsm(make_partitioned(grid, 600, 600, 600));
}

void test_level3_aliasing(void)
{
    const int grid = make_grid("Row", 2, ranks / 2);
    check_syrk(make_partitioned(grid, 7, 22, 3));
    check_trmm_and_trsm(make_partitioned(grid, 7, 22, 3));

    struct partitioned p = make_partitioned(grid, 7, 22, 3);
    pdsyr2k_("L", "N", &p.n, &p.k, &(double){0.5}, WINDOW(p, p.k, 0), WINDOW(p, p.k, 0), &ONE,
             WINDOW(p, p.k, p.k));
    check_elements(&p, get_rank_k_update, "the exact rank-2k update with B = A");
    free(p.x.data);

    p = make_partitioned(grid, 11, 11, 3);
    pdsymm_("L", "L", &p.k, &p.n, &ONE, WINDOW(p, 0, 0), WINDOW(p, 0, 0), &(double){0},
            WINDOW(p, 0, p.k));
    check_elements(&p, get_symmetric_product, "the exact symmetric product with B = A");
    free(p.x.data);

    p = make_partitioned(grid, 0, 17, 3);
    pdtradd_("U", "T", &p.n, &p.n, &ONE, WINDOW(p, 0, 0), &ONE, WINDOW(p, 0, 0));
    check_elements(&p, get_symmetrized, "the exact sum in place");
    /* B is one element of A's diagonal, which is not referenced. */
    pdtrsm_("L", "L", "N", "U", &(int){1}, &(int){1}, &ONE, WINDOW(p, 0, 0), WINDOW(p, 0, 0));
    check_elements(&p, get_symmetrized, "a solve with the identity to change nothing");
    free(p.x.data);
}

/* PBLAS rejects the call before it reads any element. */
void test_complex_syrk_with_conjugation(void)
{
    const struct partitioned p = make_partitioned(make_grid("Row", 1, ranks), 2, 2, 1);
    const float one[2] = {1, 0};
    pcsyrk_("L", "C", &p.n, &p.k, one, WINDOW(p, 0, p.k), one, WINDOW(p, p.k, p.k));
    free(p.x.data);
}
