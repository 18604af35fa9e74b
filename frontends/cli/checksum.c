/* Sums a hash of each element's global index and bit pattern. */
#include "frontends/cli/checksum.h"

#include <string.h>

#include "frontends/cli/elements.h"

static uint64_t hash_element(uint64_t hash, const char *element, int parts, int size,
                             bool conjugated)
{
    for (int part = 0; part < parts; part++, element += size) {
        uint32_t bits32 = 0;
        uint64_t bits = 0;
        if (size == sizeof bits32) {
            memcpy(&bits32, element, sizeof bits32);
        } else {
            memcpy(&bits, element, sizeof bits);
        }
        const uint64_t sign = (uint64_t)(conjugated && part == 1) << (8 * size - 1);
        hash = mix_bits(mix_bits(hash) + ((bits | bits32) ^ sign));
    }
    return mix_bits(hash);
}

uint64_t compute_checksum(const toroid_matrix *matrix, toroid_transpose transpose, toroid_uplo uplo,
                          bool is_inside)
{
    const toroid_layout layout = toroid_matrix_layout(matrix);
    const toroid_local local = toroid_matrix_local(matrix);
    const int parts = is_real(layout.precision) ? 1 : 2;
    const int size = toroid_element_size(layout.precision);
    const bool untransposed = transpose == TOROID_NO_TRANSPOSE;
    const uint64_t op_row_count = untransposed ? layout.rows : layout.columns;
    uint64_t sum = 0;
    for (struct row_batch batch = {}; next_row_batch(matrix, &local, &batch);) {
        for (int64_t j = 0; j < local.columns; j++) {
            const int64_t column = toroid_matrix_global_column(matrix, j);
            const char *data = (const char *)local.data + (batch.first + j * local.ld) * size;
            for (int64_t i = 0; i < batch.count; i++) {
                const int64_t op_row = untransposed ? batch.global[i] : column;
                const int64_t op_column = untransposed ? column : batch.global[i];
                if (is_in_triangle(uplo, op_row, op_column) == is_inside) {
                    sum +=
                        hash_element(op_row + op_column * op_row_count + 1, data + i * size, parts,
                                     size / parts, transpose == TOROID_CONJUGATE_TRANSPOSE);
                }
            }
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}
