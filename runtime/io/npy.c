/* Reads and writes the array of a .npy file, converting its elements. */
#include "runtime/io/npy.h"

#include <math.h>
#include <string.h>

#include "algos/layout/integers.h"
#include "runtime/base/agreement.h"
#include "runtime/base/precision.h"
#include "runtime/io/slabs.h"

enum { CONVERSION_BYTES = 1 << 16 };

struct transfer {
    struct file *file;
    const struct header *header;
    toroid_precision precision;
};

static double decode_half(uint16_t bits)
{
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double magnitude = ldexp(exponent > 0 ? fraction + 1024 : 2 * fraction, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction != 0 ? NAN : INFINITY;
    }
    return bits >> 15 ? -magnitude : magnitude;
}

static double decode_number(const struct header *header, const unsigned char *bytes, int size)
{
    const bool little_endian = (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) != header->npy.swapped;
    const char kind = header->npy.kind;
    const bool negative = kind == 'i' && bytes[little_endian ? size - 1 : 0] >= 128;
    union {
        uint64_t bits;
        int64_t integer;
        double real;
    } raw = {negative ? UINT64_MAX : 0};
    for (int i = 0; i < size; i++) {
        raw.bits = raw.bits << 8 | bytes[little_endian ? size - 1 - i : i];
    }
    const union {
        uint32_t bits;
        float real;
    } single = {(uint32_t)raw.bits};
    switch (kind) {
    case 'b':
        return raw.bits != 0;
    case 'i':
        return (double)raw.integer;
    case 'u':
        return (double)raw.bits;
    default:
        return size == 2 ? decode_half((uint16_t)raw.bits) : (size == 4 ? single.real : raw.real);
    }
}

static toroid_scalar decode_item(const struct header *header, const unsigned char *item)
{
    if (header->npy.kind != 'c') {
        return toroid_real(decode_number(header, item, header->npy.item_size));
    }
    const int size = header->npy.item_size / 2;
    return (toroid_scalar){decode_number(header, item, size),
                           decode_number(header, item + size, size)};
}

static toroid_status read_slab(const struct slab *slab, void *user_data)
{
    const struct transfer *transfer = user_data;
    const struct header *header = transfer->header;
    const int64_t size = header->npy.item_size;
    const int64_t offset = header->data_offset + slab->first * size;
    if (strchr("fc", header->npy.kind) != nullptr && !header->npy.swapped &&
        header->precision == transfer->precision &&
        size == toroid_element_size(transfer->precision)) {
        return file_read(transfer->file, offset, slab->data, slab->count * size);
    }
    unsigned char raw[CONVERSION_BYTES];
    for (int64_t done = 0; done < slab->count; done += CONVERSION_BYTES / size) {
        const int64_t count = min64(CONVERSION_BYTES / size, slab->count - done);
        if (file_read(transfer->file, offset + done * size, raw, count * size) != TOROID_SUCCESS) {
            return TOROID_ERROR_FILE;
        }
        for (int64_t i = 0; i < count; i++) {
            const toroid_scalar value = decode_item(header, raw + i * size);
            if (precision_overflows(transfer->precision, value)) {
                return file_fail(transfer->file->path, 0,
                                 "holds a value too large for single precision");
            }
            toroid_element_set(transfer->precision, slab->data, done + i, value);
        }
    }
    return TOROID_SUCCESS;
}

toroid_status npy_read(struct file *file, const struct header *header, toroid_matrix *matrix)
{
    /* A vector has the same layout in either order; select the order with the longer runs. */
    const bool is_vector = header->rows == 1 || header->columns == 1;
    const bool row_major = is_vector ? header->rows == 1 : header->npy.row_major;
    return slabs_scatter(matrix, row_major, read_slab,
                         &(struct transfer){file, header, matrix->storage->precision});
}

static toroid_status write_slab(const struct slab *slab, void *user_data)
{
    const struct transfer *transfer = user_data;
    const int64_t size = toroid_element_size(transfer->precision);
    return file_write(transfer->file, NPY_HEADER_SIZE + slab->first * size, slab->data,
                      slab->count * size);
}

toroid_status npy_write(struct file *file, const toroid_matrix *matrix)
{
    const toroid_context *context = matrix->storage->context;
    const toroid_layout layout = toroid_matrix_layout(matrix);
    char text[NPY_HEADER_SIZE];
    npy_format_header(&layout, text);
    const toroid_status status = agree(
        context->communicator, file_write(file, 0, text, context->rank == 0 ? sizeof text : 0), 0);
    struct transfer transfer = {file, nullptr, layout.precision};
    return status != TOROID_SUCCESS ? status : slabs_gather(matrix, write_slab, &transfer);
}
