/* Kernel calls on NVIDIA devices, through cuBLAS. */
#include "codelets/devices/backend.h"

#ifdef HAVE_CUDA

#include <complex.h>
#include <cublas_v2.h>

#include "codelets/devices/cuda.h"
#include "codelets/devices/cuda_axpby.h"

static thread_local cublasHandle_t handle;

static void check_blas(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS) {
        STARPU_CUBLAS_REPORT_ERROR(status);
    }
}

static void list_devices(struct device_list *list)
{
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) {
        return;
    }
    for (int i = 0; i < count && i < STARPU_MAXCUDADEVS && i < MAX_DEVICES; i++) {
        struct cudaDeviceProp info;
        cuda_check(cudaGetDeviceProperties(&info, i));
        /* Ranks can number devices differently, so the PCI address identifies them. */
        const uint64_t address = (uint64_t)info.pciDomainID << 32 | (uint64_t)info.pciBusID << 16 |
                                 (uint64_t)info.pciDeviceID;
        list->devices[list->count++] =
            (struct device){(unsigned)i, (int64_t)info.totalGlobalMem, ~address};
    }
}

static void configure_workers(struct starpu_conf *configuration, const struct device_list *chosen)
{
    configuration->ncuda = chosen->count;
    configuration->use_explicit_workers_cuda_gpuid = 1;
    for (int i = 0; i < chosen->count; i++) {
        configuration->workers_cuda_gpuid[i] = chosen->devices[i].number;
    }
}

static cublasHandle_t get_handle(void)
{
    if (handle == nullptr) {
        check_blas(cublasCreate(&handle));
    }
    /* A thread can drive several workers. */
    check_blas(cublasSetStream(handle, starpu_cuda_get_local_stream()));
    return handle;
}

static void *allocate_memory(const void *content, size_t bytes)
{
    cudaStream_t stream = starpu_cuda_get_local_stream();
    void *memory = nullptr;
    cuda_check(cudaMallocAsync(&memory, bytes, stream));
    if (content != nullptr) {
        /* From pageable memory, this returns only once it has read the content. */
        cuda_check(cudaMemcpyAsync(memory, content, bytes, cudaMemcpyHostToDevice, stream));
    }
    return memory;
}

static void release_memory(void *memory)
{
    cuda_check(cudaFreeAsync(memory, starpu_cuda_get_local_stream()));
}

static void copy_memory(struct array to, struct array from, size_t bytes)
{
    cuda_check(cudaMemcpyAsync(to.data, from.data, bytes, cudaMemcpyDeviceToDevice,
                               starpu_cuda_get_local_stream()));
}

/* In each precision. */
struct scalar {
    float s;
    double d;
    cuComplex c;
    cuDoubleComplex z;
};

static struct scalar make_scalar(double complex x)
{
    const float real = (float)creal(x);
    return (struct scalar){real, creal(x), {real, (float)cimag(x)}, {creal(x), cimag(x)}};
}

static cublasOperation_t get_op(const struct array *array)
{
    if (!array->transposed) {
        return CUBLAS_OP_N;
    }
    return array->conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
}

#define GEMM(routine, part)                                                                        \
    routine(get_handle(), get_op(&call->a), get_op(&call->b), (int)call->m, (int)call->n,          \
            (int)call->k, &alpha.part, call->a.data, (int)call->a.ld, call->b.data,                \
            (int)call->b.ld, &beta.part, call->target.data, (int)call->target.ld)

static void run_gemm(const struct kernel_call *call)
{
    const struct scalar alpha = make_scalar(call->alpha);
    const struct scalar beta = make_scalar(call->beta);
    check_blas(IN_PRECISION(call, GEMM, cublas, gemm));
}

#define GEMV(routine, part)                                                                        \
    routine(get_handle(), get_op(&call->a), (int)(call->a.transposed ? call->k : call->m),         \
            (int)(call->a.transposed ? call->m : call->k), &alpha.part, call->a.data,              \
            (int)call->a.ld, call->b.data, (int)kernel_call_get_increment(call), &beta.part,       \
            call->target.data, 1)

static void run_gemv(const struct kernel_call *call)
{
    const struct scalar alpha = make_scalar(call->alpha);
    const struct scalar beta = make_scalar(call->beta);
    check_blas(IN_PRECISION(call, GEMV, cublas, gemv));
}

static void run_axpby(const struct axpby_task *task, bool single, void *source, void *target,
                      void *offsets, size_t groups)
{
    cudaStream_t stream = starpu_cuda_get_local_stream();
    cuda_check(cuda_run_axpby(task, single, source, target, offsets, groups, stream));
}

static void wait_for_stream(void)
{
    cuda_check(cudaStreamSynchronize(starpu_cuda_get_local_stream()));
}

static void close_worker(void *)
{
    if (handle != nullptr) {
        cublasDestroy(handle);
        handle = nullptr;
    }
}

/* StarPU suballocates small buffers from chunks of 32 MiB, and keeps four empty ones. */
enum { RESERVED_BYTES = 5 * (32 << 20) };

const struct backend backend_cuda = {
    "cuda", STARPU_CUDA_WORKER, STARPU_CUDA, "STARPU_LIMIT_CUDA_MEM", RESERVED_BYTES,
    "CUDA finds no device, or no driver that is new enough",
    /* In the order of the struct's callbacks. */
    list_devices, configure_workers, allocate_memory, release_memory, copy_memory, run_gemm,
    run_gemv, run_axpby, wait_for_stream, close_worker};

#else

const struct backend backend_cuda = {
    "cuda", .unavailable_reason = "this Toroid was built without CUDA, which needs nvcc, cuBLAS "
                                  "and a StarPU with CUDA, as from scripts/build-starpu"};

#endif
