/* Sorts, reverses, loops and unrolls run lists. */
#include "algos/schedule/runs.h"

#include <stdlib.h>

static int compare_runs(const void *left, const void *right)
{
    const struct run *x = left;
    const struct run *y = right;
    return x->peer != y->peer ? x->peer - y->peer : (x->to > y->to) - (x->to < y->to);
}

/* A loop stays contiguous, because no other run of its peer lies within its range of `to`. */
struct interval runs_sort(struct step *step, int64_t first)
{
    const int64_t end = step->runs.count;
    if (end - first > 1) {
        qsort(step_get_run(step, first), (size_t)(end - first), sizeof(struct run), compare_runs);
        step->runs.count = first;
        for (int64_t i = first; i < end; i++) {
            step_add_run(step, first, *step_get_run(step, i));
        }
    }
    return (struct interval){first, step->runs.count};
}

void runs_reverse(struct step *step, struct interval runs)
{
    for (int64_t i = runs.begin; i < runs.end; i++) {
        struct run *run = step_get_run(step, i);
        const struct run original = *run;
        run->from = original.to;
        run->to = original.from;
        run->from_stride = original.to_stride;
        run->to_stride = original.from_stride;
    }
}

void runs_shift_targets(struct step *step, struct interval runs, int64_t offset)
{
    for (int64_t i = runs.begin; i < runs.end; i++) {
        step_get_run(step, i)->to += offset;
    }
}

struct interval runs_with_first_peer(const struct step *step, struct interval runs)
{
    const struct run *list = step->runs.items;
    int64_t end = runs.begin;
    while (end < runs.end && list[end].peer == list[runs.begin].peer) {
        end++;
    }
    return (struct interval){runs.begin, end};
}

void runs_make_loop(struct step *step, struct interval runs, struct loop loop)
{
    if (loop.iteration_count == 1 || interval_length(runs) == 0) {
        return;
    }
    struct run *last = step_get_run(step, runs.end - 1);
    /* A run that fills both strides is contiguous with its next iteration. */
    if (last->length == loop.from_stride && last->length == loop.to_stride) {
        last->length *= loop.iteration_count;
        return;
    }
    for (struct run *run = step_get_run(step, runs.begin); run <= last; run++) {
        run->repeats = loop.iteration_count - 1;
        run->from_stride = loop.from_stride;
        run->to_stride = loop.to_stride;
    }
    last->loop_length = (int)interval_length(runs);
}

struct interval runs_get_loop(const struct step *step, int64_t first)
{
    int64_t last = first;
    while (step_get_run(step, last)->repeats > 0 && step_get_run(step, last)->loop_length == 0) {
        last++;
    }
    return (struct interval){first, last + 1};
}

int64_t runs_count_traversed(const struct step *step, struct interval runs)
{
    int64_t count = 0;
    for (int64_t i = runs.begin; i < runs.end; i++) {
        count += 1 + step_get_run(step, i)->repeats;
    }
    return count;
}

struct interval runs_unroll(struct step *step, struct interval runs)
{
    if (runs_count_traversed(step, runs) == interval_length(runs)) {
        return runs;
    }
    const int64_t first = step->runs.count;
    /* By index, because appending can reallocate the list. */
    for (int64_t i = runs.begin, iteration = 0; i < runs.end && !step->out_of_memory;) {
        const struct run *run = step_get_run(step, i);
        const struct run unrolled = run_get_iteration(run, iteration);
        i += run_get_next(run, &iteration) - run;
        step_add_run(step, first, unrolled);
    }
    return (struct interval){first, step->runs.count};
}
