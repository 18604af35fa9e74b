/* Translates descriptors, accepting nothing that PBLAS would reject. */
#include "frontends/scalapack/descriptor.h"

#include <string.h>

enum { BLOCK_CYCLIC_2D = 1, BLOCK_CYCLIC_2D_INB = 2, REPLICATED = -1 };

static bool is_in_bounds(int64_t start, int64_t length, int64_t size, bool empty)
{
    return start >= 0 && length >= 0 && size >= 0 && (empty || start + length <= size);
}

/* The 11-entry form has the first block's size (IMB, INB) before MB and NB. */
const int *descriptor_get_block_entries(const int *descriptor)
{
    return descriptor + (descriptor[0] == BLOCK_CYCLIC_2D_INB ? 6 : 4);
}

const char *submatrix_read(struct submatrix *submatrix, const struct grid *grid,
                           toroid_precision precision)
{
    const int *entries = submatrix->descriptor;
    if ((entries[0] != BLOCK_CYCLIC_2D && entries[0] != BLOCK_CYCLIC_2D_INB) ||
        entries[DESCRIPTOR_CONTEXT] != grid->blacs_context) {
        return INVALID_ARGUMENT;
    }
    const int *block_entries = descriptor_get_block_entries(entries);
    const toroid_layout layout = {
        .precision = precision,
        .rows = entries[2],
        .columns = entries[3],
        .first_rows = entries[4],
        .first_columns = entries[5],
        .block_rows = block_entries[0],
        .block_columns = block_entries[1],
        .source_row = block_entries[2],
        .source_column = block_entries[3],
    };
    toroid_window *window = &submatrix->window;
    const bool empty = window->rows == 0 || window->columns == 0;
    if (layout.first_rows < 1 || layout.first_columns < 1 || layout.block_rows < 1 ||
        layout.block_columns < 1 || layout.source_row < REPLICATED ||
        layout.source_column < REPLICATED || layout.source_row >= grid->size[0] ||
        layout.source_column >= grid->size[1] ||
        !is_in_bounds(window->row, window->rows, layout.rows, empty) ||
        !is_in_bounds(window->column, window->columns, layout.columns, empty)) {
        return INVALID_ARGUMENT;
    }
    submatrix->layout = layout;
    submatrix->ld = block_entries[4];
    if (empty) {
        /* PBLAS checks neither the offsets nor the array of an empty operand. */
        *window = (toroid_window){0, 0, window->rows, window->columns};
        submatrix->layout.rows = window->rows;
        submatrix->layout.columns = window->columns;
    }
    return layout.source_row == REPLICATED || layout.source_column == REPLICATED
               ? "a descriptor is replicated"
               : nullptr;
}

toroid_status submatrix_wrap(const struct submatrix *submatrix, toroid_context *context,
                             toroid_matrix **matrix)
{
    /* Toroid ignores the ld of a rank that owns nothing, but PBLAS requires ld >= 1. */
    return toroid_matrix_wrap_window(context, submatrix->ld >= 1 ? &submatrix->layout : nullptr,
                                     (void *)submatrix->data, submatrix->ld, submatrix->window,
                                     matrix);
}

bool is_same_submatrix(const struct submatrix *first, const struct submatrix *second,
                       const toroid_matrix *wrapped, const struct grid *grid)
{
    const size_t shared_entries = first->descriptor[0] == BLOCK_CYCLIC_2D_INB ? 10 : 8;
    if (first->descriptor[0] != second->descriptor[0] ||
        memcmp(first->descriptor, second->descriptor, shared_entries * sizeof(int)) != 0 ||
        memcmp(&first->window, &second->window, sizeof first->window) != 0) {
        return false;
    }
    /* The pointers are significant only on ranks that own elements. */
    int same = first->ld == second->ld &&
               (first->data == second->data || toroid_matrix_local(wrapped).data == nullptr);
    abort_on_mpi_error(
        MPI_Allreduce(MPI_IN_PLACE, &same, 1, MPI_INT, MPI_LAND, grid_get_communicator(grid)));
    return same;
}
