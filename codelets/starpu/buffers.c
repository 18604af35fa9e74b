/* In main memory, an array's segments or tiles are adjacent. On a device each is a separate
 * allocation, so calls are split at tile boundaries, and concatenate their segments. */
#include "codelets/starpu/buffers.h"

#include <stdlib.h>

#include "codelets/cpu/dispatch.h"
#include "codelets/devices/launch.h"

/* What one argument holds until its call has been queued. */
struct resolved_argument {
    const struct binding *binding;
    void *const *buffers;
    struct tiled_array tiled;
    char *concatenated;
};

/* NOLINTBEGIN(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
static struct array get_segment(void *buffer)
{
    char *memory = (char *)STARPU_VECTOR_GET_DEV_HANDLE(buffer);
    return (struct array){.data = memory + STARPU_VECTOR_GET_OFFSET(buffer), .memory = memory};
}

static struct tile_pointer get_tile(void *buffer, bool on_device)
{
    char *memory = (char *)STARPU_MATRIX_GET_DEV_HANDLE(buffer);
    char *data = on_device ? memory + STARPU_MATRIX_GET_OFFSET(buffer)
                           : (char *)STARPU_MATRIX_GET_PTR(buffer);
    return (struct tile_pointer){data, STARPU_MATRIX_GET_LD(buffer), memory};
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* Copies the segments into or out of `concatenated`, if that is allocated. Returns their size. */
static size_t copy_segments(const struct backend *backend, const struct resolved_argument *argument,
                            bool is_copy_out)
{
    size_t offset = 0;
    for (int i = 0; i < argument->binding->count; i++) {
        void *buffer = argument->buffers[i];
        const size_t bytes = STARPU_VECTOR_GET_NX(buffer) * STARPU_VECTOR_GET_ELEMSIZE(buffer);
        char *memory = argument->concatenated;
        if (memory != nullptr) {
            const struct array ends[2] = {{memory + offset, .memory = memory}, get_segment(buffer)};
            backend->copy(ends[is_copy_out], ends[!is_copy_out], bytes);
        }
        offset += bytes;
    }
    return offset;
}

static void resolve_tiles(struct resolved_argument *argument, bool on_device, struct array *array)
{
    const struct binding *binding = argument->binding;
    struct tile_pointer *tiles = malloc((size_t)binding->count * sizeof *tiles);
    STARPU_ASSERT(tiles != nullptr);
    for (int64_t i = 0; i < binding->count; i++) {
        tiles[i] = get_tile(argument->buffers[2 * i], on_device);
    }
    argument->tiled =
        (struct tiled_array){{binding->tile[0], binding->tile[1]}, binding->tile_row_count, tiles};
    array->tiled = &argument->tiled;
    array->corner[0] = binding->corner[0];
    array->corner[1] = binding->corner[1];
}

static void resolve_array(const struct backend *backend, struct resolved_argument *argument,
                          int element_size, struct array *array)
{
    const struct binding *binding = argument->binding;
    if (binding->tile[0] > 0 && (backend != nullptr || binding->has_tile_layout)) {
        resolve_tiles(argument, backend != nullptr, array);
        return;
    }
    char *data = nullptr;
    if (binding->tile[0] > 0) {
        const struct tile_pointer tile = get_tile(argument->buffers[0], false);
        data = tile.data;
        array->ld = tile.ld;
    } else if (backend != nullptr && binding->count > 1) {
        const size_t bytes = copy_segments(backend, argument, false);
        argument->concatenated = backend->allocate(nullptr, bytes);
        copy_segments(backend, argument, false);
        array->memory = data = argument->concatenated;
    } else {
        data = get_segment(argument->buffers[0]).data;
        array->memory = get_segment(argument->buffers[0]).memory;
    }
    array_set_data(array, data, binding->corner, element_size);
}

void run_with_buffers(const struct backend *backend, const struct task_argument *argument,
                      void *const *buffers)
{
    struct kernel_call call = argument->call;
    struct array *arrays[MAX_ARGUMENTS] = {&call.target, &call.a, &call.b};
    struct resolved_argument resolved[MAX_ARGUMENTS];
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        const struct binding *binding = &argument->bindings[i];
        resolved[i] = (struct resolved_argument){binding, .buffers = buffers + binding->first};
        if (binding->count > 0) {
            resolve_array(backend, &resolved[i], kernel_call_get_element_size(&call), arrays[i]);
        }
    }
    if (backend == nullptr) {
        cpu_run_kernel(&call);
    } else {
        launch_kernel(backend, &call);
    }
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        if (backend != nullptr && resolved[i].concatenated != nullptr) {
            if (arrays[i] == &call.target) {
                copy_segments(backend, &resolved[i], true);
            }
            backend->release(resolved[i].concatenated);
        }
        free(resolved[i].tiled.tiles);
    }
}
