/* An LD_PRELOAD emulation of the CUDA 13 runtime and cuBLAS on the CPU. It checks the validity and
 * order of calls, not their speed.
 *
 * Queued work runs only once something waits for it, so a missing wait gives a wrong result. */
#include <cblas.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "codelets/devices/axpby.h"
#define GLOBAL
#define FUNCTION template <typename REAL> static
#include "codelets/devices/axpby.cl"

#define REQUIRE(condition) ((condition) ? (void)0 : abort_with_message(__func__, #condition))
#define LOCKED const std::lock_guard<std::recursive_mutex> guard(get_state().lock)

struct CUstream_st {
    int device;
    std::deque<std::function<void()>> work;
    size_t queued_count, completed_count;
};

struct CUevent_st {
    cudaStream_t stream;
    size_t completion_count;
};

struct cublasContext {
    int device;
    cudaStream_t stream;
};

namespace
{

constexpr int PINNED = -1;
constexpr int PAGEABLE = -2;
constexpr size_t DEVICE_BYTES = size_t{4} << 30;
constexpr size_t LARGE_COPY_BYTES = 1 << 20;

struct Range {
    size_t bytes;
    int location; /* a device, or PINNED */
};

struct State {
    std::recursive_mutex lock;
    std::map<const char *, Range> ranges;
    std::set<cudaStream_t> streams;
    std::map<const void *, bool> kernel_is_single;
    int gemm_count = 0;
};

State &get_state()
{
    static State *const instance = new State;
    return *instance;
}

thread_local int current_device;
thread_local struct {
    dim3 grid, block;
    void *stream;
} launch_config;

[[noreturn]] void abort_with_message(const char *call, const char *condition)
{
    fprintf(stderr, "emulated CUDA: %s requires %s\n", call, condition);
    abort();
}

int get_env_int(const char *name, int default_value)
{
    return getenv(name) != nullptr ? std::stoi(getenv(name)) : default_value;
}

/* Appends `event` to cuda.log, which the tests read. */
void log_event(const char *event)
{
    FILE *log = fopen("cuda.log", "ae");
    REQUIRE(log != nullptr);
    fprintf(log, "%s %s\n", program_invocation_short_name, event);
    fclose(log);
}

int find_location(const void *start, size_t bytes)
{
    const char *first = static_cast<const char *>(start);
    auto found = get_state().ranges.upper_bound(first + (bytes > 0 ? bytes - 1 : 0));
    if (found == get_state().ranges.begin() ||
        (--found, found->first + found->second.bytes <= first)) {
        return PAGEABLE;
    }
    REQUIRE(found->first <= first && first + bytes <= found->first + found->second.bytes);
    return found->second.location;
}

cudaError_t register_range(void *start, size_t bytes, int location)
{
    LOCKED;
    REQUIRE(start != nullptr && find_location(start, bytes) == PAGEABLE);
    get_state().ranges[static_cast<char *>(start)] = {bytes, location};
    return cudaSuccess;
}

/* New memory is filled with NaNs. */
cudaError_t allocate_range(void **memory, size_t bytes, int location)
{
    *memory = aligned_alloc(256, bytes / 256 * 256 + 256);
    memset(*memory, 0xFF, bytes);
    return register_range(*memory, bytes, location);
}

void unregister_range(void *start)
{
    REQUIRE(get_state().ranges.erase(static_cast<char *>(start)) == 1);
}

cudaError_t enqueue_work(cudaStream_t stream, std::function<void()> work)
{
    LOCKED;
    REQUIRE(get_state().streams.count(stream) == 1);
    stream->work.push_back(std::move(work));
    stream->queued_count++;
    return cudaSuccess;
}

cudaError_t run_until(cudaStream_t stream, size_t count)
{
    LOCKED;
    for (; stream != nullptr && stream->completed_count < count; stream->completed_count++) {
        stream->work.front()();
        stream->work.pop_front();
    }
    return cudaSuccess;
}

/* Each poll runs one queued operation. */
cudaError_t poll_stream(cudaStream_t stream, size_t count)
{
    LOCKED;
    if (stream == nullptr || stream->completed_count >= count) {
        return cudaSuccess;
    }
    run_until(stream, stream->completed_count + 1);
    return cudaErrorNotReady;
}

template <typename T> size_t get_span_bytes(const T *, size_t rows, size_t columns, size_t ld)
{
    REQUIRE(rows > 0 && columns > 0 && ld >= rows);
    return ((columns - 1) * ld + rows) * sizeof(T);
}

template <typename T> void check_array(cublasHandle_t handle, const T *data, int m, int n, int ld)
{
    REQUIRE(reinterpret_cast<uintptr_t>(data) % sizeof(T) == 0);
    REQUIRE(find_location(data, get_span_bytes(data, m, n, ld)) == handle->device);
}

CBLAS_TRANSPOSE to_cblas_transpose(cublasOperation_t operation)
{
    return operation == CUBLAS_OP_N ? CblasNoTrans
                                    : (operation == CUBLAS_OP_T ? CblasTrans : CblasConjTrans);
}

template <typename T> auto to_cblas_scalar(const T &value)
{
    if constexpr (std::is_floating_point_v<T>) {
        return value;
    } else {
        return &value;
    }
}

template <typename T, typename Routine>
cublasStatus_t enqueue_gemm(Routine routine, cublasHandle_t handle, cublasOperation_t transpose_a,
                            cublasOperation_t transpose_b, int m, int n, int k, T alpha, const T *a,
                            int lda, const T *b, int ldb, T beta, T *c, int ldc)
{
    REQUIRE(handle->device == current_device && handle->stream->device == current_device);
    enqueue_work(handle->stream, [=, context = *handle]() mutable {
        check_array(&context, a, transpose_a == CUBLAS_OP_N ? m : k,
                    transpose_a == CUBLAS_OP_N ? k : m, lda);
        check_array(&context, b, transpose_b == CUBLAS_OP_N ? k : n,
                    transpose_b == CUBLAS_OP_N ? n : k, ldb);
        check_array(&context, c, m, n, ldc);
        const auto start = std::chrono::steady_clock::now();
        routine(CblasColMajor, to_cblas_transpose(transpose_a), to_cblas_transpose(transpose_b), m,
                n, k, to_cblas_scalar(alpha), a, lda, b, ldb, to_cblas_scalar(beta), c, ldc);
        if (++get_state().gemm_count == get_env_int("EMULATED_SPIKE", 0)) {
            std::this_thread::sleep_for(400 * (std::chrono::steady_clock::now() - start));
        }
    });
    return CUBLAS_STATUS_SUCCESS;
}

} // namespace

