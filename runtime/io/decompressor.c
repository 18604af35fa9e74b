/* Slides a window over one member of a libarchive stream. The gzip layer goes through zlib, because
 * libarchive ignores gzip's checksum and would return corrupt data as valid. */
#include "runtime/io/decompressor.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "algos/layout/integers.h"
#include "runtime/io/file_error.h"
#include "runtime/io/members.h"
#include "runtime/io/npy_magic.h"

/* The history covers stdio's read-ahead and the overlap of Matrix Market chunks. */
static constexpr int64_t HISTORY_BYTES = 1 << 15;
static constexpr int64_t WINDOW_BYTES = 1 << 19;
static constexpr int BLOCK_BYTES = 1 << 16;

struct decompressor {
    const char *path;
    int descriptor;
    gzFile gzip; /* nullptr unless the file is in gzip format */
    struct archive *archive;
    int64_t member_index;
    int64_t window_begin, window_end; /* offsets in the member */
    int64_t stream_offset;
    bool is_at_end;
    char error_message[200]; /* of the first error; all later reads fail */
    char gzip_block[BLOCK_BYTES];
    char window[WINDOW_BYTES];
};

static bool has_failed(const struct decompressor *decompressor)
{
    return decompressor->error_message[0] != '\0';
}

static void set_error(struct decompressor *decompressor, const char *message)
{
    if (!has_failed(decompressor)) {
        snprintf(decompressor->error_message, sizeof decompressor->error_message, "%s",
                 message != nullptr && message[0] != '\0' ? message : "unexpected end of file");
        /* Some of libarchive's messages end with a newline. */
        decompressor->error_message[strcspn(decompressor->error_message, "\n")] = '\0';
    }
}

static toroid_status get_status(const struct decompressor *decompressor)
{
    return has_failed(decompressor)
               ? file_fail(decompressor->path, 0,
                           "is a truncated, corrupt or unsupported archive: %s",
                           decompressor->error_message)
               : TOROID_SUCCESS;
}

static la_ssize_t read_gzip_block([[maybe_unused]] struct archive *archive, void *user_data,
                                  const void **block)
{
    struct decompressor *decompressor = user_data;
    *block = decompressor->gzip_block;
    const int count = gzread(decompressor->gzip, decompressor->gzip_block, BLOCK_BYTES);
    int error = Z_OK;
    const char *message = gzerror(decompressor->gzip, &error);
    if (error != Z_OK) {
        /* zlib prefixes its message with "<fd:N>: ". */
        const char *separator = strstr(message, ": ");
        set_error(decompressor, separator != nullptr ? separator + 2 : message);
        return ARCHIVE_FATAL;
    }
    return count;
}

static void close_archive(struct decompressor *decompressor)
{
    archive_read_free(decompressor->archive);
    gzclose(decompressor->gzip);
    decompressor->archive = nullptr;
    decompressor->gzip = nullptr;
    lseek(decompressor->descriptor, 0, SEEK_SET);
}

static void open_gzip(struct decompressor *decompressor)
{
    const int duplicate = fcntl(decompressor->descriptor, F_DUPFD_CLOEXEC, 0);
    decompressor->gzip = gzdopen(duplicate, "r");
    if (decompressor->gzip == nullptr) {
        set_error(decompressor, strerror(errno));
        if (duplicate >= 0) {
            close(duplicate);
        }
    } else if (gzdirect(decompressor->gzip)) {
        close_archive(decompressor);
    }
}

/* Starts before the first member. */
static void open_archive(struct decompressor *decompressor)
{
    close_archive(decompressor);
    decompressor->window_begin = decompressor->window_end = 0;
    decompressor->is_at_end = false;
    open_gzip(decompressor);
    struct archive *archive = decompressor->archive = archive_read_new();
    if (archive == nullptr) {
        set_error(decompressor, strerror(ENOMEM));
        return;
    }
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    /* Reading past tar's end marker reaches the compression format's checksum. */
    archive_read_set_options(archive, "tar:read_concatenated_archives");
    const int result =
        decompressor->gzip != nullptr
            ? archive_read_open(archive, decompressor, nullptr, read_gzip_block, nullptr)
            : archive_read_open_fd(archive, decompressor->descriptor, BLOCK_BYTES);
    if (result != ARCHIVE_OK) {
        set_error(decompressor, archive_error_string(archive));
    }
}

/* Returns nullptr at the end of the archive, and on failure. */
static struct archive_entry *read_next_member(struct decompressor *decompressor)
{
    if (has_failed(decompressor)) {
        return nullptr;
    }
    struct archive_entry *entry = nullptr;
    const int result = archive_read_next_header(decompressor->archive, &entry);
    /* A warning concerns metadata, such as a name that the locale cannot represent. */
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
        return entry;
    }
    if (result != ARCHIVE_EOF) {
        set_error(decompressor, archive_error_string(decompressor->archive));
    }
    return nullptr;
}

static void rewind_member(struct decompressor *decompressor)
{
    open_archive(decompressor);
    for (int64_t index = 0; index <= decompressor->member_index; index++) {
        if (read_next_member(decompressor) == nullptr) {
            set_error(decompressor, "the file changed while it was read");
        }
    }
}

