/* The bandwidth bound for GEMV: one pass over the matrix. */
#ifndef BENCH_SUPPORT_READ_BANDWIDTH_H
#define BENCH_SUPPORT_READ_BANDWIDTH_H

#include <stdint.h>

/* Reads `data` as `stream_count` (1, 4 or 8) interleaved streams. Returns a checksum, so that the
 * loads cannot be optimized out. */
uint64_t read_array(const void *data, int64_t bytes, int stream_count);

#endif
