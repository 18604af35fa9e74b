/* Times DGEMM from host memory to host memory on the device that TOROID_DEVICES selects, against
 * the device's BLAS on resident data and against cuBLASXt. One rank. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_CUDA
#include <cublasXt.h>
#endif

#include "bench/support/benchmark.h"
#include "codelets/devices/launch.h"
#include "frontends/cli/elements.h"
#include "frontends/common/values.h"
#include "frontends/scalapack/blacs.h"

struct benchmark_case {
    int extent;
    const struct backend *backend;
    toroid_context *context;
    toroid_matrix *matrix[3];
    toroid_local pinned[3], pageable[3];
    struct kernel_call resident;
    int grid;
};

static void run_on_device(const struct benchmark_case *bench_case, void (*function)(void *))
{
    const unsigned worker = (unsigned)starpu_worker_get_by_type(bench_case->backend->worker, 0);
    starpu_execute_on_specific_workers(function, (void *)bench_case, 1, (unsigned[]){worker},
                                       "resident");
}

static void upload_operands(void *argument)
{
    struct benchmark_case *bench_case = argument;
    const int64_t extent = bench_case->extent;
    bench_case->resident =
        (struct kernel_call){KERNEL_GEMM, PRECISION_D, extent, extent, extent, .alpha = 1};
    struct array *arrays[3] = {&bench_case->resident.a, &bench_case->resident.b,
                               &bench_case->resident.target};
    for (int i = 0; i < 3; i++) {
        void *memory = bench_case->backend->allocate(i < 2 ? bench_case->pageable[i].data : nullptr,
                                                     (size_t)(extent * extent) * sizeof(double));
        *arrays[i] = (struct array){.data = memory, .ld = extent, .memory = memory};
    }
    bench_case->backend->wait();
}

static void multiply_resident(void *argument)
{
    const struct benchmark_case *bench_case = argument;
    launch_kernel(bench_case->backend, &bench_case->resident);
    bench_case->backend->wait();
}

static void run_resident(const void *bench_case, const struct variant *)
{
    run_on_device(bench_case, multiply_resident);
}

/* toroid_matrix_local acquires for writing, which invalidates the device copies. */
static void run_toroid(const void *argument, const struct variant *)
{
    const struct benchmark_case *bench_case = argument;
    toroid_matrix *const *m = bench_case->matrix;
    abort_on_error(toroid_gemm(bench_case->context, 'N', 'N', toroid_real(1), m[0], m[1],
                               toroid_real(0), m[2]));
    for (int i = 0; i < 3; i++) {
        toroid_matrix_local(m[i]);
    }
}

static void run_drop_in(const void *argument, const struct variant *)
{
    const struct benchmark_case *bench_case = argument;
    const int *n = &bench_case->extent;
    const int descriptor[9] = {1, bench_case->grid, *n, *n, 64, 64, 0, 0, *n};
    const int one = 1;
    const toroid_local *m = bench_case->pageable;
    pdgemm_("N", "N", n, n, n, &(double){1}, m[0].data, &one, &one, descriptor, m[1].data, &one,
            &one, descriptor, &(double){0}, m[2].data, &one, &one, descriptor);
}

#ifdef HAVE_CUDA
struct cublasxt_fixture {
    cublasXtHandle_t handle;
    const toroid_local *arrays;
};

static void run_cublasxt(const void *bench_case, const struct variant *variant)
{
    const size_t n = (size_t)((const struct benchmark_case *)bench_case)->extent;
    const struct cublasxt_fixture *fixture = variant->user_data;
    const toroid_local *m = fixture->arrays;
    if (cublasXtDgemm(fixture->handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(double){1}, m[0].data,
                      (size_t)m[0].ld, m[1].data, (size_t)m[1].ld, &(double){0}, m[2].data,
                      (size_t)m[2].ld) != CUBLAS_STATUS_SUCCESS) {
        abort_with_message("cublasXtDgemm failed");
    }
}