/* `entry` is the first member's, or nullptr if there is none. */
static toroid_status find_matrix_member(struct decompressor *decompressor,
                                        struct archive_entry *entry)
{
    struct member_selection selection = {};
    for (int64_t index = 0; entry != nullptr; index++, entry = read_next_member(decompressor)) {
        if (archive_entry_filetype(entry) == AE_IFREG) {
            add_member(&selection, index, archive_entry_pathname(entry));
        }
    }
    if (get_status(decompressor) != TOROID_SUCCESS ||
        select_member(&selection, decompressor->path, &decompressor->member_index) !=
            TOROID_SUCCESS) {
        return TOROID_ERROR_FILE;
    }
    rewind_member(decompressor);
    return get_status(decompressor);
}

static bool has_npy_magic(int descriptor)
{
    char magic[NPY_MAGIC_SIZE];
    return pread(descriptor, magic, sizeof magic, 0) == sizeof magic &&
           memcmp(magic, NPY_MAGIC, sizeof magic) == 0;
}

toroid_status decompressor_create(const char *path, int descriptor, struct decompressor **result)
{
    *result = nullptr;
    /* libarchive recognizes zip by the end of a file, where an array may hold any bytes. */
    if (has_npy_magic(descriptor)) {
        return TOROID_SUCCESS;
    }
    struct decompressor *decompressor = calloc(1, sizeof *decompressor);
    if (decompressor == nullptr) {
        return check_allocated(nullptr, "a decompression buffer");
    }
    decompressor->path = path;
    decompressor->descriptor = descriptor;
    open_archive(decompressor);
    struct archive_entry *entry = read_next_member(decompressor);
    const bool is_raw =
        entry != nullptr && archive_format(decompressor->archive) == ARCHIVE_FORMAT_RAW;
    const bool is_plain = is_raw && decompressor->gzip == nullptr &&
                          archive_filter_code(decompressor->archive, 0) == ARCHIVE_FILTER_NONE;
    const toroid_status status =
        is_raw ? get_status(decompressor) : find_matrix_member(decompressor, entry);
    if (status != TOROID_SUCCESS || is_plain) {
        decompressor_destroy(decompressor);
    } else {
        *result = decompressor;
    }
    return status;
}

void decompressor_destroy(struct decompressor *decompressor)
{
    if (decompressor != nullptr) {
        close_archive(decompressor);
        free(decompressor);
    }
}

/* Returns false at the end of the member, and on failure. */
static bool advance_window(struct decompressor *decompressor)
{
    if (decompressor->is_at_end || has_failed(decompressor)) {
        return false;
    }
    const int64_t length = decompressor->window_end - decompressor->window_begin;
    const int64_t history = min64(length, HISTORY_BYTES);
    memmove(decompressor->window, decompressor->window + length - history, (size_t)history);
    decompressor->window_begin = decompressor->window_end - history;
    const la_ssize_t count = archive_read_data(
        decompressor->archive, decompressor->window + history, (size_t)(WINDOW_BYTES - history));
    if (count < 0) {
        set_error(decompressor, archive_error_string(decompressor->archive));
        return false;
    }
    decompressor->window_end += count;
    decompressor->is_at_end = count == 0;
    return count > 0;
}

toroid_status decompressor_read(struct decompressor *decompressor, int64_t offset, void *data,
                                int64_t capacity, int64_t *count)
{
    if (offset < decompressor->window_begin) {
        rewind_member(decompressor);
    }
    for (*count = 0; *count < capacity;) {
        const int64_t position = offset + *count;
        const int64_t length = min64(capacity - *count, decompressor->window_end - position);
        if (length > 0) {
            memcpy((char *)data + *count,
                   decompressor->window + (position - decompressor->window_begin), (size_t)length);
            *count += length;
        } else if (!advance_window(decompressor)) {
            break;
        }
    }
    return get_status(decompressor);
}

toroid_status decompressor_verify(struct decompressor *decompressor)
{
    /* Other members need no reading: find_matrix_member has passed over all of a tar file. */
    while (advance_window(decompressor)) {
    }
    return get_status(decompressor);
}

static ssize_t read_stream(void *cookie, char *data, size_t capacity)
{
    struct decompressor *decompressor = cookie;
    int64_t count = 0;
    if (decompressor_read(decompressor, decompressor->stream_offset, data, (int64_t)capacity,
                          &count) != TOROID_SUCCESS) {
        return -1;
    }
    decompressor->stream_offset += count;
    return count;
}

static int seek_stream(void *cookie, off64_t *offset, int whence)
{
    struct decompressor *decompressor = cookie;
    *offset += whence == SEEK_CUR ? decompressor->stream_offset : 0;
    if (whence == SEEK_END || *offset < 0) {
        return -1;
    }
    decompressor->stream_offset = *offset;
    return 0;
}

FILE *decompressor_open_stream(struct decompressor *decompressor)
{
    return fopencookie(decompressor, "r",
                       (cookie_io_functions_t){.read = read_stream, .seek = seek_stream});
}
