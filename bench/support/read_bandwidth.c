/* XOR-reduces an array with the widest loads that the processor has. */
#include "bench/support/read_bandwidth.h"

#include <string.h>

typedef uint64_t cache_line __attribute__((vector_size(64)));

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void reduce_xor(const char *data, int64_t length, int stream_count, cache_line *result)
{
    cache_line sum = {};
    for (int64_t offset = 0; offset < length; offset += 2 * sizeof sum) {
        for (int stream = 0; stream < stream_count; stream++) {
            cache_line first;
            cache_line second;
            memcpy(&first, data + stream * length + offset, sizeof first);
            memcpy(&second, data + stream * length + offset + sizeof first, sizeof second);
            sum ^= first ^ second;
        }
    }
    *result = sum;
}

uint64_t read_array(const void *data, int64_t bytes, int stream_count)
{
    cache_line sum;
    /* An odd number of line pairs keeps the streams in different cache sets. */
    const int64_t pair_count = bytes / stream_count / 128;
    reduce_xor(data, (pair_count > 0 ? (pair_count - 1) | 1 : 0) * 128, stream_count, &sum);
    return sum[0] ^ sum[7];
}
