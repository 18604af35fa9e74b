/* y += alpha A x: a strip of y stays in registers while a group of columns is added to it.
 *
 * The group is unrolled, so that each load follows one column, as hardware prefetchers expect. */

/* With `is_first`, `sum` is taken as zero. */
INLINE vector add_multiple(vector sum, struct factor factor, vector value, bool is_first)
{
    sum = is_first ? factor.real * value : multiply_add(factor.real, value, sum);
    return PARTS == 2 ? multiply_add(factor.imaginary, swap_parts(value), sum) : sum;
}

/* y is added last, so that a short y creates no long dependency chain. */
INLINE void axpy_tile(const struct block *group, struct tile tile, const struct factor *factors,
                      int64_t offset)
{
    vector sums[MAX_VECTORS] = {};
#pragma GCC unroll 8
    for (int j = 0; j < tile.columns; j++) {
#pragma GCC unroll 4
        for (int v = 0; v < tile.vectors; v++) {
            const vector a = load_tile(group, tile, j, v, offset);
            sums[v] = add_multiple(sums[v], factors[j], a, j == 0);
        }
    }
#pragma GCC unroll 4
    for (int64_t v = 0; v < tile.vectors; v++) {
        element *y = group->y + tile.row + v * LANES;
        store_part(y, load_part(y, tile.count) + sums[v], tile.count);
    }
}

INLINE void axpy_group(const struct block *group, int columns, int vectors, element alpha,
                       const struct prefetch *prefetch)
{
    struct factor factors[MAX_COLUMN_GROUP];
#pragma GCC unroll 8
    for (int j = 0; j < columns; j++) {
        factors[j] = make_factor(alpha == 1 ? group->x[j] : alpha * group->x[j]);
    }
    int64_t row = 0;
    for (; row + (int64_t)vectors * LANES <= group->rows; row += (int64_t)vectors * LANES) {
        const struct tile tile = {row, LANES, vectors, columns};
        axpy_tile(group, tile, factors, get_offset(prefetch, row));
    }
    for (; row + LANES <= group->rows; row += LANES) {
        axpy_tile(group, (struct tile){row, LANES, 1, columns}, factors, get_offset(prefetch, row));
    }
    if (row < group->rows) {
        axpy_tile(group, (struct tile){row, (group->rows - row) % LANES, 1, columns}, factors, 0);
    }
}

/* Consumes the panel in groups of `columns` columns, unless that exceeds `max`. */
INLINE void axpy_groups(struct block *panel, int columns, int vectors, int max, element alpha,
                        const struct prefetch *prefetch)
{
    for (; columns <= max && columns <= panel->columns; panel->columns -= columns) {
        if (prefetch != nullptr) {
            axpy_group(panel, columns, vectors, alpha, prefetch);
        } else {
            axpy_group(panel, columns, vectors, alpha, nullptr);
        }
        panel->a += columns * panel->ld;
        panel->x += columns;
    }
}

/* `call` provides the blocking and the scalars. */
static void run_axpy_nest(struct block full, struct kernel_call *call)
{
    const struct blocking *blocking = &call->blocking;
    const element alpha = (element)call->alpha;
    const int group = blocking->axpy.group;
    const int strip = blocking->axpy.strip;
    const int max_x4 = strip >= 4 * LANES ? group : 0;
    const int max_x2 = strip >= 2 * LANES ? group : 0;
    for (int64_t top = 0; top < full.rows; top += blocking->panel) {
        struct block panel = {full.a + top, full.ld, min64(blocking->panel, full.rows - top),
                              full.columns, full.x,  full.y + top};
        /* A panel at a time, so that y is still in cache afterwards. */
        call->target.data = panel.y;
        call->m = panel.rows;
        run_scale(call);
        auto offsets = make_prefetch(&panel, (int64_t)blocking->axpy.distance * strip, group);
        const struct prefetch *prefetch = blocking->axpy.distance > 0 ? &offsets : nullptr;
        axpy_groups(&panel, 8, 4, max_x4, alpha, prefetch);
        axpy_groups(&panel, 8, 2, max_x2, alpha, prefetch);
        axpy_groups(&panel, 8, 1, group, alpha, prefetch);
        axpy_groups(&panel, 4, 4, max_x4, alpha, prefetch);
        axpy_groups(&panel, 4, 2, max_x2, alpha, prefetch);
        axpy_groups(&panel, 4, 1, group, alpha, prefetch);
        axpy_groups(&panel, 2, 2, group, alpha, prefetch);
        axpy_groups(&panel, 1, 2, 1, alpha, prefetch);
    }
}
