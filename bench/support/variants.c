/* Runs a benchmark case through Toroid or a PBLAS library. */
#include "bench/support/variants.h"

#include <cblas.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/cli/elements.h"
#include "frontends/scalapack/blacs.h"

struct toroid_call {
    toroid_context *context;
    toroid_arguments arguments;
    bool is_asynchronous;
};

/* Returns the new variant's zeroed user_data, which lasts until the process exits. */
static void *add_variant(struct benchmark *benchmark, const char *name,
                         void (*run)(const void *, const struct variant *))
{
    static union {
        struct pblas_call pblas;
        struct toroid_call toroid;
    } calls[MAX_VARIANTS];
    void *call = calls + benchmark->variant_count;
    if (!benchmark_add_variant(benchmark, name, run, call)) {
        abort_with_message("too many --tasks, --method and --peer options");
    }
    return call;
}

static void run_toroid(const void *bench_case, const struct variant *variant)
{
    const struct toroid_call *call = variant->user_data;
    const char *routine = ((const struct benchmark_case *)bench_case)->routine;
    if (call->is_asynchronous) {
        toroid_request *request = nullptr;
        abort_on_error(toroid_run_async(call->context, routine, &call->arguments, &request));
        abort_on_error(toroid_wait(request));
    } else {
        abort_on_error(toroid_run(call->context, routine, &call->arguments));
    }
}

void add_toroid_variant(struct benchmark *benchmark, const toroid_options *options,
                        bool is_asynchronous)
{
    const struct benchmark_case *bench_case = benchmark->bench_case;
    const char *prefix = is_asynchronous ? "tasks:" : "";
    struct toroid_call *call = add_variant(
        benchmark, benchmark->variant_count == TOROID_VARIANT ? "Toroid:" : prefix, run_toroid);
    call->is_asynchronous = is_asynchronous;
    abort_on_error(toroid_context_create(MPI_COMM_WORLD, options, &call->context));
    toroid_matrix *operands[OPERAND_COUNT] = {};
    for (int i = A; i <= C; i++) {
        if (i == B && bench_case->same_array) {
            operands[B] = operands[A];
        } else if (bench_case->matrix[i] != nullptr) {
            const toroid_layout layout = toroid_matrix_layout(bench_case->matrix[i]);
            const toroid_local local = toroid_matrix_local(bench_case->matrix[i]);
            abort_on_error(toroid_matrix_wrap_window(call->context, &layout, local.data, local.ld,
                                                     bench_case->window[i], &operands[i]));
        }
    }
    call->arguments = (toroid_arguments){.size = sizeof call->arguments,
                                         .a = operands[A],
                                         .b = operands[B],
                                         .c = operands[C],
                                         .alpha = bench_case->alpha,
                                         .transpose_a = (toroid_transpose)bench_case->transpose[A],
                                         .transpose_b = (toroid_transpose)bench_case->transpose[B],
                                         .side = (toroid_side)bench_case->side,
                                         .uplo = (toroid_uplo)bench_case->uplo,
                                         .diag = (toroid_diag)bench_case->diag};
}

void append_method_name(struct variant *variant)
{
    if (variant->run == run_toroid) {
        const struct toroid_call *call = variant->user_data;
        const size_t length = strlen(variant->name);
        snprintf(variant->name + length, sizeof variant->name - length, "%s",
                 toroid_latest_plan(call->context).method);
    }
}

static void run_pblas(const void *argument, const struct variant *variant)
{
    const struct benchmark_case *bench_case = argument;
    const struct pblas_call *call = variant->user_data;
    /* PBLAS gets one BLAS thread per Toroid worker, up to the CPUs in the affinity mask. */
    openblas_set_num_threads(bench_case->worker_count < openblas_get_num_procs()
                                 ? bench_case->worker_count
                                 : openblas_get_num_procs());
    call->run(bench_case, call);
}

/* Returns the function `name` of `library`, or else `fallback`. Aborts if both are NULL. */
static void *load_symbol(void *library, const char *name, void *fallback)
{
    void *function = dlsym(library, name);
    if (function == nullptr && fallback == nullptr) {
        abort_with_message(dlerror());
    }
    return function != nullptr ? function : fallback;
}

