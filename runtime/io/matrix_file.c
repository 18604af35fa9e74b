/* Selects a file's format, by content for reading and by suffix for writing. */
#include <string.h>
#include <strings.h>

#include "runtime/base/agreement.h"
#include "runtime/base/precision.h"
#include "runtime/io/market.h"
#include "runtime/io/npy.h"
#include "runtime/io/output.h"
#include "runtime/io/text.h"
#include "runtime/io/trace_path.h"

static const struct format npy = {".npy", npy_read_header, npy_read, npy_write};
static const struct format market = {".mtx", market_read_header, market_read, market_write};

struct input_file {
    struct file file;
    const struct format *format;
    struct header header;
};

static uint64_t hash_path(const char *path)
{
    return path != nullptr ? digest_add(0, path, strlen(path)) : 0;
}

static toroid_status read_header(struct input_file *input)
{
    char magic[NPY_MAGIC_SIZE + 1] = "";
    if (fread(magic, 1, NPY_MAGIC_SIZE, input->file.stream) == 0) {
        return file_fail(input->file.path, 0, "is empty");
    }
    if (fseek(input->file.stream, 0, SEEK_SET) != 0) {
        return file_fail(input->file.path, 0, "cannot seek to offset 0");
    }
    if (strncmp(magic, "\xff\xfe", 2) == 0 || strncmp(magic, "\xfe\xff", 2) == 0) {
        return file_fail(input->file.path, 0, "is UTF-16 text; save it as UTF-8");
    }
    input->format = strcmp(magic, NPY_MAGIC) == 0 ? &npy : &market;
    return input->format->read_header(&input->file, &input->header);
}

static toroid_status open_locally(struct input_file *input, const char *path)
{
    toroid_status status = check_not_trace_path(path);
    status = status != TOROID_SUCCESS ? status : file_open_input(&input->file, path);
    if (status == TOROID_SUCCESS && (status = read_header(input)) != TOROID_SUCCESS) {
        /* If the archive is corrupt, that replaces the parser's message. */
        file_verify(&input->file);
    }
    return status;
}

/* Collective. `null_parameter` names the public function's output parameter if that is NULL. */
static toroid_status open_input(toroid_context *context, const char *function, const char *path,
                                const char *null_parameter, struct input_file *input)
{
    *input = (struct input_file){};
    toroid_status status = context_enter(context, nullptr, function);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    if (path == nullptr || null_parameter != nullptr) {
        status = fail_argument("%s is NULL on rank %d", path == nullptr ? "path" : null_parameter,
                               context->rank);
    } else {
        status = open_locally(input, path);
    }
    const int64_t metadata[] = {input->file.size, input->header.data_offset, input->header.rows,
                                input->header.columns, input->header.precision};
    return context_agree(context, status, digest_add(hash_path(path), metadata, sizeof metadata));
}

toroid_status toroid_file_describe(toroid_context *context, const char *path, toroid_layout *layout)
{
    struct input_file input;
    const toroid_status status =
        open_input(context, __func__, path, layout == nullptr ? "layout" : nullptr, &input);
    file_close(&input.file);
    if (status == TOROID_SUCCESS) {
        layout->one_dimensional = input.header.npy.one_dimensional;
        layout->rows = input.header.rows;
        layout->columns = input.header.columns;
        layout->precision = input.header.precision;
    }
    return status;
}

static toroid_status read_matrix(toroid_context *context, struct input_file *input,
                                 toroid_layout layout, toroid_matrix **matrix)
{
    const struct header *header = &input->header;
    layout.rows = header->rows;
    layout.columns = header->columns;
    layout.precision = layout.precision != 0 ? layout.precision : header->precision;
    toroid_status status = toroid_matrix_create(context, &layout, matrix);
    if (status != TOROID_SUCCESS) {
        set_file_message(input->file.path, 0, "%s", toroid_error_message());
        return status;
    }
    if (precision_is_complex(header->precision) && !precision_is_complex(layout.precision)) {
        return file_fail(input->file.path, 0, "is complex, but precision '%c' is real",
                         layout.precision);
    }
    const locale_t previous = text_enter_locale();
    status = input->format->read(&input->file, header, *matrix);
    text_leave_locale(previous);
    if (input->file.decompressor == nullptr) {
        return status;
    }
    /* A checksum error takes precedence, since it is the cause of any parse error. */
    const toroid_status integrity = agree(context->communicator, file_verify(&input->file), 0);
    return integrity != TOROID_SUCCESS ? integrity : status;
}

toroid_status toroid_matrix_read(toroid_context *context, const char *path,
                                 const toroid_layout *layout, toroid_matrix **matrix)
{
    struct input_file input;
    toroid_matrix *result = nullptr;
    toroid_status status =
        open_input(context, __func__, path, matrix == nullptr ? "matrix" : nullptr, &input);
    if (status == TOROID_SUCCESS) {
        status =
            read_matrix(context, &input, layout != nullptr ? *layout : (toroid_layout){0}, &result);
    }
    file_close(&input.file);
    if (status != TOROID_SUCCESS) {
        toroid_matrix_destroy(result);
        result = nullptr;
    }
    if (matrix != nullptr) {
        *matrix = result;
    }
    return status;
}

static toroid_status check_output_path(const char *path, const struct format **format)
{
    if (path == nullptr) {
        return fail_argument("path is NULL");
    }
    const char *suffix = strrchr(path, '.');
    *format = suffix != nullptr && strcasecmp(suffix, npy.suffix) == 0 ? &npy : &market;
    if (suffix == nullptr || strcasecmp(suffix, (*format)->suffix) != 0) {
        return file_fail(path, 0, "the name must end in .npy or .mtx, which selects the format");
    }
    return check_not_trace_path(path);
}

/* If `matrix` is nullptr, only creates and removes the temporary file. */
static toroid_status write_file(toroid_context *context, const char *path,
                                const toroid_matrix *matrix, toroid_status status)
{
    const struct format *format = nullptr;
    status = status != TOROID_SUCCESS ? status : check_output_path(path, &format);
    status = context_agree(
        context, status, hash_path(path) + (matrix != nullptr ? matrix_compute_digest(matrix) : 0));
    if (status != TOROID_SUCCESS) {
        return status;
    }
    struct output output;
    status = output_open(&output, context->communicator, path);
    if (status == TOROID_SUCCESS && matrix != nullptr) {
        const locale_t previous = text_enter_locale();
        status = format->write(&output.file, matrix);
        text_leave_locale(previous);
        status = status != TOROID_SUCCESS ? status : output_commit(&output);
    }
    output_close(&output);
    return status;
}

toroid_status toroid_matrix_write(toroid_context *context, const char *path,
                                  const toroid_matrix *matrix)
{
    const toroid_status status = context_enter(context, matrix_get_context(matrix), __func__);
    return status != TOROID_SUCCESS ? status
                                    : write_file(context, path, matrix,
                                                 matrix_check_argument(context, "matrix", matrix));
}

toroid_status toroid_file_check_writable(toroid_context *context, const char *path)
{
    const toroid_status status = context_enter(context, nullptr, __func__);
    return status != TOROID_SUCCESS ? status : write_file(context, path, nullptr, TOROID_SUCCESS);
}
