/* The padded slab exchange. Read as column-major, the matrix has `columns` rows; its column slabs
 * are blocks of w rows on a p x 1 grid, and its row slabs blocks of v columns on a 1 x p grid. */
#include <inttypes.h>
#include <string.h>

#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "runtime/executor/submission.h"

/* A buffer, as a column-major array. */
struct buffer {
    toroid_layout layout;
    int64_t ld, columns;
};

static struct buffer describe_buffer(const toroid_slabs *slabs, int ranks, bool row_slab)
{
    const int64_t w = ceil_div(slabs->columns, ranks);
    const int64_t v = ceil_div(slabs->rows, ranks);
    const toroid_layout layout = {
        .precision = slabs->precision != 0 ? slabs->precision : TOROID_DOUBLE,
        .rows = slabs->columns,
        .columns = slabs->rows,
        .block_rows = w,
        .block_columns = v,
        .grid_rows = row_slab ? 1 : ranks,
        .grid_columns = row_slab ? ranks : 1,
    };
    return (struct buffer){layout, row_slab ? ranks * w : w, row_slab ? v : ranks * v};
}

static toroid_status check_slabs(const toroid_slabs *slabs, int ranks, const char *input,
                                 const char *output)
{
    if (slabs == nullptr) {
        return fail_argument("slabs is NULL");
    }
    if (min64(slabs->rows, slabs->columns) < 0 ||
        max64(slabs->rows, slabs->columns) > INT32_MAX - ranks) {
        return fail_argument("slabs->rows is %" PRId64 " and slabs->columns is %" PRId64
                             "; each must be from 0 to %d",
                             slabs->rows, slabs->columns, INT32_MAX - ranks);
    }
    const struct buffer buffer = describe_buffer(slabs, ranks, true);
    const double bytes =
        (double)buffer.ld * (double)buffer.columns * toroid_element_size(buffer.layout.precision);
    if (bytes > 0 && (input == nullptr || output == nullptr)) {
        return fail_argument("%s is NULL", input == nullptr ? "input" : "output");
    }
    const intmax_t distance = imaxabs((intptr_t)input - (intptr_t)output);
    return (double)distance < bytes ? fail_argument("input overlaps output") : TOROID_SUCCESS;
}

static void clear_padding(const struct buffer *buffer, char *data, const toroid_matrix *matrix)
{
    const toroid_local local = toroid_matrix_local(matrix);
    const int64_t size = toroid_element_size(buffer->layout.precision);
    for (int64_t j = local.rows < buffer->ld ? 0 : local.columns; j < buffer->columns; j++) {
        const int64_t used = j < local.columns ? local.rows : 0;
        memset(data + (used + j * buffer->ld) * size, 0, (size_t)((buffer->ld - used) * size));
    }
}

toroid_status toroid_exchange_slabs(toroid_context *context, const toroid_slabs *slabs,
                                    const void *input, void *output)
{
    toroid_status status = context_enter(context, nullptr, __func__);
    if (status == TOROID_SUCCESS) {
        status = context_agree(context, check_slabs(slabs, context->size, input, output), 0);
    }
    if (status != TOROID_SUCCESS) {
        return status;
    }
    const struct buffer from = describe_buffer(slabs, context->size, slabs->to_columns);
    const struct buffer to = describe_buffer(slabs, context->size, !slabs->to_columns);
    toroid_matrix *source = nullptr;
    toroid_matrix *target = nullptr;
    status = toroid_matrix_wrap(context, &from.layout, (void *)input, from.ld, &source);
    if (status == TOROID_SUCCESS) {
        status = toroid_matrix_wrap(context, &to.layout, output, to.ld, &target);
    }
    if (status == TOROID_SUCCESS) {
        status = copy_matrix(&method_alltoall, TOROID_NO_TRANSPOSE, source, target);
    }
    if (status == TOROID_SUCCESS && to.ld > 0) {
        clear_padding(&to, output, target);
    }
    toroid_matrix_destroy(source);
    toroid_matrix_destroy(target);
    return status;
}
