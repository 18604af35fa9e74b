/* Locates a rank's local elements and tiles in a matrix. */
#include "runtime/objects/matrix.h"

#include <inttypes.h>

#include "runtime/objects/layout.h"
#include "runtime/platform/runtime_state.h"

struct tile_span matrix_get_tile_span(const toroid_matrix *matrix)
{
    struct tile_span span = {.count = 1, .ld = matrix->storage->tile_count[ROWS]};
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        span.dim[dim] =
            view_get_tile_range(&matrix->view, dim, matrix_get_local_range(matrix, dim));
        span.count *= interval_length(span.dim[dim]);
    }
    return span;
}

int64_t tile_span_get_index(const struct tile_span *span, int64_t number)
{
    const int64_t rows = interval_length(span->dim[ROWS]);
    return span->dim[ROWS].begin + number % rows +
           (span->dim[COLUMNS].begin + number / rows) * span->ld;
}

toroid_layout toroid_matrix_layout(const toroid_matrix *matrix)
{
    toroid_layout layout = make_public_layout(matrix->storage->precision, &matrix->view);
    layout.one_dimensional = matrix->storage->one_dimensional;
    return layout;
}

char *matrix_get_local_data(const toroid_matrix *matrix)
{
    const struct storage *storage = matrix->storage;
    const struct interval rows = matrix_get_local_range(matrix, ROWS);
    const struct interval columns = matrix_get_local_range(matrix, COLUMNS);
    if (storage->whole.has_tile_layout || interval_length(rows) == 0 ||
        interval_length(columns) == 0) {
        return nullptr;
    }
    return storage->data +
           (rows.begin + columns.begin * storage->ld) * toroid_element_size(storage->precision);
}

static int64_t get_global_index(const toroid_matrix *matrix, int dim, int64_t local)
{
    const struct axis *axis = &matrix->view.axis[dim];
    const int owner = grid_get_coordinate(&matrix->view.grid, matrix->storage->context->rank, dim);
    return axis_get_global_index(axis, owner, axis_get_local_index(axis, owner, 0) + local);
}

int64_t toroid_matrix_global_row(const toroid_matrix *matrix, int64_t local_row)
{
    return get_global_index(matrix, ROWS, local_row);
}

int64_t toroid_matrix_global_column(const toroid_matrix *matrix, int64_t local_column)
{
    return get_global_index(matrix, COLUMNS, local_column);
}

int64_t toroid_matrix_tile_count(const toroid_matrix *matrix)
{
    return matrix_get_tile_span(matrix).count;
}

toroid_tile matrix_describe_tile(const toroid_matrix *matrix, int rank, const int64_t *indices)
{
    const struct view *view = &matrix->view;
    int64_t local[2];
    int64_t global[2];
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const int64_t first = indices[dim] * view->tile[dim];
        local[dim] = first - view_get_local_range(view, rank, dim).begin;
        global[dim] = axis_get_global_index(&view->axis[dim],
                                            grid_get_coordinate(&view->grid, rank, dim), first);
    }
    const int owner = matrix->storage->context->parent_ranks[rank];
    return (toroid_tile){nullptr,         local[ROWS],       local[COLUMNS], global[ROWS],
                         global[COLUMNS], runtime.transport, owner};
}

toroid_status toroid_matrix_tile(const toroid_matrix *matrix, int64_t number, toroid_tile *tile)
{
    if (matrix == nullptr || tile == nullptr) {
        return fail_argument("%s is NULL", matrix == nullptr ? "matrix" : "tile");
    }
    if (runtime_check_started() != TOROID_SUCCESS) {
        return TOROID_ERROR_STATE;
    }
    const struct tile_span span = matrix_get_tile_span(matrix);
    if (number < 0 || number >= span.count) {
        return fail_argument("number is %" PRId64 ", but this rank has %" PRId64
                             " tiles of the matrix",
                             number, span.count);
    }
    const int64_t index = tile_span_get_index(&span, number);
    *tile = matrix_describe_tile(matrix, matrix->storage->context->rank,
                                 (int64_t[]){index % span.ld, index / span.ld});
    tile->handle = matrix->storage->tiles[index];
    matrix->storage->handles_exported = true;
    return TOROID_SUCCESS;
}

uint64_t matrix_compute_digest(const toroid_matrix *matrix)
{
    /* The serial number identifies the layout, which was agreed when the matrix was created. */
    const struct axis *axis = matrix->view.axis;
    const int64_t fields[] = {matrix->storage->serial, axis[ROWS].offset, axis[ROWS].size,
                              axis[COLUMNS].offset, axis[COLUMNS].size};
    return digest_add(0, fields, sizeof fields);
}
