/* GEMM with an optional mask. Splitting it into BLAS calls would pack the inputs again for each of
 * them, so this packs them once, and skips the micro-tiles and terms outside the mask. */

enum { NC = 2048, PACKED_COLUMNS = 128 };

struct gemmt_block {
    const struct kernel_call *call;
    struct interval rows, columns, terms;
    element *a, *b;
    struct axpby axpby;
    /* The selected rows or terms of each column, and the terms of each micro-panel of a. */
    struct interval column_ranges[NC], panel_terms[MC / MR];
};

static struct interval get_block(int64_t begin, int64_t length, int64_t end)
{
    return (struct interval){begin, min64(begin + length, end)};
}

static element *get_b_panel(const struct gemmt_block *block, int64_t column)
{
    return block->b + (column - block->columns.begin) / NR * B_PANEL_SIZE;
}

static bool is_masked(const struct kernel_call *call, enum masked_argument argument)
{
    return call->mask != nullptr && call->masked == argument;
}

/* The indices in `bounds` that some of `columns` select, if the mask is that of `argument`. */
static struct interval get_selected(const struct gemmt_block *block, enum masked_argument argument,
                                    struct interval columns, struct interval bounds)
{
    const struct interval *ranges = block->column_ranges + (columns.begin - block->columns.begin);
    return is_masked(block->call, argument)
               ? intersect_intervals(
                     bounds,
                     (struct interval){ranges[0].begin, ranges[interval_length(columns) - 1].end})
               : bounds;
}

static bool is_whole_tile(const struct gemmt_block *block, struct interval rows,
                          struct interval columns)
{
    const struct interval *ranges = block->column_ranges + (columns.begin - block->columns.begin);
    return interval_length(rows) == MR && interval_length(columns) == NR &&
           (!is_masked(block->call, MASKED_TARGET) ||
            (ranges[NR - 1].begin <= rows.begin && ranges[0].end >= rows.end));
}

static void store_tile(const struct gemmt_block *block, const struct micro_tile *tile,
                       struct interval rows, struct interval columns)
{
    const struct axpby axpby = block->axpby;
    const struct array *target = &block->call->target;
    element *column = (element *)target->data + rows.begin + columns.begin * target->ld;
    for (int64_t j = columns.begin; j < columns.end; j++, column += target->ld) {
        const struct interval part =
            get_selected(block, MASKED_TARGET, (struct interval){j, j + 1}, rows);
        update_cached(&axpby, column, tile->columns[j - columns.begin],
                      (struct span){part.begin - rows.begin, part.end - rows.begin});
    }
}

/* Multiplies the packed block of a by the micro-panel of b for `columns`. */
static void multiply_block(const struct gemmt_block *block, struct interval columns)
{
    const struct array *target = &block->call->target;
    const struct interval selected = get_selected(block, MASKED_TARGET, columns, block->rows);
    const struct interval b_terms = get_selected(block, MASKED_B, columns, block->terms);
    const element *b = get_b_panel(block, columns.begin);
    for (int64_t i = selected.begin; i < selected.end;) {
        const int64_t panel = (i - block->rows.begin) / MR;
        const int64_t top = block->rows.begin + panel * MR;
        const struct interval rows = {i - (i - top) % LANES, min64(top + MR, selected.end)};
        const struct interval terms = intersect_intervals(block->panel_terms[panel], b_terms);
        const int64_t skipped = min64(terms.begin, block->terms.end) - block->terms.begin;
        const struct micro_product product = {
            block->a + panel * A_PANEL_SIZE + skipped * MR + rows.begin - top, b + skipped * NR,
            interval_length(terms),
            (element *)target->data + rows.begin + columns.begin * target->ld, target->ld};
        if (block->axpby.adds && !block->axpby.scales_target &&
            is_whole_tile(block, rows, columns)) {
            add_panel_product(&product, &block->axpby.alpha);
        } else {
            struct micro_tile tile;
            multiply_panels(&product, interval_length(rows), &tile);
            store_tile(block, &tile, rows, columns);
        }
        i = rows.end;
    }
}

/* Zeroes a row of a micro-panel in the terms of `used` that are not `selected`. */
static void clear_unselected(element *row, struct interval used, struct interval selected)
{
    for (int64_t l = used.begin; l < min64(used.end, selected.begin); l++) {
        row[l * MR] = 0;
    }
    for (int64_t l = max64(used.begin, selected.end); l < used.end; l++) {
        row[l * MR] = 0;
    }
}

static element *get_a_row(const struct gemmt_block *block, int64_t row)
{
    return block->a + row / MR * A_PANEL_SIZE + row % MR;
}

/* Sets `ranges` to the terms that `band` selects in each row, counted from the block's first. */
static void list_row_terms(const struct gemmt_block *block, struct interval band,
                           struct interval *ranges)
{
    struct kernel_call call = *block->call;
    struct mask mask = *call.mask;
    mask.band = band;
    call.mask = &mask;
    call.origin[COLUMNS] += block->terms.begin;
    const struct interval all = {0, interval_length(block->terms)};
    struct staircase staircase = staircase_make(&call, COLUMNS, block->rows.begin);
    for (int64_t i = block->rows.begin; i < block->rows.end; i++, ranges++) {
        const struct interval range = staircase_get_range(&staircase, i);
        *ranges = (struct interval){max64(0, min64(range.begin, all.end)),
                                    max64(0, min64(range.end, all.end))};
    }
}

