/* OpenBLAS's routines, and the setup that its build variants need around a call. */
#ifndef CODELETS_CPU_BLAS_H
#define CODELETS_CPU_BLAS_H

#include <stddef.h>

/* An upper bound on what OpenBLAS maps for each concurrent call, on x86-64 and Arm. */
constexpr size_t BLAS_BUFFER_BYTES = 129 << 20;

/* Looks `name` up in OpenBLAS. Ordinary linking would bind to the program's BLAS, which may be
 * slow, or threaded in a way that Toroid cannot limit to one thread. */
void *blas_find_routine(const char *name);

/* False for a sequential build, in which concurrent calls can take the same buffer. */
bool blas_is_thread_safe(void);

/* An OpenMP build takes its thread count from the calling thread. This sets that count, and returns
 * the previous one. With other builds it does nothing. */
int blas_set_openmp_threads(int thread_count);

/* Makes OpenBLAS map and keep the buffers for `thread_count` concurrent calls. False if the address
 * space is insufficient, in which case OpenBLAS itself would retry forever. */
[[nodiscard]] bool blas_reserve_buffers(int thread_count);

constexpr size_t MIN_BUFFER_BYTES = 1 << 20;

/* `buffer` is aligned to a cache line, and has at least MIN_BUFFER_BYTES. */
typedef void buffer_callback(const void *user_data, void *buffer, size_t bytes);

/* Lends the callback one of the reserved buffers, so the callback must not call OpenBLAS. If
 * OpenBLAS hides its allocator, the buffer is on the stack. */
void blas_run_with_buffer(buffer_callback *callback, const void *user_data);

/* OpenBLAS falls back to SSE3 on a processor that it does not know, however wide its vectors. */
bool blas_has_fallback_kernel(void);

#endif
