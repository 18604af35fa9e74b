/* A ScaLAPACK program with no reference to Toroid, which checks its products against a formula. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/mpi/scalapack/arrays.h"

/* LU's update within one array: with X partitioned after k rows and columns, X22 -= X21 X12. */
static void check_update(struct array *x, int k)
{
    const int trailing = x->descriptor[2] - k;
    const int first = 1;
    const int split = k + 1;
    pdgemm_("n", "N", &trailing, &trailing, &k, &(double){-1}, x->data, &split, &first,
            x->descriptor, x->data, &first, &split, x->descriptor, &(double){1}, x->data, &split,
            &split, x->descriptor);
    for (int i = 0; i < x->size[0] * x->size[1]; i++) {
        const int row = get_global_index(x, 0, i % x->size[0]);
        const int column = get_global_index(x, 1, i / x->size[0]);
        double expected = get_initial_value(row, column);
        for (int l = 0; l < k && row >= k && column >= k; l++) {
            expected -= get_initial_value(row, l) * get_initial_value(l, column);
        }
        require(x->data[i] == expected, "the exact update");
    }
    free(x->data);
}

static void check_update_on_grid(int grid, int n, int block, int k)
{
    if (grid >= 0) {
        struct array x = make_array(grid, n, block, 0);
        check_update(&x, k);
    }
}

/* On 6 ranks; 12 products. A wildcard receive of the program stays pending throughout. */
static void test_many_grids(void)
{
    int token = -1;
    MPI_Request pending = MPI_REQUEST_NULL;
    MPI_Irecv(&token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending);
    const int grids[] = {
        make_grid("Row", 2, 3),
        make_grid("Column", 2, 3),
        map_grid((int[]){4, 0, 5, 2}, 2, 2),
        map_grid((int[]){0, 1}, 1, 2),
        map_grid((int[]){0, 2}, 1, 2),
        map_grid((int[]){3}, 1, 1),
    };
    for (size_t i = 0; i < sizeof grids / sizeof *grids; i++) {
        check_update_on_grid(grids[i], 41, 3, 7);
        check_update_on_grid(grids[i], 2, 2, 1);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, 42, MPI_COMM_WORLD);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    require((token + 1) % ranks == rank, "the token from the previous rank");
}

/* BLACS reuses the handle of the previous grid, which had a different shape. */
static void test_reused_grids(void)
{
    size_t baseline_bytes = 0;
    for (int iteration = 0; iteration < 5000; iteration++) {
        const int grid =
            iteration % 2 == 0 ? make_grid("Row", 1, ranks) : make_grid("Row", ranks, 1);
        check_update_on_grid(grid, 5, 1, 2);
        Cblacs_gridexit(grid);
        baseline_bytes = iteration == 1000 ? mallinfo2().uordblks : baseline_bytes;
    }
    require(mallinfo2().uordblks < baseline_bytes + 4000 * (size_t)32, "constant memory usage");
}

static void test_sizes_and_replication(void)
{
    const int grid = make_grid("Row", 1, ranks);
    check_update_on_grid(grid, 40, 8, 8);
    struct array replicated = make_array(grid, 12, 2, -1);
    check_update(&replicated, 4);
    check_update_on_grid(grid, 1700, 32, 400);
    check_update_on_grid(grid, 1100, 2, 8);
    check_update_on_grid(grid, 1100, 2, 16);
}

static void test_idle_cpu_time(void)
{
    const clock_t before = clock();
    usleep(500000);
    require(clock() - before < CLOCKS_PER_SEC / 100, "no busy thread between calls");
}

