/* Writes a matrix as a general Matrix Market array, each rank formatting its own slabs. */
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/agreement.h"
#include "runtime/base/precision.h"
#include "runtime/io/decimal.h"
#include "runtime/io/market.h"
#include "runtime/io/slabs.h"

enum { MAX_ENTRY_BYTES = 2 * (MAX_DECIMAL_LENGTH + 1) };

struct writer {
    struct file *file;
    const struct storage *storage;
    int64_t size;
};

/* 17 digits round-trip a double, and therefore also a float that is read as either type. */
static int64_t format_slab(toroid_precision precision, const struct slab *slab, char *text)
{
    char *end = text;
    for (int64_t i = 0; i < slab->count; i++) {
        const toroid_scalar value = toroid_element_get(precision, slab->data, i);
        end = decimal_print(end, value.real);
        if (precision_is_complex(precision)) {
            *end++ = ' ';
            end = decimal_print(end, value.imaginary);
        }
        *end++ = '\n';
    }
    return end - text;
}

static toroid_status write_slab(const struct slab *slab, void *user_data)
{
    struct writer *writer = user_data;
    MPI_Comm communicator = writer->storage->context->communicator;
    char *text = malloc((size_t)slab->count * MAX_ENTRY_BYTES + 1);
    const int64_t bytes = text != nullptr ? format_slab(writer->storage->precision, slab, text) : 0;
    int64_t end = 0;
    int64_t total = 0;
    MPI_Scan(&bytes, &end, 1, MPI_INT64_T, MPI_SUM, communicator);
    MPI_Allreduce(&bytes, &total, 1, MPI_INT64_T, MPI_SUM, communicator);
    const toroid_status status =
        text != nullptr ? file_write(writer->file, writer->size + end - bytes, text, bytes)
                        : fail_memory("out of memory for the text buffer");
    writer->size += total;
    free(text);
    return status;
}

toroid_status market_write(struct file *file, const toroid_matrix *matrix)
{
    const toroid_context *context = matrix->storage->context;
    const toroid_layout layout = toroid_matrix_layout(matrix);
    decimal_init();
    char header[128];
    const int length = snprintf(
        header, sizeof header,
        "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
        precision_is_complex(layout.precision) ? "complex" : "real", layout.rows, layout.columns);
    const toroid_status status = agree(
        context->communicator, file_write(file, 0, header, context->rank == 0 ? length : 0), 0);
    struct writer writer = {file, matrix->storage, length};
    return status != TOROID_SUCCESS ? status : slabs_gather(matrix, write_slab, &writer);
}
