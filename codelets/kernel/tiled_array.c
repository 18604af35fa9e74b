/* Splits a kernel call at the boundaries of its arrays' tiles. */
#include "codelets/kernel/tiled_array.h"

#include "algos/layout/integers.h"

/* Shortens `length` so that the range from `index`, on a dim of op(array), stays in one tile. */
static int64_t clip_length(const struct array *array, int dim, int64_t index, int64_t length)
{
    if (array->tiled == nullptr) {
        return length;
    }
    const int64_t size = array->tiled->size[dim ^ array->transposed];
    return min64(length, size - (array->corner[dim ^ array->transposed] + index) % size);
}

/* The array without tile layout that starts at element (i, j) of op(array). */
static struct array get_subarray(const struct kernel_call *call, const struct array *array,
                                 int64_t i, int64_t j)
{
    int64_t row = array->transposed ? j : i;
    int64_t column = array->transposed ? i : j;
    struct array plain = {array->data,       array->ld,       array->transposed,
                          array->conjugated, .packed = false, .memory = array->memory};
    const struct tiled_array *tiled = array->tiled;
    if (tiled != nullptr) {
        row += array->corner[0];
        column += array->corner[1];
        const int64_t index = row / tiled->size[0] + column / tiled->size[1] * tiled->ld;
        plain.data = tiled->tiles[index].data;
        plain.ld = tiled->tiles[index].ld;
        plain.memory = tiled->tiles[index].memory;
        row %= tiled->size[0];
        column %= tiled->size[1];
    }
    const int size = kernel_call_get_element_size(call);
    plain.data = (char *)plain.data + (row + column * plain.ld) * size;
    return plain;
}

static void split_inner(const struct kernel_call *call, struct kernel_call part, int64_t i,
                        int64_t j, struct kernel_callback callback)
{
    part.target = get_subarray(call, &call->target, i, j);
    part.origin[0] += i;
    part.origin[1] += j;
    if (kernels[call->kind].input_count == 0 || (call->kind == KERNEL_GEMMT && call->k == 0)) {
        callback.run(callback.user_data, &part);
    }
    for (int64_t l = 0; l < call->k; l += part.k, part.beta = 1) {
        part.k = clip_length(&call->a, 1, l, clip_length(&call->b, 0, l, call->k - l));
        part.a = get_subarray(call, &call->a, i, l);
        part.b = get_subarray(call, &call->b, l, j);
        part.origin[0] = call->origin[0] + (call->masked == MASKED_B ? l : i);
        part.origin[1] = call->origin[1] + (call->masked == MASKED_A ? l : j);
        callback.run(callback.user_data, &part);
    }
}

static void split_rectangles(const struct kernel_call *call, struct kernel_callback callback)
{
    struct kernel_call part = *call;
    for (int64_t j = 0; j < call->n; j += part.n) {
        part.n = clip_length(&call->target, 1, j, clip_length(&call->b, 1, j, call->n - j));
        for (int64_t i = 0; i < call->m; i += part.m) {
            part.m = clip_length(&call->target, 0, i, clip_length(&call->a, 0, i, call->m - i));
            split_inner(call, part, i, j, callback);
        }
    }
}

/* The next runs on one dim that stay within one tile of each array, relative to the first. */
struct batch {
    const struct run *next;
    int64_t iteration; /* of the loop that contains it */
    int64_t within, done;
    int64_t from, to, length;
    struct run runs[MAX_BATCH_RUNS];
};

static bool fill_batch(const struct kernel_call *call, int dim, struct batch *batch)
{
    const int64_t total = dim == 0 ? call->m : call->n;
    batch->length = 0;
    for (int count = 0; count < MAX_BATCH_RUNS && batch->done < total; count++) {
        const struct run current = run_get_iteration(batch->next, batch->iteration);
        const int64_t from = call->a.packed ? batch->done : current.from + batch->within;
        const int64_t to = call->target.packed ? batch->done : current.to + batch->within;
        batch->from = count == 0 ? from : batch->from;
        batch->to = count == 0 ? to : batch->to;
        struct run *run = &batch->runs[count];
        const int64_t rest = current.length - batch->within;
        *run = (struct run){from - batch->from, to - batch->to, .length = rest};
        if (run->from < 0 || run->to < (call->mask != nullptr && count > 0 ? run[-1].to : 0)) {
            break;
        }
        run->length = clip_length(&call->a, dim, batch->from, run->from + run->length) - run->from;
        run->length = clip_length(&call->target, dim, batch->to, run->to + run->length) - run->to;
        if (run->length <= 0) {
            break;
        }
        batch->length += run->length;
        batch->done += run->length;
        batch->within += run->length;
        if (batch->within == current.length) {
            batch->next = run_get_next(batch->next, &batch->iteration);
            batch->within = 0;
        }
    }
    return batch->length > 0;
}

static void split_runs(const struct kernel_call *call, struct kernel_callback callback)
{
    struct kernel_call part = *call;
    for (struct batch columns = {.next = call->runs[1]}; fill_batch(call, 1, &columns);) {
        for (struct batch rows = {.next = call->runs[0]}; fill_batch(call, 0, &rows);) {
            part.m = rows.length;
            part.n = columns.length;
            part.origin[0] = call->origin[0] + rows.to;
            part.origin[1] = call->origin[1] + columns.to;
            part.runs[0] = rows.runs;
            part.runs[1] = columns.runs;
            part.a = get_subarray(call, &call->a, rows.from, columns.from);
            part.target = get_subarray(call, &call->target, rows.to, columns.to);
            callback.run(callback.user_data, &part);
        }
    }
}

void split_at_tile_boundaries(const struct kernel_call *call, struct kernel_callback callback)
{
    const struct kernel *kernel = &kernels[call->kind];
    const bool is_tiled =
        call->a.tiled != nullptr || call->b.tiled != nullptr || call->target.tiled != nullptr;
    if (kernel->is_copy && (is_tiled || call->mask != nullptr)) {
        split_runs(call, callback);
    } else if (is_tiled && !kernel->is_indivisible) {
        split_rectangles(call, callback);
    } else {
        callback.run(callback.user_data, call);
    }
}