/* An update, and then X times its own transpose, on a grid of all ranks. */
static void test_two_row_grid(void)
{
    const int grid = make_grid("Row", 2, ranks / 2);
    const int n = 23;
    const int first = 1;
    check_update_on_grid(grid, 50, 3, 20);
    struct array x = make_array(grid, n, 2, 0);
    struct array c = make_array(grid, n, 2, 0);
    pdgemm_("N", "T", &n, &n, &n, &(double){1}, x.data, &first, &first, x.descriptor, x.data,
            &first, &first, x.descriptor, &(double){0}, c.data, &first, &first, c.descriptor);
    for (int i = 0; i < c.size[0] * c.size[1]; i++) {
        for (int l = 0; l < n; l++) {
            c.data[i] -= get_initial_value(get_global_index(&c, 0, i % c.size[0]), l) *
                         get_initial_value(get_global_index(&c, 1, i / c.size[0]), l);
        }
        require(c.data[i] == 0, "the exact product");
    }
    free(x.data);
    free(c.data);
}

static void test_empty_gemv(void)
{
    const int grid = make_grid("Row", ranks, 1);
    const int one = 1;
    struct array a = make_array(grid, 2, 1, 0);
    struct array y = make_array(grid, 2, 1, 0);
    pdgemv_("N", &(int){2}, &(int){0}, &(double){1}, a.data, &one, &one, a.descriptor, a.data, &one,
            &one, a.descriptor, &one, &(double){2}, y.data, &one, &one, y.descriptor, &one);
    require(y.size[0] == 0 || y.data[0] == get_initial_value(rank, 0), "y to be unchanged");
    free(a.data);
    free(y.data);
}

static void test_invalid_lld_on_one_rank(void)
{
    struct array x = make_array(make_grid("Row", ranks, 1), 20, 2, 0);
    x.descriptor[8] -= rank == 1;
    check_update(&x, 5);
}

static void run_action(const char *name, int *grid)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } test_cases[] = {{"many-grids", test_many_grids},
                      {"reused-grids", test_reused_grids},
                      {"two-rows", test_two_row_grid},
                      {"empty-gemv", test_empty_gemv},
                      {"transposes", test_transposes},
                      {"copies", test_copies_between_grids},
                      {"sizes", test_sizes_and_replication},
                      {"short-array", test_invalid_lld_on_one_rank},
                      {"idle", test_idle_cpu_time},
                      {"level3-sizes", test_level3_sizes},
                      {"level3-aliasing", test_level3_aliasing},
                      {"conjugated-syrk", test_complex_syrk_with_conjugation}};
    int level = 0;
    if (strcmp(name, "init") == 0) {
        MPI_Init(nullptr, nullptr);
    } else if (strcmp(name, "init-multiple") == 0) {
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
        require(level == MPI_THREAD_MULTIPLE, "the requested thread level");
    } else if (strcmp(name, "is-multiple") == 0) {
        MPI_Query_thread(&level);
        require(level == MPI_THREAD_MULTIPLE, "a level at which UCX allows a second thread");
    } else if (strcmp(name, "pmpi-init") == 0) {
        PMPI_Init(nullptr, nullptr);
    } else if (strcmp(name, "finalize") == 0) {
        MPI_Finalize();
    } else if (strncmp(name, "exit-", 5) == 0) {
        Cblacs_exit(name[5] == '1');
    } else if (strcmp(name, "gridexit") == 0) {
        Cblacs_gridexit(*grid);
    } else if (strcmp(name, "multiply") == 0) {
        Cblacs_pinfo(&rank, &ranks);
        *grid = make_grid("Row", 1, ranks);
        check_update_on_grid(*grid, 30, 4, 9);
    } else {
        size_t i = 0;
        while (strcmp(name, test_cases[i].name) != 0) {
            require(++i < sizeof test_cases / sizeof *test_cases, "a known action");
        }
        Cblacs_pinfo(&rank, &ranks);
        test_cases[i].run();
    }
}

/* Runs the action that each argument names, in order. */
int main(int argc, char **argv)
{
    int grid = -1;
    for (int i = 1; i < argc; i++) {
        run_action(argv[i], &grid);
    }
    return EXIT_SUCCESS;
}
