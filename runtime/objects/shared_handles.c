/* Gives all ranks' tiles a global numbering, and keeps StarPU-MPI's cache of them coherent. */
#include "runtime/objects/shared_handles.h"

#include <inttypes.h>
#include <starpu_mpi.h>
#include <stdlib.h>
#include <toroid/starpu.h>

#include "algos/layout/integers.h"
#include "runtime/platform/progress.h"
#include "runtime/platform/runtime_state.h"

/* The location of one row or column of the global tile array. */
struct dim_location {
    int coordinate;
    int64_t number; /* among the tiles at that grid coordinate */
    struct interval local;
};

static struct dim_location locate_in_dim(const struct view *whole, int dim, int64_t index)
{
    const struct axis *axis = &whole->axis[dim];
    const int coordinate = (int)((axis->source + index) % axis->ranks);
    const int64_t number = index / axis->ranks;
    return (struct dim_location){coordinate, number,
                                 axis_get_partition(axis, coordinate, whole->tile[dim], number)};
}

static int64_t count_tiles(const struct view *whole, int dim)
{
    const struct axis *axis = &whole->axis[dim];
    int64_t count = axis->ranks * ceil_div(axis_get_max_local_length(axis), whole->tile[dim]);
    while (count > 0 && interval_length(locate_in_dim(whole, dim, count - 1).local) == 0) {
        count--;
    }
    return count;
}

struct tile_location {
    struct dim_location row, column;
    int owner;           /* in the context */
    int64_t local_index; /* in the owner's tiles */
    bool is_empty;
};

static struct tile_location locate_tile(const struct storage *storage, int64_t index)
{
    const struct view *whole = &storage->whole;
    const int64_t ld = storage->shared_count[ROWS];
    const struct dim_location row = locate_in_dim(whole, ROWS, index % ld);
    const struct dim_location column = locate_in_dim(whole, COLUMNS, index / ld);
    return (struct tile_location){
        row, column, grid_get_rank(&whole->grid, ROWS, row.coordinate, column.coordinate),
        row.number + column.number * storage->tile_count[ROWS],
        interval_length(row.local) == 0 || interval_length(column.local) == 0};
}

static int64_t count_shared_tiles(const struct storage *storage)
{
    const int64_t *count = storage->shared_count;
    return storage->shared != nullptr ? count[ROWS] * count[COLUMNS] : 0;
}

static toroid_status allocate_shared(struct storage *storage)
{
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        storage->shared_count[dim] = count_tiles(&storage->whole, dim);
    }
    storage->shared = calloc((size_t)storage->shared_count[ROWS] + 1,
                             (size_t)(storage->shared_count[COLUMNS] + 1) * sizeof(void *));
    progress_share_thread();
    return check_allocated(storage->shared, "a matrix's tiles");
}

void toroid_matrix_tile_grid(const toroid_matrix *matrix, int64_t *rows, int64_t *columns)
{
    *rows = count_tiles(&matrix->storage->whole, ROWS);
    *columns = count_tiles(&matrix->storage->whole, COLUMNS);
}

static toroid_status check_publishable(const struct storage *storage, int64_t first_tag)
{
    if (storage->shared != nullptr) {
        return fail_state("the matrix is published or adopted already");
    }
    const double count =
        (double)count_tiles(&storage->whole, ROWS) * (double)count_tiles(&storage->whole, COLUMNS);
    const struct tags *tags = &runtime.tags;
    if (first_tag < 0 || (double)first_tag + count > 0x1p63 - 1024 ||
        (first_tag < tags->first ? (double)(tags->first - first_tag) < count
                                 : first_tag - tags->first < tags->count)) {
        return fail_argument(
            "first_tag is %" PRId64
            "; the %.0f tags from there on are out of range, or among Toroid's own",
            first_tag, count);
    }
    return TOROID_SUCCESS;
}

static void publish_tile(struct storage *storage, int64_t index, int64_t tag)
{
    const struct tile_location location = locate_tile(storage, index);
    starpu_data_handle_t *handle = &storage->shared[index];
    if (location.is_empty) {
        return;
    }
    if (location.owner == storage->context->rank) {
        *handle = storage->tiles[location.local_index];
    } else {
        const uint32_t rows = (uint32_t)interval_length(location.row.local);
        starpu_matrix_data_register(handle, -1, 0, rows, rows,
                                    (uint32_t)interval_length(location.column.local),
                                    (size_t)toroid_element_size(storage->precision));
    }
    starpu_mpi_data_register_comm(*handle, tag, storage->context->parent_ranks[location.owner],
                                  runtime.transport);
}

toroid_status toroid_matrix_publish(toroid_matrix *matrix, int64_t first_tag)
{
    if (matrix == nullptr) {
        return context_report_null(nullptr, __func__, "matrix");
    }
    struct storage *storage = matrix->storage;
    toroid_context *context = storage->context;
    toroid_status status = context_enter(context, nullptr, __func__);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    const bool was_shared = storage->shared != nullptr;
    status = check_publishable(storage, first_tag);
    status = context_agree(context, status != TOROID_SUCCESS ? status : allocate_shared(storage),
                           digest_add((uint64_t)storage->serial, &first_tag, sizeof first_tag));
    if (status != TOROID_SUCCESS && !was_shared) {
        free(storage->shared);
        storage->shared = nullptr;
    }
    for (int64_t i = 0; i < count_shared_tiles(storage) && status == TOROID_SUCCESS; i++) {
        publish_tile(storage, i, first_tag + i);
    }
    return status;
}

