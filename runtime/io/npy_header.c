/* Parses and formats the Python dictionary at the start of a .npy file. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/precision.h"
#include "runtime/io/npy.h"

enum { MAX_HEADER_BYTES = 1 << 16 };

static const char NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\n");
}

/* Returns the text after `key` and its colon, or "" if the key is missing. */
static const char *find_value(const char *dictionary, const char *key)
{
    const char *found = strstr(dictionary, key);
    found = found != nullptr ? skip_spaces(found + strlen(key)) : "";
    return *found == ':' ? skip_spaces(found + 1) : "";
}

static toroid_status parse_type(const char *path, const char *text, struct header *header)
{
    static const char *const supported[] = {"f2'", "f4'", "f8'", "c8'", "c16'", "i1'", "i2'",
                                            "i4'", "i8'", "u1'", "u2'", "u4'",  "u8'", "b1'"};
    if (*text != '\'') {
        return file_fail(path, 0,
                         *text == '[' ? "has a structured dtype"
                                      : "the NumPy header has no valid 'descr'");
    }
    const bool has_order = text[1] != '\0' && strchr("<>|=", text[1]) != nullptr;
    const char *code = text + 1 + has_order;
    for (size_t i = 0; i < sizeof supported / sizeof *supported; i++) {
        if (strncmp(code, supported[i], strlen(supported[i])) == 0) {
            const int size = (int)strtol(code + 1, nullptr, 10);
            header->npy.kind = *code;
            header->npy.item_size = size;
            header->npy.swapped = (text[1] == '<' || text[1] == '>') && text[1] != NATIVE_ORDER;
            header->precision = make_precision(
                (*code == 'f' && size <= 4) || (*code == 'c' && size == 8), *code == 'c');
            return TOROID_SUCCESS;
        }
    }
    return file_fail(path, 0,
                     "has element type '%.*s'; it must be boolean, integer, or real or complex of "
                     "at most double precision",
                     (int)(strcspn(text + 1, "'") % 32), text + 1);
}

static toroid_status parse_shape(const char *path, const char *text, struct header *header)
{
    int64_t size[2] = {1, 1};
    int dimensions = 0;
    bool valid = *text == '(';
    for (text = skip_spaces(text + valid); valid && *text != ')'; dimensions++) {
        char *end = nullptr;
        errno = 0;
        size[dimensions % 2] = strtoll(text, &end, 10);
        valid = isdigit((unsigned char)*text) && errno == 0;
        text = skip_spaces(end + (*end == 'L'));
        valid = valid && (*text == ',' || *text == ')');
        text = skip_spaces(text + (*text == ','));
    }
    if (!valid) {
        return file_fail(path, 0, "the NumPy header has no valid 'shape'");
    }
    if (dimensions > 2) {
        return file_fail(path, 0, "has %d dimensions; a matrix has at most 2", dimensions);
    }
    header->npy.one_dimensional = dimensions == 1;
    header->rows = size[ROWS];
    header->columns = size[COLUMNS];
    return TOROID_SUCCESS;
}

static toroid_status parse_header(const struct file *file, char *dictionary, struct header *header)
{
    for (char *quote = dictionary; (quote = strchr(quote, '"')) != nullptr;) {
        *quote = '\'';
    }
    if (parse_type(file->path, find_value(dictionary, "'descr'"), header) != TOROID_SUCCESS ||
        parse_shape(file->path, find_value(dictionary, "'shape'"), header) != TOROID_SUCCESS) {
        return TOROID_ERROR_FILE;
    }
    const char *order = find_value(dictionary, "'fortran_order'");
    header->npy.row_major = strncmp(order, "False", 5) == 0;
    if (!header->npy.row_major && strncmp(order, "True", 4) != 0) {
        return file_fail(file->path, 0, "the NumPy header has no valid 'fortran_order'");
    }
    const double bytes = (double)header->rows * (double)header->columns * header->npy.item_size;
    if (file->size == UNKNOWN_FILE_SIZE && bytes > 0x1p62) {
        return file_fail(file->path, 0, "a %" PRId64 "x%" PRId64 " matrix is too large to allocate",
                         header->rows, header->columns);
    }
    if (bytes > (double)(file->size - header->data_offset)) {
        return file_fail(file->path, 0,
                         "is truncated: a %" PRId64 "x%" PRId64 " array takes %.15g bytes, and "
                         "only %" PRId64 " follow the header",
                         header->rows, header->columns, bytes, file->size - header->data_offset);
    }
    return TOROID_SUCCESS;
}

toroid_status npy_read_header(struct file *file, struct header *header)
{
    unsigned char start[NPY_MAGIC_SIZE + 6] = {};
    const bool has_prefix = fread(start, sizeof start, 1, file->stream) == 1;
    const int version = start[NPY_MAGIC_SIZE];
    if (has_prefix && (version < 1 || version > 3)) {
        return file_fail(file->path, 0, "has .npy version %d; 1 to 3 are supported", version);
    }
    const int prefix = NPY_MAGIC_SIZE + 2 + (version == 1 ? 2 : 4);
    size_t length = 0;
    for (int i = prefix - 1; i >= NPY_MAGIC_SIZE + 2; i--) {
        length = length << 8 | start[i];
    }
    if (length > MAX_HEADER_BYTES) {
        return file_fail(file->path, 0, "its NumPy header declares %zu bytes; the limit is %d",
                         length, MAX_HEADER_BYTES);
    }
    char dictionary[MAX_HEADER_BYTES + 1];
    if (!has_prefix || fseek(file->stream, prefix, SEEK_SET) != 0 ||
        fread(dictionary, 1, length, file->stream) != length) {
        return file_fail(file->path, 0, "is truncated within its NumPy header");
    }
    dictionary[length] = '\0';
    header->data_offset = prefix + (int64_t)length;
    return parse_header(file, dictionary, header);
}

void npy_format_header(const toroid_layout *layout, char text[NPY_HEADER_SIZE])
{
    const int prefix = NPY_MAGIC_SIZE + 4;
    char columns[24] = "";
    if (!layout->one_dimensional || layout->columns != 1) {
        snprintf(columns, sizeof columns, " %" PRId64, layout->columns);
    }
    const int length = snprintf(
        text, NPY_HEADER_SIZE,
        NPY_MAGIC "\1%c%c%c{'descr': '%c%c%d', 'fortran_order': True, 'shape': (%" PRId64 ",%s), }",
        0, NPY_HEADER_SIZE - prefix, 0, NATIVE_ORDER,
        precision_is_complex(layout->precision) ? 'c' : 'f', toroid_element_size(layout->precision),
        layout->rows, columns);
    memset(text + length, ' ', (size_t)(NPY_HEADER_SIZE - length));
    text[NPY_HEADER_SIZE - 1] = '\n';
}
