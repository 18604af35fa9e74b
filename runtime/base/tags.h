/* Every StarPU-MPI message has a unique tag, which both ranks compute without communication.
 *
 * The tags are divided among contexts, and each context's into ranges. A call's serial number
 * selects its range, which it uses once the previous call in it is done. Each slot gets a part. */
#ifndef RUNTIME_BASE_TAGS_H
#define RUNTIME_BASE_TAGS_H

#include <stdint.h>

enum { MAX_CONTEXTS = 1 << 12, CONTEXT_WORDS = MAX_CONTEXTS / 64, MIN_TAG_COUNT = 64 };

struct tags {
    int64_t first, count; /* the first tag is the heartbeat's */
    int contexts;
    int64_t ranges, range_size;
};

/* Without toroid_attach, the tags lie far above those that programs give their handles. */
#define DEFAULT_FIRST_TAG (INT64_C(1) << 62)

struct tags tags_partition(int64_t first, int64_t count);

/* A slot's first tag is for its credits, and the others are for its messages. */
static inline int64_t tags_count_per_slot(const struct tags *tags, int slots)
{
    return tags->range_size / (slots > 0 ? slots : 1);
}

static inline int64_t tags_get_range_start(const struct tags *tags, int context, int64_t call)
{
    return tags->first + 1 + (context * tags->ranges + call % tags->ranges) * tags->range_size;
}

#endif