toroid_status toroid_matrix_tile_at(const toroid_matrix *matrix, int64_t row, int64_t column,
                                    toroid_tile *tile)
{
    if (matrix == nullptr || tile == nullptr) {
        return fail_argument("%s is NULL", matrix == nullptr ? "matrix" : "tile");
    }
    if (runtime_check_started() != TOROID_SUCCESS) {
        return TOROID_ERROR_STATE;
    }
    const struct storage *storage = matrix->storage;
    if (storage->shared == nullptr) {
        return fail_state("call toroid_matrix_publish to reach other ranks' tiles");
    }
    const int64_t *count = storage->shared_count;
    if (row < 0 || column < 0 || row >= count[ROWS] || column >= count[COLUMNS]) {
        return fail_argument("tile (%" PRId64 ", %" PRId64 ") is outside the %" PRId64 "x%" PRId64
                             " tile grid",
                             row, column, count[ROWS], count[COLUMNS]);
    }
    const int64_t index = row + column * count[ROWS];
    const struct tile_location location = locate_tile(storage, index);
    *tile = matrix_describe_tile(matrix, location.owner,
                                 (int64_t[]){location.row.number, location.column.number});
    tile->handle = storage->shared[index];
    return TOROID_SUCCESS;
}

/* Returns why the handle is invalid on its owner, or NULL if it is valid. */
static const char *check_handle(const struct storage *storage, const struct tile_location *location,
                                starpu_data_handle_t handle)
{
    if (handle == nullptr || starpu_data_get_interface_id(handle) != STARPU_MATRIX_INTERFACE_ID) {
        return "is NULL or not a matrix";
    }
    const struct starpu_matrix_interface *tile =
        starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM);
    if (tile->nx != interval_length(location->row.local) ||
        tile->ny != interval_length(location->column.local) ||
        tile->elemsize != (size_t)toroid_element_size(storage->precision)) {
        return "differs from its block in size or precision";
    }
    return starpu_data_get_home_node(handle) != STARPU_MAIN_RAM || tile->ld > INT32_MAX
               ? "is not registered with the program's main memory"
               : nullptr;
}

static toroid_status adopt_tile(struct storage *storage, int64_t index, starpu_data_handle_t handle)
{
    const struct tile_location location = locate_tile(storage, index);
    const bool is_local = location.owner == storage->context->rank;
    const char *error = is_local ? check_handle(storage, &location, handle) : nullptr;
    if (error == nullptr && handle != nullptr &&
        starpu_mpi_data_get_rank(handle) != storage->context->parent_ranks[location.owner]) {
        error = "has an owner that differs from the layout's";
    }
    if (error != nullptr) {
        return fail_argument("on rank %d, the handle of tile (%" PRId64 ", %" PRId64 ") %s",
                             storage->context->rank, index % storage->shared_count[ROWS],
                             index / storage->shared_count[ROWS], error);
    }
    storage->shared[index] = handle;
    if (is_local) {
        const struct starpu_matrix_interface *tile =
            starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM);
        storage->tiles[location.local_index] = handle;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
        char *data = (char *)tile->ptr;
        storage->tiled.tiles[location.local_index] = (struct tile_pointer){data, tile->ld, nullptr};
    }
    return TOROID_SUCCESS;
}

toroid_status shared_handles_adopt(struct storage *storage, const starpu_data_handle_t *handles)
{
    const struct view *whole = &storage->whole;
    const struct axis *axis = whole->axis;
    if (axis[ROWS].first != axis[ROWS].block || axis[COLUMNS].first != axis[COLUMNS].block) {
        return fail_argument("an adopted matrix's first block must be like the others");
    }
    const int64_t *count = storage->tile_count;
    struct tile_pointer *tiles = calloc((size_t)(count[ROWS] * count[COLUMNS]) + 1, sizeof *tiles);
    storage->tiled =
        (struct tiled_array){{whole->tile[ROWS], whole->tile[COLUMNS]}, count[ROWS], tiles};
    toroid_status status = check_allocated(tiles, "a matrix's tiles");
    status = status != TOROID_SUCCESS ? status : allocate_shared(storage);
    for (int64_t i = 0; i < count_shared_tiles(storage) && status == TOROID_SUCCESS; i++) {
        status = adopt_tile(storage, i, handles[i]);
    }
    return status;
}

void shared_handles_flush(const struct storage *storage)
{
    for (int64_t i = 0; i < count_shared_tiles(storage); i++) {
        if (storage->shared[i] != nullptr) {
            starpu_mpi_cache_flush(runtime.transport, storage->shared[i]);
        }
    }
}

void shared_handles_free(struct storage *storage)
{
    const int64_t count = storage->whole.has_tile_layout ? 0 : count_shared_tiles(storage);
    for (int64_t i = 0; i < count && runtime_is_running(); i++) {
        if (storage->shared[i] != nullptr &&
            locate_tile(storage, i).owner != storage->context->rank) {
            starpu_data_unregister(storage->shared[i]);
        }
    }
    free(storage->shared);
    free(storage->tiled.tiles);
}
