/* Allocates aligned buffers on huge pages, and caches one. */
#include "runtime/base/memory.h"

#include <pthread.h>
#include <starpu.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, MAX_CACHED_BYTES = 64 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct host_buffer cached;
static bool is_pinning;

/* Pinning takes longer than the transfers that it speeds up, so larger buffers are cached then. */
static const int64_t MAX_CACHED_PINNED_BYTES = INT64_C(4) << 30;

bool host_buffer_allocate(struct host_buffer *buffer, int64_t bytes)
{
    const int64_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    *buffer = (struct host_buffer){calloc((size_t)(bytes + alignment), 1), .bytes = bytes};
    if (buffer->allocation == nullptr) {
        buffer->bytes = 0;
        return false;
    }
    buffer->data = (char *)buffer->allocation + (-(uintptr_t)buffer->allocation & (alignment - 1));
    if (alignment == HUGE_PAGE) {
        madvise(buffer->data, (size_t)bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
        buffer->pinned = is_pinning && starpu_memory_pin(buffer->data, (size_t)bytes) == 0;
    }
    return true;
}

void host_buffer_free(struct host_buffer *buffer)
{
    if (buffer->pinned) {
        starpu_memory_unpin(buffer->data, (size_t)buffer->bytes);
    }
    free(buffer->allocation);
    *buffer = (struct host_buffer){};
}

static void swap_with_cached(struct host_buffer *buffer)
{
    pthread_mutex_lock(&lock);
    const struct host_buffer previous = cached;
    cached = *buffer;
    *buffer = previous;
    pthread_mutex_unlock(&lock);
}

bool pool_acquire(struct host_buffer *buffer, int64_t bytes)
{
    *buffer = (struct host_buffer){};
    if (bytes == 0) {
        return true;
    }
    swap_with_cached(buffer);
    if (buffer->bytes >= bytes) {
        return true;
    }
    host_buffer_free(buffer);
    return host_buffer_allocate(buffer, bytes);
}

void pool_release(struct host_buffer *buffer)
{
    const int64_t max_bytes = buffer->pinned ? MAX_CACHED_PINNED_BYTES : MAX_CACHED_BYTES;
    if (buffer->bytes > 0 && buffer->bytes <= max_bytes) {
        swap_with_cached(buffer);
    }
    host_buffer_free(buffer);
}

void host_buffer_set_pinning(bool pinning)
{
    struct host_buffer buffer = {};
    swap_with_cached(&buffer);
    host_buffer_free(&buffer);
    is_pinning = pinning;
}
