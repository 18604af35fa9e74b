/* A plain ScaLAPACK program, for timing with and without the drop-in. For each input line
 *
 *     ROUTINE M N K TRANSPOSES BLOCK GRID_ROWS
 *
 * it prints the median seconds per call. ROUTINE is gemm; geadd or gemr2d, for which K must be N
 * (gemr2d doubles the block size); or getrf, potrf, potri, sygst or syevd, which use only M. potri
 * times pdpotrf and pdpotri together. In geadd, a second T sets beta to one. In potrf, potri, sygst
 * and syevd, a first T selects the upper triangle. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "frontends/common/median.h"
#include "frontends/scalapack/blacs.h"

typedef void triangular_routine(const char *uplo, const int *n, double *a, const int *ia,
                                const int *ja, const int *descriptor, int *info,
                                size_t uplo_length);
triangular_routine pdpotrf_, pdpotri_;
void pdgetrf_(const int *m, const int *n, double *a, const int *ia, const int *ja,
              const int *descriptor, int *pivots, int *info);
void pdsygst_(const int *type, const char *uplo, const int *n, double *a, const int *ia,
              const int *ja, const int *descriptor_a, const double *b, const int *ib, const int *jb,
              const int *descriptor_b, double *scale, int *info, size_t uplo_length);
void pdsyevd_(const char *job, const char *uplo, const int *n, double *a, const int *ia,
              const int *ja, const int *descriptor_a, double *eigenvalues, double *z, const int *iz,
              const int *jz, const int *descriptor_z, double *work, const int *work_length,
              int *integer_work, const int *integer_work_length, int *info, size_t job_length,
              size_t uplo_length);

enum { SAMPLE_COUNT = 5, MAX_LINE_BYTES = 100 };
static const int ONE = 1;
static const double SAMPLE_SECONDS = 0.01;

struct array {
    int descriptor[9];
    int rows, columns;
    double *data;
};

struct benchmark_case {
    const char *routine, *transposes;
    int size[3], block, grid;
    struct array arrays[3];
    int *integer_work; /* getrf's pivots, or syevd's workspace */
    double *work;      /* syevd's eigenvalues, then its workspace */
    int integer_work_length, work_length;
};

static void exit_unless(bool condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "host: %s\n", message);
        exit(EXIT_FAILURE);
    }
}

