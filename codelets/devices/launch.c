/* The kernels on a device, in terms of what every backend provides. */
#include "codelets/devices/launch.h"

#include <stdlib.h>
#include <string.h>

#include "algos/layout/grid.h"
#include "algos/layout/integers.h"
#include "codelets/kernel/run_iterator.h"
#include "codelets/kernel/tiled_array.h"

static void list_offsets(struct run_iterator iter, long *from, long *to)
{
    for (struct run run; iterator_next_run(&iter, INT64_MAX, &run);) {
        for (int64_t i = 0; i < run.length; i++) {
            *from++ = run.from + i * iter.source_stride;
            *to++ = run.to + i * iter.target_stride;
        }
    }
}

/* The rows that the target's mask selects in one of its columns. */
static struct interval get_selected_rows(const struct kernel_call *call, int64_t column)
{
    const struct interval rows = mask_get_range(call->mask, ROWS, call->origin[COLUMNS] + column);
    return (struct interval){rows.begin - call->origin[ROWS], rows.end - call->origin[ROWS]};
}

static void launch_axpby(const struct backend *backend, struct kernel_call call)
{
    const struct run full_runs[2] = {{.length = call.m}, {.length = call.n}};
    const bool has_source = call.kind != KERNEL_SCALE;
    if (!has_source) {
        call.a = call.target;
        call.runs[0] = &full_runs[0];
        call.runs[1] = &full_runs[1];
    }
    const bool has_mask = call.mask != nullptr;
    const size_t bytes = 2 * (size_t)(call.m + (1 + has_mask) * call.n) * sizeof(long);
    long *offsets = malloc(bytes);
    STARPU_ASSERT(offsets != nullptr);
    list_offsets(iterate_rows(&call), offsets, offsets + call.m);
    long *columns = offsets + 2 * call.m;
    list_offsets(iterate_columns(&call), columns, columns + call.n);
    for (int64_t j = 0; has_mask && j < call.n; j++) {
        const struct interval rows = get_selected_rows(&call, columns[call.n + j] / call.target.ld);
        columns[2 * (call.n + j)] = rows.begin;
        columns[2 * (call.n + j) + 1] = rows.end;
    }
    void *uploaded = backend->allocate(offsets, bytes);
    free(offsets);
    const long size = kernel_call_get_element_size(&call);
    const long parts = call.precision >= PRECISION_C ? 2 : 1;
    struct axpby_task task = {.m = call.m, .n = call.n, .parts = parts, .has_source = has_source};
    memcpy(task.alpha, &call.alpha, sizeof task.alpha);
    memcpy(task.beta, &call.beta, sizeof task.beta);
    task.source_start = (long)get_byte_offset(&call.a) / size;
    task.target_start = (long)get_byte_offset(&call.target) / size;
    task.conjugates = call.a.conjugated;
    task.has_mask = has_mask;
    const size_t groups = (size_t)(ceil_div(call.m, GROUP_EXTENT) * ceil_div(call.n, GROUP_EXTENT));
    backend->axpby(&task, size == 4 * parts, call.a.memory, call.target.memory, uploaded, groups);
    backend->release(uploaded);
}

static void launch_gemm(const struct backend *backend, struct kernel_call call)
{
    backend->gemm(&call);
}

static void offset_array(struct array *array, int64_t i, int64_t j, int element_size)
{
    const int64_t corner[2] = {array->transposed ? j : i, array->transposed ? i : j};
    array_set_data(array, array->data, corner, element_size);
}

/* Multiplies `width` columns from `first` on into a temporary, and adds its selected elements. */
static void launch_masked_strip(const struct backend *backend, struct kernel_call call,
                                int64_t first, int64_t width)
{
    const struct interval rows =
        intersect_intervals((struct interval){0, call.m},
                            (struct interval){get_selected_rows(&call, first).begin,
                                              get_selected_rows(&call, first + width - 1).end});
    const int64_t height = interval_length(rows);
    if (height == 0) {
        return;
    }
    const int size = kernel_call_get_element_size(&call);
    void *memory = backend->allocate(nullptr, (size_t)(height * width) * size);
    const struct array product = {memory, height, .memory = memory};
    offset_array(&call.a, rows.begin, 0, size);
    offset_array(&call.b, 0, first, size);
    backend->gemm(&(struct kernel_call){KERNEL_GEMM, call.precision, height, width, call.k, call.a,
                                        call.b, product, .alpha = 1});
    const struct run runs[2] = {{0, rows.begin, .length = height}, {0, first, .length = width}};
    call.kind = KERNEL_ADD;
    call.m = height;
    call.n = width;
    call.a = product;
    call.runs[ROWS] = &runs[ROWS];
    call.runs[COLUMNS] = &runs[COLUMNS];
    launch_axpby(backend, call);
    backend->release(memory);
}

static void launch_gemmt(const struct backend *backend, struct kernel_call call)
{
    /* Narrow enough to skip most of a tile's other triangle, and wide enough to fill a GPU. */
    constexpr int64_t STRIP_WIDTH = 1024;

    for (int64_t first = 0; first < call.n; first += STRIP_WIDTH) {
        launch_masked_strip(backend, call, first, min64(STRIP_WIDTH, call.n - first));
    }
}

static void launch_gemv(const struct backend *backend, struct kernel_call call)
{
    if (call.b.conjugated) {
        backend->gemm(&call);
        return;
    }
    /* CLBlast reads y even if beta is zero. */
    if (call.beta == 0) {
        call.kind = KERNEL_SCALE;
        launch_axpby(backend, call);
        call.beta = 1;
    }
    backend->gemv(&call);
}

/* Runs two GEMVs, since a single pass would not stay in a device's cache. */
static void launch_normal(const struct backend *backend, struct kernel_call call)
{
    void *memory = backend->allocate(nullptr, (size_t)call.k * kernel_call_get_element_size(&call));
    const struct array inner = {memory, call.k, .memory = memory};
    struct kernel_call first = {KERNEL_GEMV, call.precision, call.k, 1,         call.m,
                                call.a,      call.b,         inner,  .alpha = 1};
    first.a.transposed = true;
    first.a.conjugated = call.precision >= PRECISION_C;
    launch_kernel(backend, &first);
    launch_kernel(backend, &(struct kernel_call){KERNEL_GEMV, call.precision, call.m, 1, call.k,
                                                 call.a, inner, call.target, .alpha = 1});
    backend->release(memory);
}

static void (*const launchers[KERNEL_COUNT])(const struct backend *, struct kernel_call) = {
    [KERNEL_GEMM] = launch_gemm,   [KERNEL_GEMV] = launch_gemv, [KERNEL_NORMAL] = launch_normal,
    [KERNEL_PACK] = launch_axpby,  [KERNEL_ADD] = launch_axpby, [KERNEL_SCALE] = launch_axpby,
    [KERNEL_GEMMT] = launch_gemmt,
};

bool device_supports(const struct kernel_call *call)
{
    return launchers[call->kind] != nullptr && call->masked == MASKED_TARGET;
}

static void launch_part(const void *backend, const struct kernel_call *call)
{
    if (call->m > 0 && call->n > 0) {
        launchers[call->kind](backend, *call);
    }
}

void launch_kernel(const struct backend *backend, const struct kernel_call *call)
{
    split_at_tile_boundaries(call, (struct kernel_callback){launch_part, backend});
}
