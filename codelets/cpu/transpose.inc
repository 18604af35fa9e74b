/* Transposes squares of LANES by LANES in registers. */

/* The staging buffer's padding keeps its columns in different cache sets. */
enum { BLOCK_ROWS = 128, STAGE_LD = BLOCK_ROWS + CACHE_LINE };
enum { STAGE_COLUMN_BYTES = BLOCK_ROWS * sizeof(element) };
enum { MIN_STAGE_WIDTH = (64 << 10) / STAGE_COLUMN_BYTES, MAX_STAGE_WIDTH = 2 * MIN_STAGE_WIDTH };

/* Up to LANES rows that are adjacent in the target. */
struct strip {
    int top, height;
    bool nontemporal;
};

static int add_strips(struct strip *strips, int count, struct span span, bool nontemporal)
{
    for (int64_t top = span.begin; top < span.end; top += LANES) {
        strips[count++] = (struct strip){
            (int)top, (int)(span.end - top < LANES ? span.end - top : LANES), nontemporal};
    }
    return count;
}

/* With nontemporal stores, all columns of the block must have the same alignment. */
static int list_strips(const struct copy_block *block, struct strip *strips)
{
    const struct offsets *rows = block->rows;
    int count = 0;
    for (int s = 0; s < rows->span_count; s++) {
        const int top = rows->span_begin[s];
        const int end = rows->span_begin[s + 1];
        const struct span streamed = get_stream_span(
            &block->axpby, block->target + block->columns->to[0] + rows->to[top], end - top);
        const struct span body = {top + streamed.begin, top + streamed.end};
        count = add_strips(strips, count, (struct span){top, body.begin}, false);
        count = add_strips(strips, count, body, true);
        count = add_strips(strips, count, (struct span){body.end, end}, false);
    }
    return count;
}

/* Up to LANES of the target's columns, and the index of the column to prefetch meanwhile. */
struct group {
    int left, width, next;
    bool adjacent; /* in the source */
};

INLINE void load_square(const struct copy_block *block, struct strip strip, struct group group,
                        int64_t prefetch_offset, vector *square)
{
    const int64_t *from = block->columns->from;
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
        const element *line =
            block->source + block->rows->from[strip.top + (i < strip.height ? i : 0)];
        __builtin_prefetch(line + prefetch_offset, 0, 2);
        if (group.adjacent) {
            square[i] = load_part(line + from[group.left], group.width);
        } else {
            element gathered[LANES];
#pragma GCC unroll 16
            for (int j = 0; j < LANES; j++) {
                gathered[j] = line[from[group.left + (j < group.width ? j : 0)]];
            }
            square[i] = load_vector(gathered);
        }
    }
}

INLINE void transpose_square(const struct copy_block *block, struct strip strip, struct group group)
{
    vector square[LANES];
    load_square(block, strip, group, block->columns->from[group.next], square);
    transpose_vectors(square);
    element *row = block->target + block->rows->to[strip.top];
    const int64_t *to = block->columns->to;
#pragma GCC unroll 16
    for (int j = 0; j < LANES; j++) {
        if (j < group.width && strip.nontemporal) {
            stream_vector(row + to[group.left + j], scale_source(&block->axpby, square[j]));
        } else if (j < group.width) {
            __builtin_prefetch(row + to[look_ahead(block->columns, group.left + j, 2 * LANES)], 1);
            update_vector(&block->axpby, row + to[group.left + j], square[j], strip.height);
        }
    }
}

/* The group ends with its run, unless that leaves most of a vector empty. */
static struct group make_group(const struct offsets *columns, int left)
{
    const int max = look_ahead(columns, left, LANES - 1) + 1 - left;
    int width = 1;
    while (width < max && columns->from[left + width] == columns->from[left] + width) {
        width++;
    }
    const bool adjacent = width == max || 4 * width > LANES ||
                          (left > 0 && columns->from[left - 1] + 1 == columns->from[left]);
    width = adjacent ? width : max;
    return (struct group){left, width, look_ahead(columns, left + width - 1, 2 * CACHE_LINE),
                          adjacent};
}

