/* Packs micro-panels and multiplies them in registers, as BLIS does, for GEMMT and SOLVE.
 *
 * A micro-panel of a has MR rows and one of b has NR columns. Each is contiguous along that extent.
 * The parts of a complex b are multiplied as two real columns. */

enum { TILE_VECTORS = 3, TILE_REALS = REGISTERS / 4 };
enum { MR = TILE_VECTORS * LANES, NR = TILE_REALS / PARTS };

/* A block of MC by KC of a stays in the L2 cache. A micro-panel of b stays in the L1 cache, unless
 * one of a is larger than that. */
enum { MIN_L1_BYTES = 32 << 10 };
enum { KC = sizeof(element) < 16 ? 256 : 128 };
enum { MC = (REGISTERS == 32 ? 384 << 10 : 192 << 10) / (KC * sizeof(element)) / MR * MR };

/* The micro-panels are KC elements deep, whatever part of that is in use. */
enum { A_PANEL_SIZE = MR * KC + CACHE_LINE, B_PANEL_SIZE = NR * KC + CACHE_LINE };
enum { A_BLOCK_SIZE = MC / MR * A_PANEL_SIZE };

/* `length` by `depth` elements of an input, whose depth is its dim in the sum. */
struct panel_source {
    const element *data;
    int64_t length_stride, depth_stride; /* one of them is 1 */
    int64_t length, depth;
    bool conjugated;
};

/* `dim` is that of op(array) along which `indices` lie. */
static struct panel_source make_panel_source(const struct array *array, int dim,
                                             struct interval indices, struct interval terms)
{
    const int64_t length_stride = (dim == ROWS) == array->transposed ? array->ld : 1;
    const int64_t depth_stride = (dim == ROWS) == array->transposed ? 1 : array->ld;
    const element *data = array->data;
    return (struct panel_source){interval_length(terms) > 0 ? data + indices.begin * length_stride +
                                                                  terms.begin * depth_stride
                                                            : data,
                                 length_stride,
                                 depth_stride,
                                 interval_length(indices),
                                 interval_length(terms),
                                 array->conjugated};
}

INLINE vector load_source(const struct panel_source *source, const element *address, int64_t count)
{
    const vector value = load_part(address, count);
    return source->conjugated ? conjugate_vector(value) : value;
}

INLINE void pack_directly(struct panel_source source, int width, int size, element *panels)
{
    const int step = width < LANES ? width : LANES;
    const int64_t whole_length = source.length / width * width;
    for (int64_t l = 0; l < source.depth; l++) {
        const element *line = source.data + l * source.depth_stride;
        element *panel = panels + l * width;
        for (int64_t first = 0; first < whole_length; first += width, panel += size) {
#pragma GCC unroll 4
            for (int i = 0; i < width; i += step) {
                prefetch_line(line, first + i + 2 * source.depth_stride);
                store_part(panel + i, load_source(&source, line + first + i, step), step);
            }
        }
        for (int64_t i = whole_length; i < source.length; i += step, panel += step) {
            store_part(panel, load_source(&source, line + i, min64(step, source.length - i)), step);
        }
    }
}

/* Transposes `count` terms of up to LANES lines. Missing lines repeat the first. */
INLINE void pack_square(const struct panel_source *source, const element *lines, int64_t line_count,
                        int64_t count, int width, element *panel)
{
    const int step = width < LANES ? width : LANES;
    vector square[LANES];
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
        const element *line = lines + (i < step && i < line_count ? i : 0) * source->length_stride;
        prefetch_line(line, step * source->length_stride);
        square[i] = load_source(source, line, count);
    }
    transpose_vectors(square);
#pragma GCC unroll 16
    for (int64_t l = 0; l < LANES; l++) {
        store_part(panel + l * width, square[l], step);
    }
}

/* Also overwrites the terms up to the next multiple of LANES. */
INLINE void pack_transposed(struct panel_source source, int width, int size, element *panels)
{
    const int step = width < LANES ? width : LANES;
    for (int64_t i = 0; i < source.length; i += step) {
        element *panel = panels + i / width * size + i % width;
        for (int64_t l = 0; l < source.depth; l += LANES) {
            pack_square(&source, source.data + i * source.length_stride + l, source.length - i,
                        min64(LANES, source.depth - l), width, panel + l * width);
        }
    }
}

/* The last micro-panel is padded to a whole vector. */
[[gnu::noinline]] static void pack_a(struct panel_source source, element *panels)
{
    if (source.length_stride == 1) {
        pack_directly(source, MR, A_PANEL_SIZE, panels);
    } else {
        pack_transposed(source, MR, A_PANEL_SIZE, panels);
    }
}