/* The grid belongs to the BLACS of `library`, or to the process's if the library links to none. */
static int create_matching_blacs_grid(void *library, toroid_context *context, toroid_layout layout)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int ranks = layout.grid_rows * layout.grid_columns;
    /* With 1x1 blocks, a rank's first global indices are its grid coordinates. */
    layout.rows = layout.columns = ranks;
    layout.block_rows = layout.block_columns = 1;
    toroid_matrix *probe = nullptr;
    abort_on_error(toroid_matrix_create(context, &layout, &probe));
    int *rank_map = calloc((size_t)ranks, sizeof *rank_map);
    if (rank_map == nullptr) {
        abort_with_message("out of memory");
    }
    rank_map[toroid_matrix_global_row(probe, 0) +
             toroid_matrix_global_column(probe, 0) * layout.grid_rows] = rank;
    MPI_Allreduce(MPI_IN_PLACE, rank_map, ranks, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    int grid = 0;
    ((typeof(Cblacs_get) *)load_symbol(library, "Cblacs_get", (void *)Cblacs_get))(-1, 0, &grid);
    ((typeof(Cblacs_gridmap) *)load_symbol(library, "Cblacs_gridmap", (void *)Cblacs_gridmap))(
        &grid, rank_map, layout.grid_rows, layout.grid_rows, layout.grid_columns);
    toroid_matrix_destroy(probe);
    free(rank_map);
    return grid;
}

static struct pblas_matrix make_pblas_matrix(const toroid_matrix *matrix, int64_t offset, int grid)
{
    const toroid_layout layout = toroid_matrix_layout(matrix);
    const toroid_local local = toroid_matrix_local(matrix);
    return (struct pblas_matrix){local.data,
                                 (int)offset + 1,
                                 {1, grid, (int)layout.rows, (int)layout.columns,
                                  (int)layout.block_rows, (int)layout.block_columns, 0, 0,
                                  (int)local.ld}};
}

static void describe_operands(const struct benchmark_case *bench_case,
                              const struct pblas_convention *convention, void *library,
                              struct pblas_call *call)
{
    const toroid_layout a = toroid_matrix_layout(bench_case->matrix[A]);
    const toroid_layout c = toroid_matrix_layout(bench_case->matrix[C]);
    const int grid = create_matching_blacs_grid(library, bench_case->context, a);
    const int c_grid = c.grid_rows == a.grid_rows && c.grid_columns == a.grid_columns
                           ? grid
                           : create_matching_blacs_grid(library, bench_case->context, c);
    for (int i = A; i <= C; i++) {
        if (bench_case->matrix[i] != nullptr) {
            call->operands[i] = make_pblas_matrix(bench_case->matrix[i], bench_case->window[i].row,
                                                  i == C ? c_grid : grid);
        }
    }
    if (convention->has_intermediate) {
        /* A row vector is aligned with A's columns, which is the fastest layout for PBLAS. */
        const toroid_layout layout = {
            .rows = 1, .columns = bench_case->k, .block_columns = a.block_columns};
        call->intermediate = make_pblas_matrix(
            case_create_random_matrix(bench_case, bench_case->context, layout, 0), 0, grid);
    }
}

static void *load_routine(void *library, const struct benchmark_case *bench_case,
                          const struct pblas_convention *convention, bool is_inner)
{
    const bool uses_real_symbol =
        is_real(bench_case->precision) && convention->real_symbol != nullptr;
    const char *pattern = uses_real_symbol ? convention->real_symbol : convention->symbol;
    char symbol[20];
    snprintf(symbol, sizeof symbol, "%s", is_inner ? convention->inner_symbol : pattern);
    symbol[strcspn(symbol, "?")] = (char)bench_case->precision;
    return load_symbol(library, symbol, nullptr);
}

static void add_pblas_variant(struct benchmark *benchmark, const char *name,
                              const struct pblas_convention *convention, void *library,
                              bool is_inner)
{
    struct pblas_call *call = add_variant(benchmark, name, run_pblas);
    call->run = is_inner ? convention->run_inner : convention->run;
    call->function = load_routine(library, benchmark->bench_case, convention, is_inner);
    describe_operands(benchmark->bench_case, convention, library, call);
}

static void *open_library(const char *path, int flags)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | flags);
    if (library == nullptr) {
        abort_with_message(dlerror());
    }
    return library;
}

void add_scalapack_variants(struct benchmark *benchmark, const struct pblas_convention *convention)
{
    Dl_info info;
    dladdr(dlsym(RTLD_NEXT, "Cblacs_gridinit"), &info);
    void *scalapack = open_library(info.dli_fname, 0);
    add_pblas_variant(benchmark, "ScaLAPACK", convention, scalapack,
                      convention->run_inner != nullptr);
    if (load_routine(RTLD_NEXT, benchmark->bench_case, convention, false) !=
        load_routine(scalapack, benchmark->bench_case, convention, false)) {
        add_pblas_variant(benchmark, "preloaded", convention, RTLD_NEXT, false);
    }
}

void add_peer_variant(struct benchmark *benchmark, const struct pblas_convention *convention,
                      const char *path)
{
    add_pblas_variant(benchmark, basename(path), convention, open_library(path, RTLD_DEEPBIND),
                      false);
}
