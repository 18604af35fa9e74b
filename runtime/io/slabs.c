/* Redistributes each round of slabs as a small matrix with geadd, or fills the matrix in place. */
#include "runtime/io/slabs.h"

#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "runtime/base/agreement.h"
#include "runtime/executor/submission.h"

/* Shorter runs are redistributed, since one read per run would be slower. */
enum { MIN_DIRECT_READ_ELEMENTS = 1 << 11 };

struct pass {
    const toroid_matrix *matrix;
    bool is_scatter, row_major;
    slab_callback *callback;
    void *user_data;
    int64_t size[2]; /* of the array in the file, read as column-major */
};

/* Each rank gets whole columns if they fit in a slab, and otherwise a row range of one column. */
static toroid_layout make_round_layout(const struct pass *pass)
{
    const struct storage *storage = pass->matrix->storage;
    const int ranks = storage->context->size;
    const int64_t rows = pass->size[ROWS];
    const bool whole_columns = rows <= SLAB_ELEMENTS && pass->size[COLUMNS] >= ranks;
    toroid_layout layout = {
        .precision = storage->precision,
        .grid_rows = whole_columns ? 1 : ranks,
        .grid_columns = whole_columns ? ranks : 1,
    };
    layout.block_rows = min64(SLAB_ELEMENTS, ceil_div(rows, layout.grid_rows));
    layout.block_columns =
        whole_columns ? min64(SLAB_ELEMENTS / rows, ceil_div(pass->size[COLUMNS], ranks)) : 1;
    layout.rows = layout.block_rows * layout.grid_rows;
    layout.columns = layout.block_columns * layout.grid_columns;
    return layout;
}

static toroid_status visit_slab(const struct pass *pass, const toroid_matrix *round,
                                const int64_t *origin)
{
    const toroid_local local = toroid_matrix_local(round);
    const int64_t row = origin[ROWS] + toroid_matrix_global_row(round, 0);
    const int64_t column = origin[COLUMNS] + toroid_matrix_global_column(round, 0);
    const struct slab slab = {row + column * pass->size[ROWS], local.rows * local.columns,
                              local.data};
    return agree(round->storage->context->communicator, pass->callback(&slab, pass->user_data), 0);
}

static toroid_status run_round(const struct pass *pass, const toroid_matrix *staging,
                               const int64_t *origin)
{
    toroid_matrix round = *staging;
    toroid_matrix window = *pass->matrix;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        struct axis *axis = &window.view.axis[dim ^ pass->row_major];
        const int64_t size = min64(staging->view.axis[dim].size, pass->size[dim] - origin[dim]);
        round.view.axis[dim].size = size;
        *axis = axis_make_window(axis, origin[dim], size);
    }
    const toroid_transpose transpose = pass->row_major ? TOROID_TRANSPOSE : TOROID_NO_TRANSPOSE;
    toroid_status status = pass->is_scatter ? visit_slab(pass, &round, origin) : TOROID_SUCCESS;
    if (status == TOROID_SUCCESS) {
        status = copy_matrix(&method_direct, transpose, pass->is_scatter ? &round : &window,
                             pass->is_scatter ? &window : &round);
    }
    return status == TOROID_SUCCESS && !pass->is_scatter ? visit_slab(pass, &round, origin)
                                                         : status;
}

static toroid_status run_pass(struct pass *pass)
{
    toroid_context *context = pass->matrix->storage->context;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        pass->size[dim] = pass->matrix->view.axis[dim ^ pass->row_major].size;
    }
    if (pass->size[ROWS] == 0 || pass->size[COLUMNS] == 0) {
        return TOROID_SUCCESS;
    }
    toroid_layout layout = make_round_layout(pass);
    const int64_t bytes =
        layout.block_rows * layout.block_columns * toroid_element_size(layout.precision);
    struct host_buffer buffer;
    const bool has_buffer =
        host_buffer_allocate(&buffer, bytes + context->size * (int64_t)sizeof(int));
    toroid_status status = check_allocated(has_buffer ? &buffer : nullptr, "the slab buffer");
    status = agree(context->communicator, status, 0);
    toroid_matrix *staging = nullptr;
    if (status == TOROID_SUCCESS) {
        /* Slabs are in rank order, which a grid embedded in a torus is not. */
        int *ranks = (int *)(buffer.data + bytes);
        for (int rank = 0; rank < context->size; rank++) {
            ranks[rank] = rank;
        }
        layout.ranks = ranks;
        status = toroid_matrix_wrap(context, &layout, buffer.data, layout.block_rows, &staging);
    }
    for (int64_t j = 0; j < pass->size[COLUMNS] && status == TOROID_SUCCESS; j += layout.columns) {
        for (int64_t i = 0; i < pass->size[ROWS] && status == TOROID_SUCCESS; i += layout.rows) {
            status = run_round(pass, staging, (int64_t[]){i, j});
        }
    }
    toroid_matrix_destroy(staging);
    host_buffer_free(&buffer);
    return status;
}

static toroid_status fill_in_place(toroid_matrix *matrix, slab_callback *fill, void *user_data)
{
    const struct axis *rows = &matrix->view.axis[ROWS];
    const int size = toroid_element_size(matrix->storage->precision);
    const toroid_local local = toroid_matrix_local(matrix);
    toroid_status status = TOROID_SUCCESS;
    for (int64_t j = 0; j < local.columns; j++) {
        const int64_t column_offset = toroid_matrix_global_column(matrix, j) * rows->size;
        for (int64_t i = 0; i < local.rows && status == TOROID_SUCCESS;) {
            const int64_t row = toroid_matrix_global_row(matrix, i);
            const struct slab slab = {column_offset + row,
                                      min64(axis_get_run_length(rows, row), SLAB_ELEMENTS),
                                      (char *)local.data + (i + j * local.ld) * size};
            status = fill(&slab, user_data);
            i += slab.count;
        }
    }
    return agree(matrix->storage->context->communicator, status, 0);
}

toroid_status slabs_scatter(toroid_matrix *matrix, bool row_major, slab_callback *fill,
                            void *user_data)
{
    const struct axis *rows = &matrix->view.axis[ROWS];
    if (!row_major && (rows->ranks == 1 ? rows->size : rows->block) >= MIN_DIRECT_READ_ELEMENTS) {
        return fill_in_place(matrix, fill, user_data);
    }
    return run_pass(&(struct pass){matrix, true, row_major, fill, user_data, {0, 0}});
}

toroid_status slabs_gather(const toroid_matrix *matrix, slab_callback *consume, void *user_data)
{
    return run_pass(&(struct pass){matrix, false, false, consume, user_data, {0, 0}});
}