[[gnu::noinline]] static void pack_b(struct panel_source source, element *panels)
{
    /* The micro-kernel multiplies all NR columns, and stale subnormal values would be slow. */
    if (source.length % NR != 0) {
        memset(panels + source.length / NR * B_PANEL_SIZE, 0, source.depth * NR * sizeof(element));
    }
    if (source.length_stride == 1) {
        pack_directly(source, NR, B_PANEL_SIZE, panels);
    } else {
        pack_transposed(source, NR, B_PANEL_SIZE, panels);
    }
}

struct micro_product {
    const element *a, *b;
    int64_t depth;
    element *prefetched; /* NR columns of MR elements, which are accessed next */
    int64_t prefetched_ld;
};

struct micro_tile {
    alignas(vector) element columns[NR][MR];
};

INLINE void add_outer_product(const element *a, const real *b, int vector_count,
                              vector sums[][TILE_VECTORS])
{
    vector column[TILE_VECTORS];
#pragma GCC unroll 4
    for (int64_t i = 0; i < vector_count; i++) {
        column[i] = load_vector(a + i * LANES);
        if (i * LANES % CACHE_LINE == 0) {
            prefetch_line(a, i * LANES + 8 * (int64_t)MR);
        }
    }
#pragma GCC unroll 8
    for (int j = 0; j < TILE_REALS; j++) {
        const vector factor = b[j] - (vector){0};
#pragma GCC unroll 4
        for (int i = 0; i < vector_count; i++) {
            sums[j][i] = multiply_add(column[i], factor, sums[j][i]);
        }
    }
}

/* Stores the product in `columns`, or if there is an `alpha`, adds that multiple of it. */
INLINE void multiply_vectors(const struct micro_product *product, int vector_count,
                             const struct factor *alpha, element *columns, int64_t ld)
{
    vector sums[TILE_REALS][TILE_VECTORS];
#pragma GCC unroll 24
    for (int i = 0; i < TILE_REALS * TILE_VECTORS; i++) {
        sums[i / TILE_VECTORS][i % TILE_VECTORS] = (vector){0};
    }
    const element *a = product->a;
    const element *b = product->b;
    /* In terms. A burst of prefetches would take all of the fill buffers. */
    constexpr int64_t PREFETCH_INTERVAL = 4;
    for (int64_t j = 0; j < NR; j++) {
#pragma GCC unroll 4
        for (int i = 0; i < MR + CACHE_LINE - 1; i += CACHE_LINE) {
            prefetch_line(product->prefetched, j * product->prefetched_ld + (i < MR ? i : MR - 1));
        }
        const int64_t depth = j + 1 < NR ? PREFETCH_INTERVAL * (j + 1) : product->depth;
        const element *end = product->b + min64(depth, product->depth) * NR;
        for (; b < end; a += MR, b += NR) {
            __builtin_prefetch(b + B_PANEL_SIZE, 0, 2);
            if (A_PANEL_SIZE * sizeof(element) > MIN_L1_BYTES) {
                prefetch_line(b, 16 * (int64_t)NR);
            }
            add_outer_product(a, (const real *)b, vector_count, sums);
        }
    }
#pragma GCC unroll 8
    for (int64_t j = 0; j < NR; j++) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < vector_count; i++) {
            const vector last = sums[PARTS * j + PARTS - 1][i];
            const vector sum =
                PARTS == 2 ? sums[PARTS * j][i] + swap_parts(conjugate_vector(last)) : last;
            element *target = columns + j * ld + i * LANES;
            store_vector(target,
                         alpha != nullptr ? load_vector(target) + scale_vector(*alpha, sum) : sum);
        }
    }
}

/* Adds alpha times the product to the prefetched tile. */
[[gnu::noinline]] static void add_panel_product(const struct micro_product *product,
                                                const struct factor *alpha)
{
    const struct factor factor = *alpha;
    multiply_vectors(product, TILE_VECTORS, &factor, product->prefetched, product->prefetched_ld);
}

/* Computes at least the first `row_count` rows of the tile. */
[[gnu::noinline]] static void multiply_panels(const struct micro_product *product,
                                              int64_t row_count, struct micro_tile *tile)
{
    if (row_count > 2 * (int64_t)LANES) {
        multiply_vectors(product, 3, nullptr, (element *)tile->columns, MR);
    } else if (row_count > LANES) {
        multiply_vectors(product, 2, nullptr, (element *)tile->columns, MR);
    } else {
        multiply_vectors(product, 1, nullptr, (element *)tile->columns, MR);
    }
}
