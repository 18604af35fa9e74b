/* Reads and writes byte ranges with MPI-IO, or reads them through a decompressor. */
#include "runtime/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "algos/layout/integers.h"
#include "runtime/io/decompressor.h"

static toroid_status open_regular_file(struct file *file, const char *actual_path)
{
    /* Without O_NONBLOCK, opening a named pipe would hang. */
    file->descriptor =
        open(actual_path, (file->is_output ? O_WRONLY : O_RDONLY) | O_NONBLOCK | O_CLOEXEC);
    file->is_open = file->descriptor >= 0;
    struct stat metadata = {};
    if (!file->is_open || fstat(file->descriptor, &metadata) != 0) {
        return file_fail(file->path, 0, "%s", strerror(errno));
    }
    if (!S_ISREG(metadata.st_mode)) {
        return file_fail(file->path, 0, "is %s",
                         S_ISDIR(metadata.st_mode) ? "a directory" : "not a regular file");
    }
    file->size = metadata.st_size;
    return TOROID_SUCCESS;
}

static toroid_status open_stream(struct file *file)
{
    file->stream = file->decompressor != nullptr
                       ? decompressor_open_stream(file->decompressor)
                       : fdopen(file->descriptor, file->is_output ? "w" : "r");
    return file->stream != nullptr ? TOROID_SUCCESS
                                   : file_fail(file->path, 0, "%s", strerror(errno));
}

toroid_status file_open_input(struct file *file, const char *path)
{
    *file = (struct file){.path = path, .handle = MPI_FILE_NULL};
    toroid_status status = open_regular_file(file, path);
    if (status == TOROID_SUCCESS && file->size > 0) {
        status = decompressor_create(path, file->descriptor, &file->decompressor);
    }
    file->size = file->decompressor != nullptr ? UNKNOWN_FILE_SIZE : file->size;
    return status == TOROID_SUCCESS ? open_stream(file) : status;
}

toroid_status file_open_output(struct file *file, const char *path, const char *temporary_path)
{
    *file = (struct file){.path = path, .handle = MPI_FILE_NULL, .is_output = true};
    const toroid_status status = open_regular_file(file, temporary_path);
    return status == TOROID_SUCCESS ? open_stream(file) : status;
}

static bool close_handle(struct file *file)
{
    return file->handle == MPI_FILE_NULL || MPI_File_close(&file->handle) == MPI_SUCCESS;
}

void file_close(struct file *file)
{
    if (!file->is_open) {
        return;
    }
    close_handle(file);
    const bool stream_owns_descriptor = file->stream != nullptr && file->decompressor == nullptr;
    if (file->stream != nullptr) {
        fclose(file->stream);
    }
    decompressor_destroy(file->decompressor);
    if (!stream_owns_descriptor) {
        close(file->descriptor);
    }
    *file = (struct file){.path = file->path};
}

toroid_status file_sync_and_close(struct file *file)
{
    /* fsync covers the inode, and so also what MPI-IO wrote through its own descriptor. */
    const bool succeeded = close_handle(file) && fflush(file->stream) == 0 &&
                           ferror(file->stream) == 0 && fsync(file->descriptor) == 0;
    const toroid_status status =
        succeeded ? TOROID_SUCCESS : file_fail(file->path, 0, "cannot write: %s", strerror(errno));
    file_close(file);
    return status;
}

toroid_status file_verify(struct file *file)
{
    return file->decompressor != nullptr ? decompressor_verify(file->decompressor) : TOROID_SUCCESS;
}

static bool open_handle(struct file *file)
{
    /* MPI parses a colon in a name as a file system prefix; long names overflow in Open MPI. */
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", file->descriptor);
    return file->handle != MPI_FILE_NULL ||
           MPI_File_open(MPI_COMM_SELF, name, file->is_output ? MPI_MODE_WRONLY : MPI_MODE_RDONLY,
                         MPI_INFO_NULL, &file->handle) == MPI_SUCCESS;
}

static bool is_complete(const MPI_Status *status, int64_t bytes)
{
    int count = 0;
    MPI_Get_count(status, MPI_BYTE, &count);
    return count == bytes;
}

toroid_status file_read_up_to(struct file *file, int64_t offset, void *data, int64_t capacity,
                              int64_t *count)
{
    if (file->decompressor != nullptr) {
        return decompressor_read(file->decompressor, offset, data, capacity, count);
    }
    *count = min64(capacity, max64(0, file->size - offset));
    MPI_Status status;
    if (*count > 0 &&
        (!open_handle(file) ||
         MPI_File_read_at(file->handle, offset, data, (int)*count, MPI_BYTE, &status) != 0 ||
         !is_complete(&status, *count))) {
        return file_fail(file->path, 0, "cannot read %" PRId64 " bytes at offset %" PRId64, *count,
                         offset);
    }
    return TOROID_SUCCESS;
}

toroid_status file_read(struct file *file, int64_t offset, void *data, int64_t bytes)
{
    int64_t count = 0;
    const toroid_status status = file_read_up_to(file, offset, data, bytes, &count);
    return status != TOROID_SUCCESS || count == bytes
               ? status
               : file_fail(file->path, 0, "is truncated: its data ends before byte %" PRId64,
                           offset + bytes);
}

toroid_status file_write(struct file *file, int64_t offset, const void *data, int64_t bytes)
{
    if (bytes == 0) {
        return TOROID_SUCCESS;
    }
    /* On a full disk, MPI-IO prints its own message and loses errno, so reserve the space first.
     * Where that is unsupported, posix_fallocate would write zeros, racing with the other ranks. */
    if (fallocate(file->descriptor, 0, offset, bytes) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
        return file_fail(file->path, 0, "cannot write: %s", strerror(errno));
    }
    MPI_Status status;
    if (!open_handle(file) ||
        MPI_File_write_at(file->handle, offset, data, (int)bytes, MPI_BYTE, &status) != 0 ||
        !is_complete(&status, bytes)) {
        return file_fail(file->path, 0, "cannot write %" PRId64 " bytes at offset %" PRId64, bytes,
                         offset);
    }
    return TOROID_SUCCESS;
}
