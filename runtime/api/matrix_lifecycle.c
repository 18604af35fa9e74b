/* Creates and destroys matrices, their storage and their views. */
#include "runtime/objects/matrix.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "algos/layout/integers.h"
#include "runtime/base/agreement.h"
#include "runtime/objects/footprint.h"
#include "runtime/objects/layout.h"
#include "runtime/objects/shared_handles.h"
#include "runtime/platform/runtime_state.h"
#include "runtime/platform/staging.h"

/* The caller's array or handles, or with `owned` a request to allocate an array. */
struct storage_source {
    bool owned;
    void *data;
    int64_t ld;
    const toroid_window *window; /* the part of the array to use; NULL for all */
    bool adopted;
    const starpu_data_handle_t *handles;
};

static toroid_status allocate_array(struct storage *storage, const struct view *view,
                                    const int64_t *local)
{
    const int size = toroid_element_size(storage->precision);
    const double total = (double)view->axis[ROWS].size * (double)view->axis[COLUMNS].size * size;
    /* Linux would overcommit each rank's part, and kill a rank when the pages are touched. */
    const bool is_in_grid = grid_get_position(&view->grid, storage->context->rank) >= 0;
    const double grid_size = torus_get_size(&view->grid.torus);
    const double ratio = is_in_grid ? fmin(1, runtime.machine.host_ranks / grid_size) : 0;
    const double bytes = fmax(total * ratio, (double)local[ROWS] * (double)local[COLUMNS] * size);
    const double free_bytes = (double)runtime.machine.host_memory - runtime.host_bytes;
    if (bytes > free_bytes) {
        return fail_memory("a %" PRId64 "x%" PRId64 " matrix needs %.3g GiB of this host's memory, "
                           "of which %.3g are left",
                           view->axis[ROWS].size, view->axis[COLUMNS].size, bytes / (1 << 30),
                           free_bytes / (1 << 30));
    }
    /* Long columns start on cache lines, but not 2 KiB apart, where they would share cache sets. */
    storage->ld = local[ROWS] < 512 ? max64(1, local[ROWS]) : round_up(local[ROWS], 64 / size);
    storage->ld += storage->ld * size % 2048 == 0 ? 64 / size : 0;
    if (local[ROWS] > 0 &&
        !host_buffer_allocate(&storage->owned, storage->ld * local[COLUMNS] * size)) {
        return fail_memory("rank %d cannot allocate its %" PRId64 "x%" PRId64 " part of a matrix",
                           storage->context->rank, local[ROWS], local[COLUMNS]);
    }
    storage->data = storage->owned.data;
    storage->host_bytes = bytes;
    runtime.host_bytes += bytes;
    return TOROID_SUCCESS;
}

static toroid_status check_array(const struct storage *storage, const int64_t *local)
{
    const int rank = storage->context->rank;
    if (storage->data == nullptr) {
        return fail_argument("data is NULL on rank %d, which owns elements", rank);
    }
    if (storage->ld < local[ROWS] || storage->ld > INT_MAX) {
        return fail_argument("ld is %" PRId64 " on rank %d; it must be at least its %" PRId64
                             " local rows and below 2^31",
                             storage->ld, rank, local[ROWS]);
    }
    return TOROID_SUCCESS;
}

static toroid_status allocate_tiles(struct storage *storage, const int64_t *local)
{
    const int64_t count[2] = {ceil_div(local[ROWS], storage->whole.tile[ROWS]),
                              ceil_div(local[COLUMNS], storage->whole.tile[COLUMNS])};
    storage->tiles = calloc((size_t)(count[ROWS] * count[COLUMNS]) + 1, sizeof(void *));
    if (storage->tiles == nullptr) {
        return fail_memory("out of memory for a matrix's tiles");
    }
    storage->tile_count[ROWS] = count[ROWS];
    storage->tile_count[COLUMNS] = count[COLUMNS];
    return TOROID_SUCCESS;
}

