/* y = A (A^H x), reading A from memory once.
 *
 * Each pass computes the dot products of one column group, which is read from memory, and adds the
 * previous group, which is still in cache, to y. So memory is never idle. */

/* Longer passes alternate in direction, and so start with the most recently cached rows. */
enum { LONG_PASS = (32 << 10) / sizeof(element) };

/* `factors` holds those of `current` on entry, and those of `next` on return. */
INLINE void run_normal_pass(const struct block *next, const struct block *current, int columns,
                            struct factor *factors, const struct prefetch *prefetch)
{
    struct accumulator sums[MAX_COLUMN_GROUP][2] = {};
    const int64_t end = next->rows - next->rows % LANES;
    struct tile tile = {0, LANES, 1, columns};
    if (next->rows > LONG_PASS && current->columns / columns % 2 == 1) {
        for (tile.row = end - LANES; tile.row >= 0; tile.row -= LANES) {
            dot_tile(next, tile, 1, sums, -get_offset(prefetch, 0));
            axpy_tile(current, tile, factors, 0);
        }
    } else {
        for (; tile.row < end; tile.row += LANES) {
            dot_tile(next, tile, 1, sums, get_offset(prefetch, tile.row));
            axpy_tile(current, tile, factors, 0);
        }
    }
    tile.row = end;
    tile.count = next->rows % LANES;
    if (tile.count > 0) {
        dot_tile(next, tile, 1, sums, 0);
        axpy_tile(current, tile, factors, 0);
    }
#pragma GCC unroll 8
    for (int j = 0; j < columns; j++) {
        const vector terms = get_terms(sums[j][0], true);
        element total[LANES];
        store_vector(total, sum_vectors(&terms, 1));
        factors[j] = make_factor(total[0]);
    }
}

/* Consumes the matrix in groups of `columns` columns, if the blocking allows that size. */
INLINE void run_normal_groups(struct block *rest, int columns, const struct blocking *blocking)
{
    if (columns > rest->columns || columns > blocking->dot.group) {
        return;
    }
    element first[MAX_COLUMN_GROUP];
    struct factor factors[MAX_COLUMN_GROUP];
    run_dot_nest((struct block){rest->a, rest->ld, rest->rows, columns, rest->x, first}, blocking,
                 (struct axpby){.nontemporal = false}, true);
    for (int j = 0; j < columns; j++) {
        factors[j] = make_factor(first[j]);
    }
    const int64_t distance = (int64_t)blocking->dot.distance * 4 * CACHE_LINE;
    const struct prefetch prefetch = make_prefetch(rest, distance, columns);
    for (; rest->columns >= columns; rest->columns -= columns, rest->a += columns * rest->ld) {
        /* The last group has no successor, so its dot products are recomputed and discarded. */
        struct block next = *rest;
        next.a += rest->columns >= 2 * (int64_t)columns ? columns * rest->ld : 0;
        if (blocking->dot.distance > 0) {
            run_normal_pass(&next, rest, columns, factors, &prefetch);
        } else {
            run_normal_pass(&next, rest, columns, factors, nullptr);
        }
    }
}

static void run_normal(const struct kernel_call *call)
{
    struct block rest = {call->a.data, call->a.ld,   call->m,
                         call->k,      call->b.data, call->target.data};
    run_scale(call);
    run_normal_groups(&rest, 4, &call->blocking);
    run_normal_groups(&rest, 2, &call->blocking);
    run_normal_groups(&rest, 1, &call->blocking);
}
