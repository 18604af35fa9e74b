/* y = alpha A^T x + beta y: each column of a group is summed in separate accumulators. */

/* The sums of a x and, for complex numbers, of a times x with its parts swapped. */
struct accumulator {
    vector direct, swapped;
};

struct dots {
    struct axpby axpby;
    bool conjugated;
    const struct prefetch *prefetch; /* NULL for no prefetching */
};

INLINE void accumulate_product(struct accumulator *sum, vector a, vector x)
{
    sum->direct = multiply_add(a, x, sum->direct);
    if (PARTS == 2) {
        sum->swapped = multiply_add(a, swap_parts(x), sum->swapped);
    }
}

/* The elements that add up to the column's result. */
INLINE vector get_terms(struct accumulator sum, bool conjugated)
{
    if (PARTS == 1) {
        return sum.direct;
    }
    vector reals = conjugated ? sum.direct : conjugate_vector(sum.direct);
    vector imaginaries = conjugated ? conjugate_vector(sum.swapped) : sum.swapped;
    swap_spans(&reals, &imaginaries, sizeof(real) / 4);
    return reals + imaginaries;
}

/* Each column has `width` accumulators. */
INLINE void dot_tile(const struct block *group, struct tile tile, int width,
                     struct accumulator (*sums)[2], int64_t offset)
{
    vector x[MAX_VECTORS];
#pragma GCC unroll 4
    for (int64_t v = 0; v < tile.vectors; v++) {
        x[v] = load_part(group->x + tile.row + v * LANES, tile.count);
    }
#pragma GCC unroll 8
    for (int j = 0; j < tile.columns; j++) {
#pragma GCC unroll 4
        for (int v = 0; v < tile.vectors; v++) {
            accumulate_product(&sums[j][v % width], load_tile(group, tile, j, v, offset), x[v]);
        }
    }
}

INLINE void finish_dots(const struct block *group, int columns, const struct dots *dots,
                        const vector *terms)
{
#pragma GCC unroll 8
    for (int first = 0; first < columns; first += LANES) {
        const int count = (int)min64(LANES, columns - first);
        update_vector(&dots->axpby, group->y + first, sum_vectors(terms + first, count), count);
    }
}

INLINE void dot_group(const struct block *group, int columns, int vectors, const struct dots *dots,
                      const struct prefetch *prefetch)
{
    struct accumulator sums[MAX_COLUMN_GROUP][2] = {};
    constexpr int64_t HEIGHT = (int64_t)MAX_VECTORS * LANES;
    int64_t row = 0;
    for (; row + HEIGHT <= group->rows; row += HEIGHT) {
        dot_tile(group, (struct tile){row, LANES, MAX_VECTORS, columns}, vectors, sums,
                 get_offset(prefetch, row));
    }
    for (; row + LANES <= group->rows; row += LANES) {
        dot_tile(group, (struct tile){row, LANES, 1, columns}, 1, sums, get_offset(prefetch, row));
    }
    if (row < group->rows) {
        dot_tile(group, (struct tile){row, (group->rows - row) % LANES, 1, columns}, 1, sums, 0);
    }
    vector terms[MAX_COLUMN_GROUP];
#pragma GCC unroll 8
    for (int j = 0; j < columns; j++) {
        terms[j] = get_terms(sums[j][0], dots->conjugated);
        if (vectors > 1) {
            terms[j] += get_terms(sums[j][1], dots->conjugated);
        }
    }
    finish_dots(group, columns, dots, terms);
}

/* Consumes the panel in groups of `columns` columns, unless that exceeds `max`. */
INLINE void dot_groups(struct block *panel, int columns, int vectors, int max,
                       const struct dots *dots)
{
    for (; columns <= max && columns <= panel->columns; panel->columns -= columns) {
        if (dots->prefetch != nullptr) {
            dot_group(panel, columns, vectors, dots, dots->prefetch);
        } else {
            dot_group(panel, columns, vectors, dots, nullptr);
        }
        panel->a += columns * panel->ld;
        panel->y += columns;
    }
}

static void run_dot_nest(struct block full, const struct blocking *blocking, struct axpby axpby,
                         bool conjugated)
{
    const int group = blocking->dot.group;
    /* The largest group for which two accumulators per column leave a few registers free. */
    const int max_x2 =
        blocking->dot.width > LANES ? (int)min64(group, (REGISTERS - 1) / 2 / PARTS) : 0;
    struct dots dots = {axpby, conjugated, nullptr};
    for (int64_t top = 0; top < full.rows; top += blocking->panel) {
        const int64_t rows = min64(blocking->panel, full.rows - top);
        struct block panel = {full.a + top, full.ld, rows, full.columns, full.x + top, full.y};
        const int64_t distance = (int64_t)blocking->dot.distance * 4 * CACHE_LINE;
        const struct prefetch prefetch = make_prefetch(&panel, distance, group);
        dots.prefetch = blocking->dot.distance > 0 ? &prefetch : nullptr;
        dot_groups(&panel, 8, 2, max_x2, &dots);
        dot_groups(&panel, 8, 1, 8 * PARTS < REGISTERS ? group : 0, &dots);
        dot_groups(&panel, 4, 2, max_x2, &dots);
        dot_groups(&panel, 4, 1, group, &dots);
        dot_groups(&panel, 2, 2, group, &dots);
        dot_groups(&panel, 1, 2, 1, &dots);
        dots.axpby.adds = true;
        dots.axpby.scales_target = false;
    }
}
