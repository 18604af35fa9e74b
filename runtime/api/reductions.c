/* Dot products, norms and traces: each rank's part on the calling thread, and then their sum. */
#include <cblas.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "algos/layout/integers.h"
#include "algos/methods/methods.h"
#include "codelets/cpu/dispatch.h"
#include "runtime/base/precision.h"
#include "runtime/executor/call.h"
#include "runtime/executor/submission.h"
#include "runtime/objects/footprint.h"

static toroid_status check_arguments(const toroid_context *context, const char *x_name,
                                     const toroid_matrix *x, const toroid_matrix *y,
                                     const void *result)
{
    if (matrix_check_argument(context, x_name, x) != TOROID_SUCCESS ||
        matrix_check_argument(context, "y", y) != TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    if (result == nullptr) {
        return fail_argument("result is NULL on rank %d", context->rank);
    }
    const toroid_layout a = toroid_matrix_layout(x);
    const toroid_layout b = toroid_matrix_layout(y);
    if (a.rows != b.rows || a.columns != b.columns || a.precision != b.precision) {
        return fail_argument("x is %" PRId64 "x%" PRId64 " in precision '%c' but y is %" PRId64
                             "x%" PRId64 " in '%c'",
                             a.rows, a.columns, a.precision, b.rows, b.columns, b.precision);
    }
    return TOROID_SUCCESS;
}

static toroid_status agree_on_operands(toroid_context *context, const char *name,
                                       const char *x_name, const toroid_matrix *x,
                                       const toroid_matrix *y, const void *result)
{
    toroid_status status = context_enter(context, matrix_get_context(x != nullptr ? x : y), name);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    status = check_arguments(context, x_name, x, y, result);
    return context_agree(
        context, status,
        status == TOROID_SUCCESS ? 3 * matrix_compute_digest(x) + matrix_compute_digest(y) : 0);
}

constexpr int64_t BATCH_BYTES = 16 << 10;

/* Iterates over a rank's elements as contiguous vectors. Short columns are batched, since a kernel
 * call for each would cost more than its arithmetic. */
struct batch_iterator {
    const char *data;
    int64_t element_size, row_count, column_count, ld, next_column;
    alignas(64) char buffer[BATCH_BYTES];
};

static void start_batches(struct batch_iterator *batches, const toroid_matrix *matrix)
{
    matrix_synchronize(matrix, STARPU_R);
    batches->data = matrix_get_local_data(matrix);
    batches->element_size = toroid_element_size(matrix->storage->precision);
    batches->row_count = interval_length(matrix_get_local_range(matrix, ROWS));
    batches->column_count =
        batches->data != nullptr ? interval_length(matrix_get_local_range(matrix, COLUMNS)) : 0;
    batches->ld = matrix->storage->ld;
    batches->next_column = 0;
}

/* Returns the next batch and sets its `length` in elements, or returns NULL at the end. */
static const void *get_next_batch(struct batch_iterator *batches, int64_t *length)
{
    if (batches->next_column == batches->column_count) {
        return nullptr;
    }
    const int64_t height = batches->row_count * batches->element_size;
    const int64_t pitch = batches->ld * batches->element_size;
    const int64_t width =
        min64(max64(1, BATCH_BYTES / height), batches->column_count - batches->next_column);
    const char *first = batches->data + batches->next_column * pitch;
    batches->next_column += width;
    *length = width * batches->row_count;
    if (width == 1 || height == pitch) {
        return first;
    }
    for (int64_t j = 0; j < width; j++) {
        memcpy(batches->buffer + j * height, first + j * pitch, (size_t)height);
    }
    return batches->buffer;
}

static toroid_scalar compute_local_dot(const toroid_matrix *x, const toroid_matrix *y)
{
    const toroid_precision precision = x->storage->precision;
    const bool is_complex = precision_is_complex(precision);
    const enum precision index = precision_get_index(precision);
    struct batch_iterator left;
    struct batch_iterator right;
    start_batches(&left, x);
    start_batches(&right, y);
    toroid_scalar sum = {};
    int64_t length = 0;
    for (const void *batch; (batch = get_next_batch(&left, &length)) != nullptr;) {
        double term[2];
        const void *other = get_next_batch(&right, &(int64_t){});
        struct kernel_call gemv = {KERNEL_GEMV, index, .m = 1, .n = 1, .k = length, .alpha = 1};
        gemv.a = (struct array){(void *)batch, length, true, .conjugated = is_complex};
        gemv.b = (struct array){(void *)other, 1, .transposed = true};
        gemv.target = (struct array){term, .ld = 1};
        set_gemv_blocking(&gemv);
        cpu_run_kernel(&gemv);
        const toroid_scalar value = toroid_element_get(precision, term, 0);
        sum.real += value.real;
        sum.imaginary += value.imaginary;
    }
    return sum;
}

static bool views_are_aligned(const struct view *x, const struct view *y)
{
    return grids_are_equal(&x->grid, &y->grid) &&
           axes_are_aligned(&x->axis[ROWS], &y->axis[ROWS]) &&
           axes_are_aligned(&x->axis[COLUMNS], &y->axis[COLUMNS]);
}

/* Unless `*vector` is one array aligned with `reference`, points it at a new `*copy` that is. */
static toroid_status align_vector(const toroid_matrix **vector, const toroid_matrix *reference,
                                  toroid_matrix **copy)
{
    if (!(*vector)->view.has_tile_layout && views_are_aligned(&(*vector)->view, &reference->view)) {
        return TOROID_SUCCESS;
    }
    const toroid_layout layout = toroid_matrix_layout(reference);
    toroid_status status = toroid_matrix_create(reference->storage->context, &layout, copy);
    if (status == TOROID_SUCCESS) {
        status = copy_matrix(&method_direct, TOROID_NO_TRANSPOSE, *vector, *copy);
    }
    *vector = *copy;
    return status;
}

toroid_status toroid_dot(toroid_context *context, const toroid_matrix *x, const toroid_matrix *y,
                         toroid_scalar *result)
{
    toroid_matrix *copies[2] = {nullptr, nullptr};
    toroid_status status = agree_on_operands(context, __func__, "x", x, y, result);
    status = status != TOROID_SUCCESS ? status : align_vector(&x, x, &copies[0]);
    status = status != TOROID_SUCCESS ? status : align_vector(&y, x, &copies[1]);
    if (status == TOROID_SUCCESS) {
        *result = compute_local_dot(x, y);
        MPI_Allreduce(MPI_IN_PLACE, result, 2, MPI_DOUBLE, MPI_SUM, context->communicator);
    }
    toroid_matrix_destroy(copies[0]);
    toroid_matrix_destroy(copies[1]);
    return status;
}

/* In double precision, since BLAS would round a norm above FLT_MAX to infinity. */
static double sum_float_squares(const float *values, int64_t count)
{
    enum { LANE_COUNT = 16 };
    double sums[LANE_COUNT] = {};
    int64_t i = 0;
    for (; i + LANE_COUNT <= count; i += LANE_COUNT) {
        for (int lane = 0; lane < LANE_COUNT; lane++) {
            sums[lane] += (double)values[i + lane] * values[i + lane];
        }
    }
    double total = 0;
    for (; i < count; i++) {
        total += (double)values[i] * values[i];
    }
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        total += sums[lane];
    }
    return total;
}

