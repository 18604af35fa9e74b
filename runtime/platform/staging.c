/* Stages pageable tiles through pinned buffers, with idle workers sharing the host copies.
 *
 * CUDA's copy of pageable memory blocks the thread that launches kernels, and pinning a program's
 * arrays for one call takes longer than copying them. */
#include "runtime/platform/staging.h"

#ifdef HAVE_CUDA

#include <pthread.h>

#include "algos/layout/integers.h"
#include "codelets/devices/cuda.h"
#include "runtime/base/memory.h"
#include "runtime/platform/parallel_for.h"
#include "runtime/platform/workers.h"

enum { RING_SIZE = 3, CHUNK_BYTES = 16 << 20, SLICES = 8 };

/* The stream orders the buffer's uses. One buffer is transferred while the next is copied. */
struct staging_buffer {
    cudaStream_t stream;
    cudaEvent_t done;
    struct host_buffer memory;
};

struct staging_ring {
    struct staging_buffer buffers[RING_SIZE];
    int64_t chunk_count; /* staged so far */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct staging_ring rings[STARPU_MAXCUDADEVS][2]; /* [0] to the host, [1] to the device */

/* A 2-D copy. The pitches and the height are in bytes. */
struct rectangle {
    char *host, *device;
    int64_t host_pitch, device_pitch, height, columns;
    bool to_device;
};

static void enqueue_transfer(const struct rectangle *area, cudaStream_t stream)
{
    char *const data[2] = {area->host, area->device};
    const int64_t pitch[2] = {area->host_pitch, area->device_pitch};
    const int to = area->to_device;
    cuda_check(cudaMemcpy2DAsync(data[to], pitch[to], data[!to], pitch[!to], area->height,
                                 area->columns,
                                 to ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost, stream));
}

struct chunk_copy {
    struct rectangle chunk;
    char *pinned_data;
};

/* Every element is a whole number of floats, whose bits a pack keeps. */
static void run_chunk_copy(void *argument)
{
    const struct chunk_copy *copy = argument;
    const struct rectangle *chunk = &copy->chunk;
    const int64_t float_size = sizeof(float);
    const int64_t size[2] = {chunk->height / float_size, chunk->columns};
    const struct array arrays[2] = {{chunk->host, .ld = chunk->host_pitch / float_size},
                                    {copy->pinned_data, .ld = size[0]}};
    const int dim = size[1] >= SLICES;
    struct run runs[SLICES][2];
    struct kernel_call calls[SLICES];
    for (int i = 0; i < SLICES; i++) {
        const int64_t begin = size[dim] * i / SLICES;
        runs[i][dim] = (struct run){begin, begin, .length = size[dim] * (i + 1) / SLICES - begin};
        runs[i][!dim] = (struct run){.length = size[!dim]};
        calls[i] = (struct kernel_call){KERNEL_PACK, PRECISION_S, .alpha = 1, .nontemporal = true};
        calls[i].m = runs[i][0].length;
        calls[i].n = runs[i][1].length;
        calls[i].a = arrays[!chunk->to_device];
        calls[i].target = arrays[chunk->to_device];
        calls[i].runs[0] = &runs[i][0];
        calls[i].runs[1] = &runs[i][1];
    }
    struct time_span spans[SLICES];
    run_parallel_for(calls, spans, SLICES, workers_wake);
    free(argument);
}

static void stage_chunk(const struct rectangle *chunk, const struct staging_buffer *buffer)
{
    struct chunk_copy *copy = malloc(sizeof *copy);
    STARPU_ASSERT_MSG(copy != nullptr, "out of memory");
    *copy = (struct chunk_copy){*chunk, buffer->memory.data};
    struct rectangle pinned = *chunk;
    pinned.host = buffer->memory.data;
    pinned.host_pitch = chunk->height;
    if (!chunk->to_device) {
        enqueue_transfer(&pinned, buffer->stream);
    }
    cuda_check(cudaLaunchHostFunc(buffer->stream, run_chunk_copy, copy));
    if (chunk->to_device) {
        enqueue_transfer(&pinned, buffer->stream);
    }
}

static bool is_pageable(const void *memory)
{
    struct cudaPointerAttributes attributes;
    cuda_check(cudaPointerGetAttributes(&attributes, memory));
    return attributes.type == cudaMemoryTypeUnregistered;
}

/* False if pinned memory is unavailable, which StarPU does not always report. */
static bool open_ring(struct staging_ring *ring)
{
    bool pinned = true;
    for (struct staging_buffer *buffer = ring->buffers; buffer < ring->buffers + RING_SIZE;
         buffer++) {
        if (buffer->stream == nullptr) {
            cuda_check(cudaStreamCreateWithFlags(&buffer->stream, cudaStreamNonBlocking));
            cuda_check(cudaEventCreateWithFlags(&buffer->done, cudaEventDisableTiming));
            host_buffer_allocate(&buffer->memory, CHUNK_BYTES);
            /* Otherwise a pinning error would be attributed to the next kernel. */
            cudaGetLastError();
        }
        pinned = pinned && buffer->memory.data != nullptr && !is_pageable(buffer->memory.data);
    }
    return pinned;
}

static void stage_rectangle(const struct rectangle *whole, struct staging_ring *ring,
                            cudaStream_t stream)
{
    const int64_t width = max64(1, CHUNK_BYTES / whole->height);
    const int64_t first = ring->chunk_count;
    for (int64_t column = 0; column < whole->columns; column += width) {
        for (int64_t offset = 0; offset < whole->height; offset += CHUNK_BYTES) {
            struct rectangle chunk = *whole;
            chunk.host += offset + column * whole->host_pitch;
            chunk.device += offset + column * whole->device_pitch;
            chunk.height = min64(CHUNK_BYTES, whole->height - offset);
            chunk.columns = min64(width, whole->columns - column);
            stage_chunk(&chunk, &ring->buffers[ring->chunk_count++ % RING_SIZE]);
        }
    }
    for (int64_t i = max64(first, ring->chunk_count - RING_SIZE); i < ring->chunk_count; i++) {
        const struct staging_buffer *buffer = &ring->buffers[i % RING_SIZE];
        cuda_check(cudaEventRecord(buffer->done, buffer->stream));
        cuda_check(cudaStreamWaitEvent(stream, buffer->done, 0));
    }
}

/* StarPU has made the device current, and considers the copy done when `stream` reaches it. */
static int copy_tile(const struct starpu_matrix_interface *host,
                     const struct starpu_matrix_interface *device, unsigned node, bool to_device,
                     cudaStream_t stream)
{
    const int64_t size = (int64_t)host->elemsize;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
    char *const data[2] = {(char *)host->ptr, (char *)device->ptr};
    const struct rectangle whole = {data[0],         data[1],  host->ld * size, device->ld * size,
                                    host->nx * size, host->ny, to_device};
    struct staging_ring *ring = &rings[starpu_memory_node_get_devid(node)][to_device];
    pthread_mutex_lock(&lock);
    const bool is_staged = is_pageable(whole.host) && open_ring(ring);
    if (is_staged) {
        stage_rectangle(&whole, ring, stream);
    }
    pthread_mutex_unlock(&lock);
    if (!is_staged) {
        enqueue_transfer(&whole, stream);
    }
    starpu_interface_data_copy(to_device ? STARPU_MAIN_RAM : node,
                               to_device ? node : STARPU_MAIN_RAM,
                               (size_t)(whole.height * whole.columns));
    return -EAGAIN;
}

static int copy_to_device(void *from, unsigned, void *to, unsigned to_node, cudaStream_t stream)
{
    return copy_tile(from, to, to_node, true, stream);
}

static int copy_to_host(void *from, unsigned from_node, void *to, unsigned, cudaStream_t stream)
{
    return copy_tile(to, from, from_node, false, stream);
}

struct starpu_data_interface_ops *staging_get_interface(void)
{
    static struct starpu_data_copy_methods methods;
    static struct starpu_data_interface_ops interface;
    if (interface.copy_methods == nullptr) {
        interface = starpu_interface_matrix_ops;
        methods = *interface.copy_methods;
        methods.ram_to_cuda_async = copy_to_device;
        methods.cuda_to_ram_async = copy_to_host;
        interface.copy_methods = &methods;
    }
    return &interface;
}

void staging_close(void)
{
    for (int i = 0; i < STARPU_MAXCUDADEVS * 2 * RING_SIZE; i++) {
        struct staging_buffer *buffer =
            &rings[i / (2 * RING_SIZE)][i / RING_SIZE % 2].buffers[i % RING_SIZE];
        if (buffer->stream != nullptr) {
            cudaEventDestroy(buffer->done);
            cudaStreamDestroy(buffer->stream);
            host_buffer_free(&buffer->memory);
            buffer->stream = nullptr;
        }
    }
}

#else

struct starpu_data_interface_ops *staging_get_interface(void)
{
    return &starpu_interface_matrix_ops;
}

void staging_close(void)
{
}

#endif
