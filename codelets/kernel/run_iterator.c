/* Iterates over the runs of a copy. */
#include "codelets/kernel/run_iterator.h"

#include "algos/layout/integers.h"

static struct run_iterator make_iterator(const struct kernel_call *call, bool columns)
{
    return (struct run_iterator){.run = call->runs[columns],
                                 .total = columns ? call->n : call->m,
                                 .source_stride = columns != call->a.transposed ? call->a.ld : 1,
                                 .target_stride = columns ? call->target.ld : 1,
                                 .source_packed = call->a.packed,
                                 .target_packed = call->target.packed};
}

struct run_iterator iterate_rows(const struct kernel_call *call)
{
    return make_iterator(call, false);
}

struct run_iterator iterate_columns(const struct kernel_call *call)
{
    return make_iterator(call, true);
}

/* The state of iterator_get_statistics's traversal. */
struct scan {
    struct run_iterator iter;
    struct run_statistics totals;
    int64_t end; /* of the latest run, in the target */
};

/* Advances by `count` loop iterations like the one that led from `previous` to `scan`. */
static void skip_iterations(struct scan *scan, const struct scan *previous, int64_t count)
{
    scan->iter.iteration += count;
    scan->iter.done += count * (scan->iter.done - previous->iter.done);
    scan->totals.run_count += count * (scan->totals.run_count - previous->totals.run_count);
    scan->totals.span_count += count * (scan->totals.span_count - previous->totals.span_count);
    scan->end += count * (scan->end - previous->end);
}

struct run_statistics iterator_get_statistics(struct run_iterator iter, int64_t unit)
{
    /* A loop's second and third iterations determine the counts and alignment of the rest. */
    constexpr int64_t SCANNED_ITERATIONS = 3;
    struct scan scan = {.iter = iter};
    struct scan previous = scan;
    int64_t edges = 0;
    const struct run *current = iter.run;
    for (struct run run; iterator_next_run(&scan.iter, INT64_MAX, &run); current = scan.iter.run) {
        if (scan.totals.run_count++ == 0 || run.to != scan.end) {
            scan.totals.span_count++;
            edges |= scan.end | run.to;
        }
        scan.end = run.to + run.length;
        if (current->loop_length > 0) {
            if (scan.iter.iteration == SCANNED_ITERATIONS) {
                skip_iterations(&scan, &previous, current->repeats - SCANNED_ITERATIONS);
            }
            previous = scan;
        }
    }
    scan.totals.aligned = (edges | scan.end) % unit == 0;
    return scan.totals;
}

/* Appends the indices of `run`, which is in element offsets. */
static int add_offsets(const struct run_iterator *iter, const struct run *run, int count,
                       struct offsets *offsets)
{
    if (count == 0 || run->to != offsets->to[count - 1] + iter->target_stride) {
        offsets->span_begin[offsets->span_count++] = count;
    }
    for (int64_t i = 0; i < run->length; i++, count++) {
        offsets->from[count] = run->from + i * iter->source_stride;
        offsets->to[count] = run->to + i * iter->target_stride;
    }
    return count;
}

/* Fills the batch from the loop that has just completed an iteration of `period` indices, by
 * adding its strides to the preceding offsets. Leaves the last iteration to iterator_next_run. */
static int repeat_offsets(struct run_iterator *iter, int period, int count, int max,
                          struct offsets *offsets)
{
    const struct run *run = iter->run;
    const int64_t iterations = min64(run->repeats - iter->iteration, (max - count) / period);
    const int64_t from_stride =
        (iter->source_packed ? period : run->from_stride) * iter->source_stride;
    const int64_t to_stride = (iter->target_packed ? period : run->to_stride) * iter->target_stride;
    const int64_t adjacent = iter->target_stride;
    const int end = count + (int)iterations * period;
    int span_count = offsets->span_count;
    for (int64_t to = offsets->to[count - 1]; count < end; count++) {
        const int64_t previous = to;
        to = offsets->to[count - period] + to_stride;
        offsets->from[count] = offsets->from[count - period] + from_stride;
        offsets->to[count] = to;
        offsets->span_begin[span_count] = count;
        span_count += to != previous + adjacent;
    }
    offsets->span_count = span_count;
    iter->iteration += iterations;
    iter->done += iterations * period;
    return end;
}

bool iterator_next_offsets(struct run_iterator *iter, int max, struct offsets *offsets)
{
    int count = 0;
    int iteration_begin = -1; /* of the current loop iteration, if that is in the batch */
    offsets->span_count = 0;
    const struct run *current = iter->run;
    for (struct run run; count < max && iterator_next_run(iter, max - count, &run);
         current = iter->run) {
        count = add_offsets(iter, &run, count, offsets);
        if (current->loop_length > 0 && iter->within == 0) {
            const bool continues = iter->iteration > 0;
            if (continues && iteration_begin >= 0) {
                count = repeat_offsets(iter, count - iteration_begin, count, max, offsets);
            }
            iteration_begin = continues ? count : -1;
        }
    }
    offsets->count = offsets->span_begin[offsets->span_count] = count;
    return count > 0;
}