/* Symmetric if square; with `dominant_diagonal` also positive definite. */
static void fill_array(struct array *array, bool dominant_diagonal)
{
    int grid_shape[2];
    int coordinates[2];
    const int block = array->descriptor[4];
    Cblacs_gridinfo(array->descriptor[1], &grid_shape[0], &grid_shape[1], &coordinates[0],
                    &coordinates[1]);
    for (int64_t j = 0; j < array->columns; j++) {
        const int64_t column = (j / block * grid_shape[1] + coordinates[1]) * block + j % block;
        for (int64_t i = 0; i < array->rows; i++) {
            const int64_t row = (i / block * grid_shape[0] + coordinates[0]) * block + i % block;
            const uint64_t bits = (uint64_t)((row + 3) * (column + 3)) * 0x9E3779B97F4A7C15U;
            array->data[i + j * array->rows] =
                (double)(int64_t)((bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U) * 0x1p-63 +
                (dominant_diagonal && row == column ? array->descriptor[2] : 0);
        }
    }
}

static struct array make_array(const struct benchmark_case *bench_case, int rows, int columns,
                               int block)
{
    int grid_shape[2];
    int coordinates[2];
    const int source = 0;
    Cblacs_gridinfo(bench_case->grid, &grid_shape[0], &grid_shape[1], &coordinates[0],
                    &coordinates[1]);
    struct array array = {
        {1, bench_case->grid, rows, columns, block, block, 0, 0, 1},
        numroc_(&rows, &block, &coordinates[0], &source, &grid_shape[0]),
        numroc_(&columns, &block, &coordinates[1], &source, &grid_shape[1]),
        nullptr,
    };
    array.descriptor[8] = array.rows > 0 ? array.rows : 1;
    array.data = calloc((size_t)array.rows * array.columns + 1, sizeof(double));
    exit_unless(array.data != nullptr, "out of memory");
    fill_array(&array, false);
    return array;
}

static bool is_routine(const struct benchmark_case *bench_case, const char *routine)
{
    return strcmp(bench_case->routine, routine) == 0;
}

static bool is_cholesky(const struct benchmark_case *bench_case)
{
    return is_routine(bench_case, "potrf") || is_routine(bench_case, "potri");
}

static bool overwrites_input(const struct benchmark_case *bench_case)
{
    return is_cholesky(bench_case) || is_routine(bench_case, "getrf") ||
           is_routine(bench_case, "sygst") || is_routine(bench_case, "syevd");
}

static void call_routine(const struct benchmark_case *bench_case)
{
    const struct array *a = &bench_case->arrays[0];
    const struct array *b = &bench_case->arrays[1];
    const struct array *c = &bench_case->arrays[2];
    const int *size = bench_case->size;
    int info = 0;
    const char *uplo = bench_case->transposes[0] == 'N' ? "L" : "U";
    if (is_cholesky(bench_case)) {
        pdpotrf_(uplo, size, a->data, &ONE, &ONE, a->descriptor, &info, 1);
        if (info == 0 && is_routine(bench_case, "potri")) {
            pdpotri_(uplo, size, a->data, &ONE, &ONE, a->descriptor, &info, 1);
        }
    } else if (is_routine(bench_case, "sygst")) {
        pdsygst_(&ONE, uplo, size, a->data, &ONE, &ONE, a->descriptor, c->data, &ONE, &ONE,
                 c->descriptor, &(double){0}, &info, 1);
    } else if (is_routine(bench_case, "syevd")) {
        pdsyevd_("V", uplo, size, a->data, &ONE, &ONE, a->descriptor, bench_case->work, c->data,
                 &ONE, &ONE, c->descriptor, bench_case->work + size[0], &bench_case->work_length,
                 bench_case->integer_work, &bench_case->integer_work_length, &info, 1, 1);
    } else if (is_routine(bench_case, "getrf")) {
        pdgetrf_(size, size, a->data, &ONE, &ONE, a->descriptor, bench_case->integer_work, &info);
    } else if (is_routine(bench_case, "geadd")) {
        pdgeadd_(bench_case->transposes, &size[0], &size[1], &(double){1}, a->data, &ONE, &ONE,
                 a->descriptor, &(double){bench_case->transposes[1] != 'N'}, c->data, &ONE, &ONE,
                 c->descriptor);
    } else if (is_routine(bench_case, "gemr2d")) {
        Cpdgemr2d(size[0], size[1], a->data, 1, 1, a->descriptor, c->data, 1, 1, c->descriptor,
                  bench_case->grid);
    } else {
        pdgemm_(&bench_case->transposes[0], &bench_case->transposes[1], &size[0], &size[1],
                &size[2], &(double){1}, a->data, &ONE, &ONE, a->descriptor, b->data, &ONE, &ONE,
                b->descriptor, &(double){1}, c->data, &ONE, &ONE, c->descriptor);
    }
    exit_unless(info == 0, "a factorization returned a non-zero info");
}

/* Returns the seconds per call, maximized over ranks. Factorizations overwrite their input, so it
 * is refilled before each. */
static double time_batch(struct benchmark_case *bench_case, int batch_size)
{
    const bool preserves_input = !overwrites_input(bench_case);
    double seconds = 0;
    for (int call_count = 0; call_count < batch_size;) {
        if (!preserves_input) {
            fill_array(&bench_case->arrays[0], is_cholesky(bench_case));
        }
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        do {
            call_routine(bench_case);
        } while (++call_count < batch_size && preserves_input);
        seconds += MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds / batch_size;
}

static double measure_median(struct benchmark_case *bench_case)
{
    const double first_seconds = time_batch(bench_case, 1);
    const int batch_size =
        first_seconds < SAMPLE_SECONDS ? (int)ceil(SAMPLE_SECONDS / time_batch(bench_case, 3)) : 1;
    const int sample_count = first_seconds < 1 ? SAMPLE_COUNT : 1;
    double seconds[SAMPLE_COUNT];
    for (int i = 0; i < sample_count; i++) {
        seconds[i] = time_batch(bench_case, batch_size);
    }
    return compute_median(seconds, sample_count);
}

static void allocate_workspace(struct benchmark_case *bench_case, int ranks)
{
    const int n = bench_case->size[0];
    bench_case->integer_work_length = 7 * n + 8 * ranks + 2 + bench_case->block;
    bench_case->integer_work = calloc((size_t)bench_case->integer_work_length, sizeof(int));
    bench_case->work = calloc((size_t)n + 1, sizeof(double));
    exit_unless(bench_case->integer_work != nullptr && bench_case->work != nullptr,
                "out of memory");
    if (is_routine(bench_case, "syevd")) {
        bench_case->work_length = -1;
        call_routine(bench_case);
        /* Adds a bound on pdormtr's workspace, which pdsyevd takes from the same array. */
        bench_case->work_length =
            (int)bench_case->work[n] + (2 * n + 2 * bench_case->block) * bench_case->block;
        free(bench_case->work);
        bench_case->work = calloc((size_t)n + bench_case->work_length, sizeof(double));
        exit_unless(bench_case->work != nullptr, "out of memory");
    }
}

static double run_line(char *line, int ranks)
{
    const char *fields[7];
    int numbers[7];
    for (int i = 0; i < 7; i++) {
        fields[i] = strsep(&line, " \n");
        exit_unless(fields[i] != nullptr, "an input line must have 7 fields");
        numbers[i] = (int)strtol(fields[i], nullptr, 10);
    }
    exit_unless(numbers[5] > 0 && numbers[6] > 0 && ranks % numbers[6] == 0,
                "BLOCK must be positive, and GRID_ROWS must divide the rank count");
    struct benchmark_case bench_case = {
        fields[0], fields[4], {numbers[1], numbers[2], numbers[3]}, .block = numbers[5]};
    Cblacs_get(-1, 0, &bench_case.grid);
    Cblacs_gridinit(&bench_case.grid, "Row", numbers[6], ranks / numbers[6]);
    const int *size = bench_case.size;
    const int shapes[3][2] = {{size[0], size[2]},
                              {size[2], is_routine(&bench_case, "gemm") ? size[1] : 0},
                              {size[0], size[1]}};
    for (int i = 0; i < 3; i++) {
        const bool is_transposed = i < 2 && bench_case.transposes[i] != 'N';
        bench_case.arrays[i] = make_array(
            &bench_case, shapes[i][is_transposed], shapes[i][!is_transposed],
            i == 2 && is_routine(&bench_case, "gemr2d") ? 2 * bench_case.block : bench_case.block);
    }
    if (is_routine(&bench_case, "sygst")) {
        /* Either triangle is then a well-conditioned Cholesky factor. */
        fill_array(&bench_case.arrays[2], true);
    }
    allocate_workspace(&bench_case, ranks);
    const double seconds = measure_median(&bench_case);
    for (int i = 0; i < 3; i++) {
        free(bench_case.arrays[i].data);
    }
    free(bench_case.integer_work);
    free(bench_case.work);
    Cblacs_gridexit(bench_case.grid);
    return seconds;
}

int main(void)
{
    int rank = 0;
    int ranks = 0;
    Cblacs_pinfo(&rank, &ranks);
    for (;;) {
        char line[MAX_LINE_BYTES] = "";
        if (rank == 0 && fgets(line, sizeof line, stdin) == nullptr) {
            line[0] = '\0';
        }
        MPI_Bcast(line, sizeof line, MPI_CHAR, 0, MPI_COMM_WORLD);
        if (line[0] == '\0') {
            break;
        }
        const double seconds = run_line(line, ranks);
        if (rank == 0) {
            printf("%.4e\n", seconds);
        }
    }
    Cblacs_exit(0);
    return EXIT_SUCCESS;
}
