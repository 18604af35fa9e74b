/* Builds the lists that make up a step. */
#include "algos/schedule/step.h"

#include <stdlib.h>
#include <string.h>

#include "algos/layout/grid.h"
#include "algos/layout/integers.h"

const struct update_factors update_factors[] = {
    [UPDATE_OVERWRITE] = {SCALAR_ONE, SCALAR_ZERO},
    [UPDATE_ADD] = {SCALAR_ONE, SCALAR_ONE},
    [UPDATE_AXPBY] = {SCALAR_ALPHA, SCALAR_BETA},
    [UPDATE_AXPY] = {SCALAR_ALPHA, SCALAR_ONE},
    [UPDATE_CONJUGATE_AXPY] = {SCALAR_CONJUGATE_ALPHA, SCALAR_ONE},
    [UPDATE_ALPHA] = {SCALAR_ALPHA, SCALAR_ZERO},
    [UPDATE_BETA] = {SCALAR_BETA, SCALAR_ZERO},
    [UPDATE_SUBTRACT] = {SCALAR_MINUS_ONE, SCALAR_ONE},
    [UPDATE_SCALE_SUBTRACT] = {SCALAR_MINUS_ONE, SCALAR_ALPHA},
};

static int64_t *get_last_message(const struct step *step, enum operation_kind kind, int peer)
{
    return (int64_t *)step->last_message.items + 2 * (int64_t)peer + (kind == OPERATION_SEND);
}

void step_begin(struct step *step, int rank, int ranks)
{
    const int64_t none = -1;
    for (int64_t i = 0; i < step->operations.count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        if (operation_is_message(operation)) {
            *get_last_message(step, operation->kind, operation->message.peer) = none;
        }
    }
    while (step->last_message.count < 2 * (int64_t)ranks && !step->out_of_memory) {
        step_append(step, &step->last_message, &none, sizeof none);
    }
    step->rank = rank;
    step->operations.count = step->segments.count = step->runs.count = 0;
    step->masks.count = step->index_groups.count = step->scratch.count = 0;
    step->elements = 0;
}

void step_free(struct step *step)
{
    free(step->operations.items);
    free(step->segments.items);
    free(step->runs.items);
    free(step->masks.items);
    free(step->index_groups.items);
    free(step->scratch.items);
    free(step->last_message.items);
    *step = (struct step){};
}

int64_t step_get_heap_bytes(const struct step *step)
{
    return step->operations.capacity + step->segments.capacity + step->runs.capacity +
           step->masks.capacity + step->index_groups.capacity + step->scratch.capacity +
           step->last_message.capacity;
}

bool step_grow(struct step *step, struct list *list, size_t size)
{
    const int64_t capacity = max64(512, 2 * max64(1, list->count) * (int64_t)size);
    void *items = step->out_of_memory ? nullptr : realloc(list->items, (size_t)capacity);
    step->out_of_memory = items == nullptr;
    if (items != nullptr) {
        list->items = items;
        list->capacity = capacity;
    }
    return items != nullptr;
}

void step_append(struct step *step, struct list *list, const void *item, size_t size)
{
    const int64_t used = list->count * (int64_t)size;
    const bool fits = used + (int64_t)size <= list->capacity;
    if (!step->out_of_memory && (fits || step_grow(step, list, size))) {
        memcpy((char *)list->items + used, item, size);
        list->count++;
    }
}

int step_add_mask(struct step *step, struct mask mask)
{
    step_append(step, &step->masks, &mask, sizeof mask);
    return step->out_of_memory ? 0 : (int)step->masks.count;
}

