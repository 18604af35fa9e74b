/* Fills matrices with reproducible random numbers, and reads their diagonals. */
#include "frontends/cli/elements.h"

#include <math.h>

double get_random_element(int seed, int64_t row, int64_t column)
{
    const uint64_t stream = mix_bits(((uint64_t)column << 8) + (uint64_t)seed + 1);
    return (double)(int64_t)mix_bits(mix_bits(stream + (uint64_t)row)) * 0x1p-63;
}

bool next_row_batch(const toroid_matrix *matrix, const toroid_local *local, struct row_batch *batch)
{
    batch->first += batch->count;
    for (batch->count = 0;
         batch->count < ROW_BATCH_SIZE && batch->first + batch->count < local->rows;
         batch->count++) {
        batch->global[batch->count] = toroid_matrix_global_row(matrix, batch->first + batch->count);
    }
    return batch->count > 0 && local->columns > 0;
}

void fill_random(const toroid_matrix *matrix, int seed)
{
    const toroid_precision precision = toroid_matrix_layout(matrix).precision;
    const toroid_local local = toroid_matrix_local(matrix);
    /* A complex column is filled as a real one of twice the length. */
    const int shift = is_real(precision) ? 0 : 1;
    for (struct row_batch batch = {}; next_row_batch(matrix, &local, &batch);) {
        for (int64_t j = 0; j < local.columns; j++) {
            const int64_t column = toroid_matrix_global_column(matrix, j);
            const int64_t start = (batch.first + j * local.ld) << shift;
            for (int64_t i = 0; i < batch.count << shift; i++) {
                const double value = get_random_element(
                    seed, (batch.global[i >> shift] << shift) + (i & shift), column);
                if (is_single(precision)) {
                    ((float *)local.data)[start + i] = (float)value;
                } else {
                    ((double *)local.data)[start + i] = value;
                }
            }
        }
    }
}

bool has_real_diagonal(const toroid_matrix *matrix)
{
    const toroid_precision precision = toroid_matrix_layout(matrix).precision;
    const toroid_local local = toroid_matrix_local(matrix);
    int is_real_everywhere = true;
    /* Global indices increase with local ones, so a merge finds the diagonal. */
    for (int64_t i = 0, j = 0; i < local.rows && j < local.columns;) {
        const int64_t offset =
            toroid_matrix_global_row(matrix, i) - toroid_matrix_global_column(matrix, j);
        is_real_everywhere &=
            offset != 0 || get_local_element(precision, &local, i, j).imaginary == 0;
        i += offset <= 0;
        j += offset >= 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, &is_real_everywhere, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return is_real_everywhere;
}

void make_well_conditioned(const toroid_matrix *matrix)
{
    const toroid_layout layout = toroid_matrix_layout(matrix);
    const toroid_local local = toroid_matrix_local(matrix);
    /* A random triangle of variance v has a 2-norm near sqrt(e v n), and v is at most 2/3. So this
     * scale gives a norm near 0.7 or below, and updates remain large enough for the check. */
    const double scale = 0.5 / sqrt((double)layout.rows);
    for (struct row_batch batch = {}; next_row_batch(matrix, &local, &batch);) {
        for (int64_t j = 0; j < local.columns; j++) {
            const int64_t column = toroid_matrix_global_column(matrix, j);
            for (int64_t i = 0; i < batch.count; i++) {
                const int64_t index = batch.first + i + j * local.ld;
                toroid_scalar value = toroid_element_get(layout.precision, local.data, index);
                if (batch.global[i] == column) {
                    value.real += copysign(1.5, value.real);
                } else {
                    value = (toroid_scalar){scale * value.real, scale * value.imaginary};
                }
                toroid_element_set(layout.precision, local.data, index, value);
            }
        }
    }
}
