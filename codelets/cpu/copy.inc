/* Copies along runs, one cache-sized block at a time. */
#include "codelets/cpu/axpby.inc"

/* Shorter runs are gathered by element, and longer ones left to the hardware prefetcher. */
enum { LONG_RUN = 4, MAX_PREFETCHED_RUN = 16 * CACHE_LINE, COLUMNS_AHEAD = 2 };

/* A batch of the target's rows by a batch of its columns. */
struct copy_block {
    struct axpby axpby;
    const element *source;
    element *target;
    const struct offsets *rows, *columns;
};

static void for_each_block(const struct kernel_call *call, int height, int width,
                           void (*callback)(const struct copy_block *))
{
    struct offsets rows;
    struct offsets columns;
    const struct copy_block block = {make_axpby(call), call->a.data, call->target.data, &rows,
                                     &columns};
    for (auto outer = iterate_columns(call); iterator_next_offsets(&outer, width, &columns);) {
        for (auto inner = iterate_rows(call); iterator_next_offsets(&inner, height, &rows);) {
            callback(&block);
        }
    }
}

static bool has_long_runs(int64_t run_count, int64_t length)
{
    return run_count == 1 || length >= LONG_RUN * run_count;
}

static void scatter_values(const struct axpby *axpby, element *column, const struct offsets *rows,
                           const element *values)
{
    element results[OFFSET_BATCH_SIZE];
    if (!is_copy(axpby)) {
        for (int i = 0; i < rows->count && axpby->adds; i++) {
            results[i] = column[rows->to[i]];
        }
        update_cached(axpby, results, values, (struct span){0, rows->count});
        values = results;
    }
    for (int i = 0; i < rows->count; i++) {
        column[rows->to[i]] = values[i];
    }
}

/* Updates the block's rows of column `j` from contiguous `values`. */
static void store_column(const struct copy_block *block, int j, const element *values)
{
    const struct offsets *rows = block->rows;
    const struct axpby axpby = block->axpby;
    element *column = block->target + block->columns->to[j];
    const int next_index = look_ahead(block->columns, j, 2 * COLUMNS_AHEAD);
    element *next = block->target + block->columns->to[next_index];
    if (!has_long_runs(rows->span_count, rows->count)) {
        for (int i = 0; i < rows->count; i += CACHE_LINE / 2) {
            __builtin_prefetch(next + rows->to[i], 1);
        }
        scatter_values(&axpby, column, rows, values);
        return;
    }
    for (int s = 0; s < rows->span_count; s++) {
        const int i = rows->span_begin[s];
        prefetch_target(&axpby, next + rows->to[i], rows->span_begin[s + 1] - i);
        update_span(&axpby, column + rows->to[i], values + i, rows->span_begin[s + 1] - i);
    }
}

static void gather_block(const struct copy_block *block)
{
    const struct offsets *rows = block->rows;
    const struct offsets *columns = block->columns;
    element values[OFFSET_BATCH_SIZE];
    for (int j = 0; j < columns->count; j++) {
        const element *source = block->source + columns->from[j];
        const element *next = block->source + columns->from[look_ahead(columns, j, COLUMNS_AHEAD)];
        for (int i = 0; i < rows->count; i += CACHE_LINE / 2) {
            __builtin_prefetch(next + rows->from[i]);
        }
        for (int i = 0; i < rows->count; i++) {
            values[i] = source[rows->from[i]];
        }
        store_column(block, j, values);
    }
}

/* Iterates along rows, for columns too short to amortize the per-column overhead. */
static void gather_block_by_row(const struct copy_block *block)
{
    const struct offsets *rows = block->rows;
    const struct offsets *columns = block->columns;
    element values[OFFSET_BATCH_SIZE];
    for (int i = 0; i < rows->count; i++) {
        const element *source = block->source + rows->from[i];
        for (int j = 0; j < columns->count; j++) {
            values[j] = source[columns->from[j]];
        }
        scatter_values(&block->axpby, block->target + rows->to[i], columns, values);
    }
}

INLINE void prefetch_source(const element *source, int64_t length)
{
    for (int64_t i = 0; i < length; i += CACHE_LINE) {
        __builtin_prefetch(source + i, 0, 2);
    }
    __builtin_prefetch(source + length - 1, 0, 2);
}

static void copy_long_runs(const struct kernel_call *call)
{
    const struct axpby axpby = make_axpby(call);
    element *target = call->target.data;
    const element *source = call->a.data;
    struct offsets columns;
    for (auto outer = iterate_columns(call);
         iterator_next_offsets(&outer, OFFSET_BATCH_SIZE, &columns);) {
        for (int j = 0; j < columns.count; j++) {
            const int next = look_ahead(&columns, j, COLUMNS_AHEAD);
            struct run run;
            for (auto inner = iterate_rows(call); iterator_next_run(&inner, INT64_MAX, &run);) {
                if (run.length <= MAX_PREFETCHED_RUN && !call->a.packed) {
                    prefetch_source(source + columns.from[next] + run.from, run.length);
                }
                if (run.length <= MAX_PREFETCHED_RUN) {
                    prefetch_target(&axpby, target + columns.to[next] + run.to, run.length);
                }
                update_span(&axpby, target + columns.to[j] + run.to,
                            source + columns.from[j] + run.from, run.length);
            }
        }
    }
}

/* Iterates over a batch of runs once for all columns, and leaves prefetching to the hardware. */
static void copy_short_runs(const struct kernel_call *call)
{
    const struct axpby axpby = make_axpby(call);
    struct run runs[OFFSET_BATCH_SIZE];
    for (auto rows = iterate_rows(call); rows.done < rows.total;) {
        struct run *end = runs;
        while (end < runs + OFFSET_BATCH_SIZE && iterator_next_run(&rows, INT64_MAX, end)) {
            end++;
        }
        struct run column;
        for (auto columns = iterate_columns(call); iterator_next_run(&columns, 1, &column);) {
            element *target = (element *)call->target.data + column.to;
            const element *source = (const element *)call->a.data + column.from;
            for (const struct run *run = runs; run < end; run++) {
                update_cached(&axpby, target + run->to, source + run->from,
                              (struct span){0, run->length});
            }
        }
    }
}

#include "codelets/cpu/transpose.inc"

static void copy_by_column(const struct kernel_call *call)
{
    const int64_t run_count = iterator_get_statistics(iterate_rows(call), 1).run_count;
    if (call->a.transposed || !has_long_runs(run_count, call->m)) {
        for_each_block(call, OFFSET_BATCH_SIZE, OFFSET_BATCH_SIZE, gather_block);
    } else if (call->m >= 8 * (int64_t)CACHE_LINE && call->m < 2 * run_count * CACHE_LINE) {
        /* For runs under two cache lines, prefetching would cost more than the copy. */
        copy_short_runs(call);
    } else {
        copy_long_runs(call);
    }
}

static void run_copy(const struct kernel_call *call)
{
    if (call->m < LONG_RUN && call->n > call->m) {
        for_each_block(call, OFFSET_BATCH_SIZE, OFFSET_BATCH_SIZE, gather_block_by_row);
    } else if (call->a.transposed && call->n >= LONG_RUN) {
        copy_transposed(call);
    } else {
        copy_by_column(call);
    }
    if (call->nontemporal) {
        fence_stores();
    }
}