/* The square of any double is within the result's range. */
static long double sum_squares(toroid_precision precision, const void *values, int64_t length)
{
    if (precision_is_single(precision)) {
        return sum_float_squares(values, precision_is_complex(precision) ? 2 * length : length);
    }
    const long double norm = precision == TOROID_DOUBLE ? cblas_dnrm2((int)length, values, 1)
                                                        : cblas_dznrm2((int)length, values, 1);
    return norm * norm;
}

toroid_status toroid_norm(toroid_context *context, const toroid_matrix *x, double *result)
{
    toroid_matrix *copy = nullptr;
    toroid_status status = agree_on_operands(context, __func__, "x", x, x, result);
    status = status != TOROID_SUCCESS ? status : align_vector(&x, x, &copy);
    if (status == TOROID_SUCCESS) {
        long double square = 0;
        struct batch_iterator batches = {};
        start_batches(&batches, x);
        int64_t length = 0;
        for (const void *batch; (batch = get_next_batch(&batches, &length)) != nullptr;) {
            square += sum_squares(x->storage->precision, batch, length);
        }
        MPI_Allreduce(MPI_IN_PLACE, &square, 1, MPI_LONG_DOUBLE, MPI_SUM, context->communicator);
        *result = (double)sqrtl(square);
    }
    toroid_matrix_destroy(copy);
    return status;
}

static toroid_scalar sum_local_diagonal(const toroid_matrix *a)
{
    const struct storage *storage = a->storage;
    const struct mask diagonal = view_make_mask(&a->view, storage->context->rank, DIAGONAL_BAND);
    const struct interval columns = matrix_get_local_range(a, COLUMNS);
    const int64_t *tile = storage->tiled.size;
    matrix_synchronize(a, STARPU_R);
    toroid_scalar sum = {};
    for (int64_t j = columns.begin; j < columns.end; j++) {
        const struct interval rows = mask_get_range(&diagonal, ROWS, j);
        for (int64_t i = rows.begin; i < rows.end; i++) {
            const void *data = storage->data;
            int64_t index = i + j * storage->ld;
            if (storage->whole.has_tile_layout) {
                auto pointer =
                    storage->tiled.tiles[i / tile[ROWS] + j / tile[COLUMNS] * storage->tiled.ld];
                data = pointer.data;
                index = i % tile[ROWS] + j % tile[COLUMNS] * pointer.ld;
            }
            const toroid_scalar value = toroid_element_get(storage->precision, data, index);
            sum = (toroid_scalar){sum.real + value.real, sum.imaginary + value.imaginary};
        }
    }
    return sum;
}

toroid_status toroid_diagonal_sum(toroid_context *context, const toroid_matrix *a,
                                  toroid_scalar *result)
{
    const toroid_status status = agree_on_operands(context, __func__, "A", a, a, result);
    if (status == TOROID_SUCCESS) {
        *result = sum_local_diagonal(a);
        MPI_Allreduce(MPI_IN_PLACE, result, 2, MPI_DOUBLE, MPI_SUM, context->communicator);
    }
    return status;
}
