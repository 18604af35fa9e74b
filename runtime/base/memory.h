/* Large allocations: matrices' storage and the executor's slots. */
#ifndef RUNTIME_BASE_MEMORY_H
#define RUNTIME_BASE_MEMORY_H

#include <stdint.h>

struct host_buffer {
    void *allocation;
    char *data; /* aligned to a cache line */
    int64_t bytes;
    bool pinned;
};

/* The buffer is zero-filled. */
bool host_buffer_allocate(struct host_buffer *buffer, int64_t bytes);
void host_buffer_free(struct host_buffer *buffer);

/* As above, but not zero-filled. One buffer of bounded size is cached between calls, because page
 * faults on new memory cost more than the copies into it. */
bool pool_acquire(struct host_buffer *buffer, int64_t bytes);
void pool_release(struct host_buffer *buffer);

/* Whether large buffers are pinned, so that CUDA transfers overlap. Frees the cached buffer. */
void host_buffer_set_pinning(bool pinning);

#endif
