/* Looks routines up in the library that provides OpenBLAS's controls. */
#include "codelets/cpu/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

void *blas_find_routine(const char *name)
{
    Dl_info library = {};
    dladdr(dlsym(RTLD_DEFAULT, "openblas_get_corename"), &library);
    return dlsym(dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD), name);
}

bool blas_has_fallback_kernel(void)
{
    return strcmp(openblas_get_corename(), "Prescott") == 0;
}

bool blas_is_thread_safe(void)
{
    return openblas_get_parallel() != OPENBLAS_SEQUENTIAL;
}

int blas_set_openmp_threads(int thread_count)
{
    if (openblas_get_parallel() != OPENBLAS_OPENMP) {
        return thread_count;
    }
    static thread_local int (*get_count)(void);
    static thread_local void (*set_count)(int);
    if (get_count == nullptr) {
        get_count = (typeof(get_count))blas_find_routine("omp_get_max_threads");
        set_count = (typeof(set_count))blas_find_routine("omp_set_num_threads");
    }
    const int previous_count = get_count();
    set_count(thread_count);
    return previous_count;
}

static bool can_map_buffer(void)
{
    void *buffer = mmap(nullptr, BLAS_BUFFER_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return buffer != MAP_FAILED && munmap(buffer, BLAS_BUFFER_BYTES) == 0;
}

/* These two are not in OpenBLAS's headers, and a build may hide them. */
struct allocator {
    void *(*acquire)(int);
    void (*release)(void *);
};

static struct allocator find_allocator(void)
{
    static thread_local struct allocator allocator;
    static thread_local bool is_resolved;
    if (!is_resolved) {
        allocator.acquire = (typeof(allocator.acquire))blas_find_routine("blas_memory_alloc");
        allocator.release = (typeof(allocator.release))blas_find_routine("blas_memory_free");
        is_resolved = true;
    }
    return allocator;
}

bool blas_reserve_buffers(int thread_count)
{
    static int reserved_count;
    if (thread_count <= reserved_count) {
        return true;
    }
    const struct allocator allocator = find_allocator();
    void *buffers[thread_count];
    int count = 0;
    for (; count < thread_count && (count < reserved_count || can_map_buffer()); count++) {
        buffers[count] = allocator.acquire != nullptr ? allocator.acquire(0) : nullptr;
    }
    for (int i = 0; i < count && allocator.release != nullptr; i++) {
        allocator.release(buffers[i]);
    }
    reserved_count = count;
    return count == thread_count;
}

[[gnu::noinline]] static void run_on_stack(buffer_callback *callback, const void *user_data)
{
    alignas(64) char buffer[MIN_BUFFER_BYTES];
    callback(user_data, buffer, sizeof buffer);
}

void blas_run_with_buffer(buffer_callback *callback, const void *user_data)
{
    /* OpenBLAS's buffers are larger than this on x86-64 and Arm. */
    constexpr size_t LENT_BYTES = 8 << 20;
    const struct allocator allocator = find_allocator();
    char *buffer = allocator.acquire != nullptr && allocator.release != nullptr
                       ? allocator.acquire(0)
                       : nullptr;
    if (buffer == nullptr) {
        run_on_stack(callback, user_data);
        return;
    }
    callback(user_data, buffer + -(uintptr_t)buffer % 64, LENT_BYTES);
    allocator.release(buffer);
}
