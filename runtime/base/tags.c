/* Partitions the tags so that a small count is still usable. */
#include "runtime/base/tags.h"

#include "algos/layout/integers.h"

enum { DEFAULT_CONTEXT_TAGS = 1 << 24, DEFAULT_RANGE_SIZE = 1 << 13 };

/* StarPU keeps 100 bytes for every tag that it has ever seen, so tags must be reused soon. */
enum { MAX_RANGES = 1 << 10 };

struct tags tags_partition(int64_t first, int64_t count)
{
    struct tags tags = {first, count, .ranges = 1};
    const int64_t contexts = max64(min64(4, count / MIN_TAG_COUNT), count / DEFAULT_CONTEXT_TAGS);
    tags.contexts = (int)min64(MAX_CONTEXTS, contexts);
    const int64_t per_context = (count - 1) / tags.contexts;
    /* Above the default size, the number of ranges and their size grow equally. */
    while (tags.ranges < MAX_RANGES &&
           per_context / (2 * tags.ranges) >= max64(DEFAULT_RANGE_SIZE, 2 * tags.ranges)) {
        tags.ranges *= 2;
    }
    tags.range_size = per_context / tags.ranges;
    return tags;
}