static toroid_status register_tiles(struct storage *storage, const int64_t *local)
{
    const struct view *view = &storage->whole;
    if (allocate_tiles(storage, local) != TOROID_SUCCESS) {
        return TOROID_ERROR_MEMORY;
    }
    const int size = toroid_element_size(storage->precision);
    starpu_data_handle_t *handle = storage->tiles;
    for (int64_t j = 0; j < local[COLUMNS]; j += view->tile[COLUMNS]) {
        for (int64_t i = 0; i < local[ROWS]; i += view->tile[ROWS]) {
            struct starpu_matrix_interface tile = {
                .id = STARPU_MATRIX_INTERFACE_ID,
                .ptr = (uintptr_t)(storage->data + (i + j * storage->ld) * size),
                .nx = (uint32_t)min64(view->tile[ROWS], local[ROWS] - i),
                .ny = (uint32_t)min64(view->tile[COLUMNS], local[COLUMNS] - j),
                .ld = (uint32_t)storage->ld,
                .elemsize = (size_t)size};
            tile.dev_handle = tile.ptr;
            tile.allocsize = tile.elemsize * tile.nx * tile.ny;
            starpu_data_register(handle, STARPU_MAIN_RAM, &tile, staging_get_interface());
            starpu_data_set_name(*handle, "tile");
            starpu_data_set_coordinates(*handle++, 2, (int)(i / view->tile[ROWS]),
                                        (int)(j / view->tile[COLUMNS]));
        }
    }
    return TOROID_SUCCESS;
}

/* Restricts wrapped storage to a window, which becomes a whole matrix. */
static toroid_status restrict_storage(toroid_matrix *matrix, const toroid_layout *whole,
                                      toroid_window window)
{
    struct storage *storage = matrix->storage;
    if (restrict_to_window(&matrix->view, window) != TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    storage->data = matrix_get_local_data(matrix);
    toroid_layout part = toroid_matrix_layout(matrix);
    part.tile_rows = whole->tile_rows;
    part.tile_columns = whole->tile_columns;
    return layout_resolve(storage->context, &part, &storage->precision, &matrix->view);
}

/* False if this rank owns no element. */
static bool get_local_size(const toroid_matrix *matrix, int64_t *local)
{
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        local[dim] = matrix_get_local_range(matrix, dim).end;
    }
    return local[ROWS] > 0 && local[COLUMNS] > 0;
}

static toroid_status adopt_handles(toroid_matrix *matrix, const starpu_data_handle_t *handles)
{
    struct view *view = &matrix->view;
    if (handles == nullptr) {
        return fail_argument("handles is NULL");
    }
    view->has_tile_layout = true;
    view->tile[ROWS] = view->axis[ROWS].block;
    view->tile[COLUMNS] = view->axis[COLUMNS].block;
    matrix->storage->whole = *view;
    int64_t local[2];
    get_local_size(matrix, local);
    const toroid_status status = allocate_tiles(matrix->storage, local);
    return status != TOROID_SUCCESS ? status : shared_handles_adopt(matrix->storage, handles);
}

static toroid_status init_storage(toroid_matrix *matrix, const toroid_layout *layout,
                                  const struct storage_source *source)
{
    struct storage *storage = matrix->storage;
    struct view *view = &matrix->view;
    toroid_status status = layout_resolve(storage->context, layout, &storage->precision, view);
    if (status != TOROID_SUCCESS || source->adopted) {
        return status != TOROID_SUCCESS ? status : adopt_handles(matrix, source->handles);
    }
    int64_t local[2];
    const bool owns_elements = get_local_size(matrix, local);
    storage->one_dimensional = layout->one_dimensional;
    storage->data = source->data;
    storage->ld = source->ld;
    status = source->owned ? allocate_array(storage, view, local) : TOROID_SUCCESS;
    status = status == TOROID_SUCCESS && owns_elements ? check_array(storage, local) : status;
    if (status == TOROID_SUCCESS && source->window != nullptr) {
        status = restrict_storage(matrix, layout, *source->window);
    }
    storage->whole = *view;
    const bool has_tiles = status == TOROID_SUCCESS && get_local_size(matrix, local);
    return has_tiles ? register_tiles(storage, local) : status;
}

static toroid_matrix *create_view(struct storage *storage)
{
    toroid_matrix *matrix = calloc(1, sizeof *matrix);
    if (matrix != nullptr) {
        matrix->storage = storage;
        storage->references++;
        runtime.matrices++;
    }
    return matrix;
}

static toroid_matrix *allocate_matrix(toroid_context *context)
{
    struct storage *storage = calloc(1, sizeof *storage);
    toroid_matrix *matrix = storage != nullptr ? create_view(storage) : nullptr;
    if (matrix == nullptr) {
        free(storage);
        return nullptr;
    }
    storage->context = context;
    context->references++;
    return matrix;
}

