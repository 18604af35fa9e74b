/* Reads the matrix file inside a compressed file or an archive, in bounded memory. */
#ifndef RUNTIME_IO_DECOMPRESSOR_H
#define RUNTIME_IO_DECOMPRESSOR_H

#include <stdio.h>

#include "runtime/base/status.h"

struct decompressor;

/* Sets `result` to nullptr on failure, and if the file is neither compressed nor an archive.
 * `path` and `descriptor`, whose offset must be 0, must outlive the decompressor. */
toroid_status decompressor_create(const char *path, int descriptor, struct decompressor **result);
void decompressor_destroy(struct decompressor *decompressor);

/* As file_read_up_to. An offset more than 32 KiB before the previous read's end restarts the
 * decompression. */
toroid_status decompressor_read(struct decompressor *decompressor, int64_t offset, void *data,
                                int64_t capacity, int64_t *count);

/* A seekable stream over decompressor_read. Close it before decompressor_destroy. */
FILE *decompressor_open_stream(struct decompressor *decompressor);

/* Reads to the end of the data. Fails if it, or any earlier read, found corruption. */
toroid_status decompressor_verify(struct decompressor *decompressor);

#endif