/* A group prefetches the line in which it ends, which omits the line in which a run begins. */
static void prefetch_run(const struct copy_block *block, struct group group)
{
    const int64_t *from = block->columns->from;
    int first = group.next;
    while (first > 0 && first > group.next - group.width && from[first - 1] + 1 == from[first]) {
        first--;
    }
    for (int i = 0; i < block->rows->count && first > group.next - group.width; i++) {
        __builtin_prefetch(block->source + block->rows->from[i] + from[first], 0, 2);
    }
}

static void transpose_directly(const struct copy_block *original)
{
    const struct copy_block block = *original;
    struct strip strips[BLOCK_ROWS];
    const int count = list_strips(&block, strips);
    for (int left = 0; left < block.columns->count;) {
        const struct group group = make_group(block.columns, left);
        if (group.adjacent) {
            prefetch_run(&block, group);
        }
        for (int s = 0; s < count; s++) {
            /* The common case has constant arguments, for the compiler to specialise. */
            if (group.adjacent && group.width == LANES && strips[s].height == LANES) {
                transpose_square(&block,
                                 (struct strip){strips[s].top, LANES, strips[s].nontemporal},
                                 (struct group){left, LANES, group.next, true});
            } else {
                transpose_square(&block, strips[s], group);
            }
        }
        left += group.width;
    }
}

/* A partial strip also fills the rest of its vector, which fits in the staging buffer. */
INLINE void stage_square(const struct copy_block *block, struct strip strip, struct group group,
                         int64_t stride, element *stage)
{
    vector square[LANES];
    load_square(block, strip, group, block->columns->from[group.left + group.width - 1] + stride,
                square);
    transpose_vectors(square);
#pragma GCC unroll 16
    for (int j = 0; j < LANES; j++) {
        if (j < group.width) {
            store_vector(stage + (int64_t)(group.left + j) * STAGE_LD + strip.top, square[j]);
        }
    }
}

/* One strip at a time, so that only LANES of the source's columns are being read at once. */
static void transpose_staged(const struct copy_block *original)
{
    const struct copy_block block = *original;
    const struct offsets *rows = block.rows;
    alignas(64) element stage[MAX_STAGE_WIDTH * STAGE_LD];
    struct group groups[MAX_STAGE_WIDTH];
    int group_count = 0;
    for (int left = 0; left < block.columns->count; left += groups[group_count++].width) {
        groups[group_count] = make_group(block.columns, left);
    }
    int64_t stride = 0;
    for (int top = 0; top < rows->count; top += LANES) {
        const struct strip strip = {top, .height = (int)min64(LANES, rows->count - top)};
        /* The last strip keeps the stride, which points into the next block. */
        stride = top + LANES < rows->count ? rows->from[top + LANES] - rows->from[top] : stride;
        for (const struct group *group = groups; group < groups + group_count; group++) {
            if (group->adjacent && group->width == LANES && strip.height == LANES) {
                stage_square(&block, (struct strip){top, .height = LANES},
                             (struct group){group->left, LANES, .adjacent = true}, stride, stage);
            } else {
                stage_square(&block, strip, *group, stride, stage);
            }
        }
    }
    for (int j = 0; j < block.columns->count; j++) {
        store_column(&block, j, stage + (int64_t)j * STAGE_LD);
    }
}

static void copy_transposed(const struct kernel_call *call)
{
    const bool is_aligned = !make_axpby(call).nontemporal || call->target.ld % CACHE_LINE == 0;
    if (call->stage_bytes == 0 && is_aligned &&
        has_long_runs(iterator_get_statistics(iterate_rows(call), 1).span_count, call->m)) {
        for_each_block(call, BLOCK_ROWS, OFFSET_BATCH_SIZE, transpose_directly);
    } else {
        const int64_t width = min64(MAX_STAGE_WIDTH, call->stage_bytes / STAGE_COLUMN_BYTES);
        for_each_block(call, BLOCK_ROWS, (int)max64(MIN_STAGE_WIDTH, width), transpose_staged);
    }
}