void step_add(struct step *step, const struct operation *operation)
{
    const enum coverage coverage =
        operation->mask > 0 && operation->masked == MASKED_TARGET
            ? mask_get_coverage(step_get_mask(step, operation), operation->target.box)
            : COVERAGE_PARTIAL;
    if (coverage == COVERAGE_NONE) {
        return;
    }
    step_append(step, &step->operations, operation, sizeof *operation);
    if (step->out_of_memory || operation_is_message(operation)) {
        return;
    }
    struct operation *added = step_get_operation(step, step->operations.count - 1);
    added->mask = coverage == COVERAGE_FULL ? 0 : added->mask;
    if (added->kernel == KERNEL_ADD && added->update == UPDATE_OVERWRITE) {
        added->kernel = KERNEL_PACK;
    } else if (added->kernel == KERNEL_GEMM && added->mask > 0) {
        added->kernel = KERNEL_GEMMT;
    } else if (added->kernel == KERNEL_GEMM) {
        const struct kernel_shape shape = operation_get_shape(step, added, PRECISION_D);
        added->kernel = shape.n == 1 && shape.k > 0 ? KERNEL_GEMV : KERNEL_GEMM;
    }
}

void step_add_message(struct step *step, enum operation_kind kind, int peer, int64_t segment)
{
    const int64_t added = step->operations.count;
    step_add(step, &(struct operation){.kind = kind, .message = {peer, 0, segment, -1}});
    if (step->out_of_memory) {
        return;
    }
    int64_t *last = get_last_message(step, kind, peer);
    if (*last >= 0) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the index is not negative. */
        struct message *previous = &step_get_operation(step, *last)->message;
        previous->next = added;
        step_get_operation(step, added)->message.number = previous->number + 1;
    }
    *last = added;
}

void step_add_messages(struct step *step, enum operation_kind kind, int peer, struct interval range)
{
    for (int64_t segment = range.begin; segment < range.end; segment++) {
        step_add_message(step, kind, peer, segment);
    }
}

struct interval step_add_segments(struct step *step, int64_t elements, int64_t count)
{
    const int64_t first = step->segments.count;
    if (first + count > MAX_STEP_SEGMENTS) {
        step->out_of_memory = step->exceeds_segment_limit = true;
    }
    for (int64_t i = 0; i < count && !step->out_of_memory; i++) {
        const int64_t length = elements / count + (i < elements % count);
        const struct interval segment = {step->elements, step->elements + length};
        step_append(step, &step->segments, &segment, sizeof segment);
        step->elements = segment.end;
    }
    return (struct interval){first, step->segments.count};
}

int64_t step_count_run_indices(const struct step *step, struct interval runs)
{
    int64_t total = 0;
    for (int64_t i = runs.begin; i < runs.end; i++) {
        total += step_get_run(step, i)->length * (1 + step_get_run(step, i)->repeats);
    }
    return total;
}

struct kernel_shape operation_get_shape(const struct step *step, const struct operation *operation,
                                        enum precision precision)
{
    const struct kernel *kernel = &kernels[operation->kernel];
    int64_t extent[2];
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        extent[dim] = kernel->is_copy ? step_count_run_indices(step, operation->runs[dim])
                                      : interval_length(operation->target.box[dim]);
    }
    const struct interval terms = operation->a.region.box[COLUMNS ^ operation->a.transposed];
    const int64_t k = kernel->input_count == 2 ? interval_length(terms) : 0;
    struct kernel_shape shape = {operation->kernel, precision, extent[ROWS], extent[COLUMNS],
                                 .k = k};
    if (operation->mask > 0) {
        const struct input *input = operation->masked == MASKED_A ? &operation->a : &operation->b;
        const bool transposed = operation->masked != MASKED_TARGET && input->transposed;
        const struct interval *box = operation_get_region(operation, (int)operation->masked)->box;
        const struct interval masked_box[2] = {box[transposed], box[!transposed]};
        shape.skipped = mask_estimate_skipped(step_get_mask(step, operation), masked_box);
    }
    return shape;
}

bool step_sends_result(const struct step *step, const struct operation *operation)
{
    const struct operation *next = operation + 1;
    const bool is_last = next >= step_get_operation(step, step->operations.count);
    return operation->packing == PACKED_TARGET && !is_last && next->kind == OPERATION_SEND &&
           next->message.segment == operation->target.segments.begin;
}
