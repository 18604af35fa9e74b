/* One rank's access to a file that all ranks read or write at once. */
#ifndef RUNTIME_IO_FILE_H
#define RUNTIME_IO_FILE_H

#include <stdio.h>

#include "runtime/io/file_error.h"

static constexpr int64_t UNKNOWN_FILE_SIZE = INT64_MAX;

/* For a compressed file or an archive, `stream` and all offsets refer to the matrix file in it. */
struct file {
    const char *path;                  /* as the user gave it, for messages */
    FILE *stream;                      /* for headers */
    MPI_File handle;                   /* for data; opened on first use */
    struct decompressor *decompressor; /* replaces the handle if set */
    int64_t size;                      /* UNKNOWN_FILE_SIZE with a decompressor */
    int descriptor;
    bool is_open, is_output;
};

/* These open an existing regular file. Call file_close even after a failure. */
toroid_status file_open_input(struct file *file, const char *path);
toroid_status file_open_output(struct file *file, const char *path, const char *temporary_path);

/* Idempotent. Preserves the error message. */
void file_close(struct file *file);

/* Flushes what this rank wrote to storage, and reports deferred write errors. */
toroid_status file_sync_and_close(struct file *file);

/* Verifies a compressed file's checksums, which decompresses the rest of it. */
toroid_status file_verify(struct file *file);

/* At most 2^31 - 1 bytes at a time. `count` is less than `capacity` only at the end of the file. */
toroid_status file_read_up_to(struct file *file, int64_t offset, void *data, int64_t capacity,
                              int64_t *count);
toroid_status file_read(struct file *file, int64_t offset, void *data, int64_t bytes);
toroid_status file_write(struct file *file, int64_t offset, const void *data, int64_t bytes);

#endif