/* Packs only the terms that a's mask selects in some row, and zeroes them in the other rows. */
static void pack_masked_block(struct gemmt_block *block)
{
    const struct mask *mask = block->call->mask;
    const int64_t count = interval_length(block->rows);
    const int64_t first = block->terms.begin;
    struct interval ranges[MC];
    list_row_terms(block, mask->band, ranges);
    const int64_t skipped = ranges[0].begin / LANES * LANES;
    pack_a(make_panel_source(&block->call->a, ROWS, block->rows,
                             (struct interval){first + skipped, first + ranges[count - 1].end}),
           block->a + skipped * MR);
    for (int64_t top = 0; top < count; top += MR) {
        const int64_t end = min64(top + MR, count);
        const struct interval used = {ranges[top].begin, ranges[end - 1].end};
        block->panel_terms[top / MR] = (struct interval){first + used.begin, first + used.end};
        for (int64_t i = top; i < end; i++) {
            clear_unselected(get_a_row(block, i), used, ranges[i]);
        }
    }
    if (PARTS == 2 && mask->has_real_diagonal) {
        list_row_terms(block, DIAGONAL_BAND, ranges);
        for (int64_t i = 0; i < count; i++) {
            for (int64_t l = ranges[i].begin; l < ranges[i].end; l++) {
                get_a_row(block, i)[l * MR] = (real)creal(get_a_row(block, i)[l * MR]);
            }
        }
    }
}

static void pack_block(struct gemmt_block *block)
{
    if (is_masked(block->call, MASKED_A) && block->call->k > 0) {
        pack_masked_block(block);
        return;
    }
    pack_a(make_panel_source(&block->call->a, ROWS, block->rows, block->terms), block->a);
    for (int panel = 0; panel < MC / MR; panel++) {
        block->panel_terms[panel] = block->terms;
    }
}

/* The rows that the block's terms change. */
static struct interval get_changed_rows(const struct gemmt_block *block)
{
    const struct kernel_call *call = block->call;
    const struct interval all = {0, call->m};
    if (!is_masked(call, MASKED_A) || block->terms.begin == 0) {
        return get_selected(block, MASKED_TARGET, block->columns, all);
    }
    struct staircase staircase = staircase_make(call, ROWS, block->terms.begin);
    const int64_t begin = staircase_get_range(&staircase, block->terms.begin).begin;
    return intersect_intervals(
        all, (struct interval){begin, staircase_get_range(&staircase, block->terms.end - 1).end});
}

/* Adds the block's terms to its columns. */
static void multiply_columns(struct gemmt_block *block)
{
    const struct kernel_call *call = block->call;
    const struct interval columns = block->columns;
    const struct interval rows = get_changed_rows(block);
    for (int64_t i = rows.begin; i < rows.end; i += MC) {
        block->rows = get_block(i, MC, rows.end);
        pack_block(block);
        for (int64_t j = columns.begin; j < columns.end; j += NR) {
            /* Packing b in parts leaves each in the L2 cache for its first use. */
            if (i == rows.begin && (j - columns.begin) % PACKED_COLUMNS == 0) {
                pack_b(make_panel_source(&call->b, COLUMNS,
                                         get_block(j, PACKED_COLUMNS, columns.end), block->terms),
                       get_b_panel(block, j));
            }
            multiply_block(block, get_block(j, NR, columns.end));
        }
    }
}

static void multiply_in_buffer(const void *user_data, void *buffer, size_t bytes)
{
    const struct kernel_call *call = user_data;
    struct gemmt_block block;
    block.call = call;
    block.a = buffer;
    block.b = block.a + A_BLOCK_SIZE;
    /* One more micro-panel is prefetched. */
    const int64_t panel_count =
        (int64_t)(bytes / sizeof(element) - A_BLOCK_SIZE) / B_PANEL_SIZE - 1;
    const int64_t width = min64(NC, panel_count * NR);
    struct kernel_call scalars = {.alpha = call->k > 0 ? call->alpha : 0};
    for (int64_t j = 0; j < call->n; j += width) {
        block.columns = get_block(j, width, call->n);
        if (call->mask != nullptr && call->masked != MASKED_A) {
            struct staircase staircase = staircase_make(call, ROWS, j);
            for (int64_t column = j; column < block.columns.end; column++) {
                block.column_ranges[column - j] = staircase_get_range(&staircase, column);
            }
        }
        for (int64_t l = 0; l == 0 || l < call->k; l += KC) {
            block.terms = get_block(l, KC, call->k);
            scalars.beta = l == 0 ? call->beta : 1;
            block.axpby = make_axpby(&scalars);
            multiply_columns(&block);
        }
    }
}

static void run_gemmt(const struct kernel_call *call)
{
    blas_run_with_buffer(multiply_in_buffer, call);
}
