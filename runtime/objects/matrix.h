/* A matrix is a view of storage, whose tiles are StarPU handles. */
#ifndef RUNTIME_OBJECTS_MATRIX_H
#define RUNTIME_OBJECTS_MATRIX_H

#include <toroid/starpu.h>

#include "codelets/kernel/kernel_call.h"
#include "runtime/base/memory.h"
#include "runtime/objects/context.h"

struct storage {
    toroid_context *context;
    int64_t serial; /* the same on all ranks */
    toroid_precision precision;
    bool one_dimensional;
    bool may_be_on_device; /* since it was last synchronized to the host */
    bool handles_exported; /* the program has been given a tile's handle */
    char *data;
    int64_t ld;
    struct host_buffer owned;
    double host_bytes;
    int64_t tile_count[2];
    starpu_data_handle_t *tiles; /* column-major */
    struct view whole;
    struct tiled_array tiled; /* of an adopted matrix, which has no `data` */
    int64_t shared_count[2];
    starpu_data_handle_t *shared; /* all ranks' tiles, once published or adopted */
    int references;
};

struct toroid_matrix {
    struct storage *storage;
    struct view view;
};

static inline toroid_context *matrix_get_context(const toroid_matrix *matrix)
{
    return matrix != nullptr ? matrix->storage->context : nullptr;
}

static inline struct interval matrix_get_local_range(const toroid_matrix *matrix, int dim)
{
    return view_get_local_range(&matrix->view, matrix->storage->context->rank, dim);
}

/* Fails unless `matrix`, the parameter `name`, belongs to `context`. */
static inline toroid_status matrix_check_argument(const toroid_context *context, const char *name,
                                                  const toroid_matrix *matrix)
{
    if (matrix == nullptr) {
        return fail_argument("%s is NULL on rank %d", name, context->rank);
    }
    return matrix->storage->context == context
               ? TOROID_SUCCESS
               : fail_argument("%s belongs to another context", name);
}

/* If so, the program may access the data between calls without notifying StarPU. */
static inline bool storage_is_wrapped(const struct storage *storage)
{
    return storage->owned.data == nullptr && !storage->whole.has_tile_layout;
}

/* The rectangle of this rank's tiles that holds part of a matrix. */
struct tile_span {
    struct interval dim[2];
    int64_t count, ld;
};

struct tile_span matrix_get_tile_span(const toroid_matrix *matrix);

/* The index in storage->tiles of the span's `number`th tile. */
int64_t tile_span_get_index(const struct tile_span *span, int64_t number);

/* Sets all fields but the handle. `indices` are the tile's row and column among those of `rank`. */
toroid_tile matrix_describe_tile(const toroid_matrix *matrix, int rank, const int64_t *indices);

/* Equal on ranks that pass the same view of the same matrix. */
uint64_t matrix_compute_digest(const toroid_matrix *matrix);

/* This rank's first element, or NULL if it owns none. */
char *matrix_get_local_data(const toroid_matrix *matrix);

#endif
