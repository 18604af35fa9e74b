/* Converts a copy's runs along one dim to element offsets, for any precision. */
#ifndef CODELETS_KERNEL_RUN_ITERATOR_H
#define CODELETS_KERNEL_RUN_ITERATOR_H

#include "codelets/kernel/kernel_call.h"

enum { OFFSET_BATCH_SIZE = 512 };

struct run_iterator {
    const struct run *run;
    int64_t iteration;           /* of the loop that contains `run` */
    int64_t within, done, total; /* indices consumed in this run and overall, and the total */
    int64_t source_stride, target_stride;
    bool source_packed, target_packed;
};

struct offsets {
    int count;
    int64_t from[OFFSET_BATCH_SIZE], to[OFFSET_BATCH_SIZE];
    /* The index at which each span begins, followed by `count`. */
    int span_count, span_begin[OFFSET_BATCH_SIZE + 1];
};

struct run_iterator iterate_rows(const struct kernel_call *call);
struct run_iterator iterate_columns(const struct kernel_call *call);

struct run_statistics {
    int64_t run_count, span_count; /* a span is a maximal range of adjacent target indices */
    bool aligned;                  /* all spans begin and end at multiples of the unit */
};

/* `unit` is a power of two. */
struct run_statistics iterator_get_statistics(struct run_iterator iter, int64_t unit);

/* Fills in the offsets of up to `max` further indices. False at the end. */
bool iterator_next_offsets(struct run_iterator *iter, int max, struct offsets *offsets);

/* Returns index + distance, clamped to the batch's last index. */
static inline int look_ahead(const struct offsets *offsets, int index, int distance)
{
    return index + distance < offsets->count ? index + distance : offsets->count - 1;
}

/* Returns up to `max` further indices as one run of offsets. False at the end. */
static inline bool iterator_next_run(struct run_iterator *iter, int64_t max, struct run *run)
{
    if (iter->done == iter->total) {
        return false;
    }
    const struct run current = run_get_iteration(iter->run, iter->iteration);
    const int64_t rest = current.length - iter->within;
    run->length = rest < max ? rest : max;
    run->from = iter->source_packed ? iter->done : current.from + iter->within;
    run->to = iter->target_packed ? iter->done : current.to + iter->within;
    run->from *= iter->source_stride;
    run->to *= iter->target_stride;
    iter->done += run->length;
    iter->within += run->length;
    if (run->length == rest) {
        iter->run = run_get_next(iter->run, &iter->iteration);
        iter->within = 0;
    }
    return true;
}

#endif