static uint64_t digest_add_view(uint64_t digest, struct view view)
{
    if (view.grid.rank_map != nullptr) {
        digest = digest_add(digest, view.grid.rank_map->rank_at,
                            (size_t)torus_get_size(&view.grid.torus) * sizeof(int));
        view.grid.rank_map = nullptr;
    }
    return digest_add(digest, &view, sizeof view);
}

static toroid_status make_matrix(toroid_context *context, const toroid_layout *layout,
                                 const struct storage_source *source, toroid_matrix **result)
{
    if (result != nullptr) {
        *result = nullptr;
    }
    /* Some ranks may create the matrix that others wrap. */
    const char *name = source->adopted ? "toroid_matrix_adopt" : "toroid_matrix_create or wrap";
    toroid_status status = context_enter(context, nullptr, name);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    uint64_t digest = 0;
    toroid_matrix *matrix = allocate_matrix(context);
    if (result == nullptr) {
        status = fail_argument("matrix is NULL");
    } else if (matrix == nullptr) {
        status = fail_memory("out of memory for a matrix");
    } else {
        status = init_storage(matrix, layout, source);
        digest = digest_add_view(matrix->storage->precision, matrix->view);
    }
    status = context_agree(context, status, digest);
    if (status != TOROID_SUCCESS) {
        toroid_matrix_destroy(matrix);
        return status;
    }
    matrix->storage->serial = ++context->matrix_serial;
    *result = matrix;
    return TOROID_SUCCESS;
}

toroid_status toroid_matrix_create(toroid_context *context, const toroid_layout *layout,
                                   toroid_matrix **matrix)
{
    return make_matrix(context, layout, &(struct storage_source){.owned = true}, matrix);
}

toroid_status toroid_matrix_wrap(toroid_context *context, const toroid_layout *layout, void *data,
                                 int64_t ld, toroid_matrix **matrix)
{
    return make_matrix(context, layout, &(struct storage_source){.data = data, .ld = ld}, matrix);
}

toroid_status toroid_matrix_wrap_window(toroid_context *context, const toroid_layout *layout,
                                        void *data, int64_t ld, toroid_window window,
                                        toroid_matrix **matrix)
{
    return make_matrix(context, layout,
                       &(struct storage_source){false, data, ld, .window = &window}, matrix);
}

toroid_status toroid_matrix_adopt(toroid_context *context, const toroid_layout *layout,
                                  const starpu_data_handle_t *handles, toroid_matrix **matrix)
{
    return make_matrix(context, layout,
                       &(struct storage_source){.adopted = true, .handles = handles}, matrix);
}

toroid_status toroid_matrix_view(const toroid_matrix *matrix, toroid_window window,
                                 toroid_matrix **view)
{
    if (view != nullptr) {
        *view = nullptr;
    }
    if (matrix == nullptr || view == nullptr) {
        return fail_argument("%s is NULL", matrix == nullptr ? "matrix" : "view");
    }
    struct view part = matrix->view;
    if (restrict_to_window(&part, window) != TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    *view = create_view(matrix->storage);
    if (*view == nullptr) {
        return fail_memory("out of memory for a view");
    }
    (*view)->view = part;
    return TOROID_SUCCESS;
}

void toroid_matrix_destroy(toroid_matrix *matrix)
{
    if (matrix == nullptr) {
        return;
    }
    struct storage *storage = matrix->storage;
    runtime.matrices--;
    free(matrix);
    if (--storage->references > 0) {
        return;
    }
    const bool is_adopted = storage->whole.has_tile_layout;
    if (is_adopted) {
        /* Other matrices wait by unregistering their handles, which an adopted one does not. */
        footprint_wait_for_storage(storage);
    }
    shared_handles_free(storage);
    const int64_t tile_count = storage->tile_count[ROWS] * storage->tile_count[COLUMNS];
    for (int64_t i = 0; i < tile_count && !is_adopted && runtime_is_running(); i++) {
        if (storage_is_wrapped(storage)) {
            starpu_data_unregister(storage->tiles[i]);
        } else {
            /* Data on a device need not be written back. */
            starpu_data_unregister_no_coherency(storage->tiles[i]);
        }
    }
    free(storage->tiles);
    host_buffer_free(&storage->owned);
    runtime.host_bytes -= storage->host_bytes;
    context_release(storage->context);
    free(storage);
}