/* GEMV is GEMM with x as a transposed row. */
#define ROUTINES(T, letter, routine)                                                               \
    cublasStatus_t cublas##letter##gemm_v2(cublasHandle_t handle, cublasOperation_t transpose_a,   \
                                           cublasOperation_t transpose_b, int m, int n, int k,     \
                                           const T *alpha, const T *a, int lda, const T *b,        \
                                           int ldb, const T *beta, T *c, int ldc)                  \
    {                                                                                              \
        return enqueue_gemm([](auto... args) { routine(args...); }, handle, transpose_a,           \
                            transpose_b, m, n, k, *alpha, a, lda, b, ldb, *beta, c, ldc);          \
    }                                                                                              \
    cublasStatus_t cublas##letter##gemv_v2(cublasHandle_t handle, cublasOperation_t transpose_a,   \
                                           int m, int n, const T *alpha, const T *a, int lda,      \
                                           const T *x, int incx, const T *beta, T *y, int incy)    \
    {                                                                                              \
        REQUIRE(incy == 1);                                                                        \
        const int length = transpose_a == CUBLAS_OP_N ? m : n;                                     \
        return cublas##letter##gemm_v2(handle, transpose_a, CUBLAS_OP_T, length, 1,                \
                                       m + n - length, alpha, a, lda, x, incx, beta, y, length);   \
    }

extern "C" {

ROUTINES(float, S, cblas_sgemm)
ROUTINES(double, D, cblas_dgemm)
ROUTINES(cuComplex, C, cblas_cgemm)
ROUTINES(cuDoubleComplex, Z, cblas_zgemm)

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
    *handle = new cublasContext{current_device, nullptr};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle)
{
    delete handle;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = get_env_int("EMULATED_DEVICES", 1);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device)
{
    *properties = {};
    snprintf(properties->name, sizeof properties->name, "emulated");
    properties->totalGlobalMem = DEVICE_BYTES;
    properties->pciBusID = device;
    properties->concurrentKernels = properties->unifiedAddressing = 1;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total)
{
    *free_bytes = *total = DEVICE_BYTES;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    current_device = device;
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int, int)
{
    *can_access = 0;
    return cudaSuccess;
}

cudaError_t cudaGetLastError()
{
    return cudaSuccess;
}

cudaError_t cudaDeviceReset()
{
    log_event("reset");
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize()
{
    LOCKED;
    for (cudaStream_t stream : get_state().streams) {
        run_until(stream, stream->device == current_device ? stream->queued_count : 0);
    }
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    return allocate_range(memory, bytes, current_device);
}

cudaError_t cudaMallocAsync(void **memory, size_t bytes, cudaStream_t stream)
{
    return allocate_range(memory, bytes, stream->device);
}

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned)
{
    return allocate_range(memory, bytes, PINNED);
}

cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned)
{
    return register_range(memory, bytes, PINNED);
}

cudaError_t cudaHostUnregister(void *memory)
{
    LOCKED;
    unregister_range(memory);
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory)
{
    LOCKED;
    if (memory != nullptr) {
        cudaDeviceSynchronize();
        unregister_range(memory);
        free(memory);
    }
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *memory)
{
    return cudaFree(memory);
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream)
{
    return enqueue_work(stream, [=] {
        unregister_range(memory);
        free(memory);
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *memory)
{
    LOCKED;
    const int location = find_location(memory, 1);
    *attributes = {};
    attributes->type = location == PAGEABLE
                           ? cudaMemoryTypeUnregistered
                           : (location == PINNED ? cudaMemoryTypeHost : cudaMemoryTypeDevice);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *memory, int value, size_t bytes)
{
    memset(memory, value, bytes);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t height, size_t columns, cudaMemcpyKind kind)
{
    LOCKED;
    char *target = static_cast<char *>(to);
    const char *source = static_cast<const char *>(from);
    REQUIRE((find_location(to, get_span_bytes(target, height, columns, to_pitch)) < 0) ==
            (kind == cudaMemcpyDeviceToHost));
    REQUIRE((find_location(from, get_span_bytes(source, height, columns, from_pitch)) < 0) ==
            (kind == cudaMemcpyHostToDevice));
    for (size_t j = 0; j < columns; j++) {
        memcpy(target + j * to_pitch, source + j * from_pitch, height);
    }
    return cudaSuccess;
}

/* A copy of pageable memory blocks the caller, which delays kernel launches. */
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t height, size_t columns, cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    LOCKED;
    enqueue_work(stream,
                 [=] { cudaMemcpy2D(to, to_pitch, from, from_pitch, height, columns, kind); });
    const bool is_blocking = find_location(to, 1) == PAGEABLE || find_location(from, 1) == PAGEABLE;
    if (height * columns >= LARGE_COPY_BYTES) {
        log_event(is_blocking ? "pageable" : "pinned");
    }
    return run_until(stream, is_blocking ? stream->queued_count : 0);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
{
    return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpyPeer(void *to, int, const void *from, int, size_t bytes)
{
    return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int, const void *from, int, size_t bytes,
                                cudaStream_t stream)
{
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned)
{
    LOCKED;
    get_state().streams.insert(*stream = new CUstream_st{current_device, {}, 0, 0});
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    LOCKED;
    return run_until(stream, stream->queued_count);
}

/* The stream is not freed, because events may still point to it. */
cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    LOCKED;
    return get_state().streams.erase(stream) > 0 ? cudaStreamSynchronize(stream) : cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    LOCKED;
    return poll_stream(stream, stream->queued_count);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned)
{
    *event = new CUevent_st{};
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    LOCKED;
    *event = {stream, stream->queued_count};
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return poll_stream(event->stream, event->completion_count);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return run_until(event->stream, event->completion_count);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned)
{
    return enqueue_work(
        stream, [recorded = *event] { run_until(recorded.stream, recorded.completion_count); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *argument)
{
    return enqueue_work(stream, [=] { function(argument); });
}

/* The functions that nvcc emits for a launch. The only kernel is axpby.cl, in two precisions. */
void __cudaRegisterFunction(void **, const char *stub, char *, const char *name, int, uint3 *,
                            uint3 *, dim3 *, dim3 *, int *)
{
    get_state().kernel_is_single[stub] = strstr(name, "axpbyIf") != nullptr;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t, void *stream)
{
    launch_config = {grid, block, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void **stream)
{
    *grid = launch_config.grid;
    *block = launch_config.block;
    *shared = 0;
    *stream = launch_config.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **kernel, const void *stub)
{
    *kernel = stub;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t,
                               cudaStream_t stream)
{
    REQUIRE(stream->device == current_device && grid.x > 0);
    const bool single = get_state().kernel_is_single.at(kernel);
    const axpby_task task = *static_cast<axpby_task *>(arguments[0]);
    void *const source = *static_cast<void **>(arguments[1]);
    void *const target = *static_cast<void **>(arguments[2]);
    const long *offsets = *static_cast<long **>(arguments[3]);
    return enqueue_work(stream, [=] {
        REQUIRE(find_location(source, 1) == stream->device &&
                find_location(target, 1) == stream->device);
        for (long i = 0; i < long{grid.x} * block.x; i++) {
            if (single) {
                update_element(task, static_cast<float *>(source), static_cast<float *>(target),
                               offsets, i / block.x, i % block.x);
            } else {
                update_element(task, static_cast<double *>(source), static_cast<double *>(target),
                               offsets, i / block.x, i % block.x);
            }
        }
    });
}
}