static void add_cublasxt_variants(struct benchmark *benchmark,
                                  const struct benchmark_case *bench_case)
{
    /* Its default tile of 1024 is five to nine times slower on an H100. */
    static const int tile_sizes[] = {4096, 8192};
    static struct cublasxt_fixture fixtures[4];
    for (int i = 0; i < 4 && bench_case->backend == &backend_cuda; i++) {
        char name[40];
        snprintf(name, sizeof name, "cuBLASXt %d, %s", tile_sizes[i % 2],
                 i < 2 ? "pinned" : "pageable");
        fixtures[i].arrays = i < 2 ? bench_case->pinned : bench_case->pageable;
        if (cublasXtCreate(&fixtures[i].handle) != CUBLAS_STATUS_SUCCESS ||
            cublasXtDeviceSelect(fixtures[i].handle, 1, (int[]){0}) != CUBLAS_STATUS_SUCCESS ||
            cublasXtSetBlockDim(fixtures[i].handle, tile_sizes[i % 2]) != CUBLAS_STATUS_SUCCESS) {
            abort_with_message("cannot initialize a cuBLASXt handle");
        }
        benchmark_add_variant(benchmark, name, run_cublasxt, &fixtures[i]);
    }
}
#endif

static void set_up_case(struct benchmark_case *bench_case)
{
    const toroid_layout layout = {.rows = bench_case->extent, .columns = bench_case->extent};
    abort_on_error(toroid_context_create(MPI_COMM_SELF, nullptr, &bench_case->context));
    for (int i = 0; i < 3; i++) {
        toroid_matrix *wrapped = nullptr;
        void *data =
            calloc((size_t)bench_case->extent * (size_t)bench_case->extent, sizeof(double));
        abort_on_error(
            toroid_matrix_wrap(bench_case->context, &layout, data, bench_case->extent, &wrapped));
        abort_on_error(toroid_matrix_create(bench_case->context, &layout, &bench_case->matrix[i]));
        fill_random(wrapped, i);
        fill_random(bench_case->matrix[i], i);
        bench_case->pageable[i] = toroid_matrix_local(wrapped);
        bench_case->pinned[i] = toroid_matrix_local(bench_case->matrix[i]);
        toroid_matrix_destroy(wrapped);
    }
    Cblacs_get(-1, 0, &bench_case->grid);
    Cblacs_gridinit(&bench_case->grid, "Row", 1, 1);
    run_on_device(bench_case, upload_operands);
}

int main(int argc, char **argv)
{
    int provided = 0;
    int64_t sizes[2] = {0, 5};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    abort_on_error(toroid_init(MPI_COMM_WORLD));
    const char *devices = toroid_describe_devices();
    if (argc != 2 || parse_sizes(argv[1], 1, INT_MAX, sizes, 2) == 0 || sizes[1] > MAX_ROUNDS ||
        strcmp(devices, "cpu") == 0) {
        abort_with_message("usage: TOROID_DEVICES=[cpu+]cuda|opencl devices N[xROUNDS]");
    }
    static struct benchmark_case bench_case;
    bench_case.extent = (int)sizes[0];
    bench_case.backend = strstr(devices, "cuda:") != nullptr ? &backend_cuda : &backend_opencl;
    set_up_case(&bench_case);
    struct benchmark benchmark = {&bench_case, .round_count = sizes[1], .estimated_seconds = 1};
    benchmark_add_variant(&benchmark, "resident", run_resident, nullptr);
    benchmark_add_variant(&benchmark, "Toroid", run_toroid, nullptr);
    benchmark_add_variant(&benchmark, "drop-in, pageable", run_drop_in, nullptr);
#ifdef HAVE_CUDA
    add_cublasxt_variants(&benchmark, &bench_case);
#endif
    const double start = MPI_Wtime();
    run_toroid(&bench_case, nullptr);
    const double extent = (double)sizes[0];
    printf("n = %d, %.4g Tflop, on %s; Toroid's first run took %.4g s\n", bench_case.extent,
           2e-12 * extent * extent * extent, devices, MPI_Wtime() - start);
    benchmark_run(&benchmark);
    /* Process exit releases the remaining objects. */
    fflush(stdout);
    _Exit(EXIT_SUCCESS);
}
