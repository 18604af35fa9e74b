/* X T = alpha B, for a triangular T. For each micro-tile, the micro-kernel sums the terms of the
 * columns that are already solved, and substitution in registers does the rest. A solve from the
 * left is transposed into this form, one cached block at a time. */

/* An NR by NR block on T's diagonal, in the order of substitution. */
struct diagonal_block {
    element entries[NR][NR]; /* by column: reciprocals on the diagonal, and negated elsewhere */
};

/* The columns of B and X for a diagonal block of T, of order up to KC. */
struct solve_block {
    const struct kernel_call *call;
    struct array triangle, source, target; /* T, B and X. The last two are transposed alike */
    int64_t vector_count, order;
    element alpha;
    struct interval columns;
    bool is_forward, is_unit;
    element *x, *b; /* micro-panels of X and of T */
    struct diagonal_block *diagonal;
};

/* After the micro-panels, and one more that is only prefetched. */
enum { DIAGONAL_OFFSET = A_BLOCK_SIZE + (KC / NR + 1) * B_PANEL_SIZE };
static_assert((DIAGONAL_OFFSET + (size_t)KC * NR) * sizeof(element) <= MIN_BUFFER_BYTES);

/* The columns of the block that are solved before those of a micro-panel. */
static struct interval get_solved_columns(const struct solve_block *block, struct interval columns)
{
    return block->is_forward ? (struct interval){block->columns.begin, columns.begin}
                             : (struct interval){columns.end, block->columns.end};
}

/* The column of a micro-panel that is solved at `position`. */
INLINE int64_t get_solved_index(const struct solve_block *block, int64_t position)
{
    return block->is_forward ? position : NR - 1 - position;
}

/* Pads it with the identity. */
static void pack_diagonal(const struct solve_block *block, struct interval columns,
                          struct diagonal_block *diagonal)
{
    const struct panel_source b = make_panel_source(&block->triangle, COLUMNS, columns, columns);
    for (int position = 0; position < NR; position++) {
        const int64_t j = get_solved_index(block, position);
        for (int earlier = 0; earlier <= position; earlier++) {
            const int64_t l = get_solved_index(block, earlier);
            element value = l == j ? 1 : 0;
            if (l < b.depth && j < b.length && (l != j || !block->is_unit)) {
                value = b.data[j * b.length_stride + l * b.depth_stride];
                value = b.conjugated ? (element)conj(value) : value;
            }
            diagonal->entries[position][earlier] = l == j ? 1 / value : -value;
        }
    }
}

/* The addresses of one micro-tile of B, of X, and of X's micro-panel. */
struct solve_tile {
    element *source, *target, *x; /* `target` is NULL if X is transposed, and so is stored later */
    int64_t source_ld, column_count;
    const struct diagonal_block *diagonal;
};

/* Solves `count` rows, up to LANES, from row `i` of the tile. */
INLINE void substitute_vector(const struct solve_block *block, const struct solve_tile *tile,
                              const struct micro_tile *sums, int64_t i, int64_t count)
{
    const struct diagonal_block *diagonal = tile->diagonal;
    const struct factor alpha = make_factor(block->alpha);
    const bool scales = block->alpha != 1;
    const int64_t ld = block->target.ld;
    vector solved[NR];
#pragma GCC unroll 8
    for (int position = 0; position < NR; position++) {
        const int64_t j = get_solved_index(block, position);
        solved[position] = (vector){0};
        if (j >= tile->column_count) {
            continue;
        }
        vector value = load_part(tile->source + i + j * tile->source_ld, count);
        value = (scales ? scale_vector(alpha, value) : value) - load_vector(sums->columns[j] + i);
#pragma GCC unroll 8
        for (int earlier = 0; earlier < position; earlier++) {
            value = add_multiple(value, make_factor(diagonal->entries[position][earlier]),
                                 solved[earlier], false);
        }
        solved[position] = scale_vector(make_factor(diagonal->entries[position][position]), value);
        store_vector(tile->x + i + j * MR, solved[position]);
        if (tile->target != nullptr) {
            prefetch_line(tile->target, i + j * ld + MR);
            store_part(tile->target + i + j * ld, solved[position], count);
        }
    }
}

static void solve_micro_panel(const struct solve_block *block, struct interval rows, int64_t panel)
{
    const struct interval columns =
        get_block(block->columns.begin + panel * NR, NR, block->columns.end);
    const struct interval terms = get_solved_columns(block, columns);
    element *x = block->x;
    for (int64_t top = rows.begin; top < rows.end; top += MR, x += A_PANEL_SIZE) {
        element *packed = x + panel * NR * MR;
        struct solve_tile tile = {
            packed, nullptr, packed, MR, interval_length(columns), &block->diagonal[panel]};
        if (!block->target.transposed) {
            tile.source_ld = block->source.ld;
            tile.source = (element *)block->source.data + top + columns.begin * tile.source_ld;
            tile.target = (element *)block->target.data + top + columns.begin * block->target.ld;
        }
        const struct micro_product product = {x + (terms.begin - block->columns.begin) * MR,
                                              block->b + panel * B_PANEL_SIZE,
                                              interval_length(terms), tile.source, tile.source_ld};
        struct micro_tile sums;
        multiply_panels(&product, rows.end - top, &sums);
        for (int64_t i = 0; i < MR && top + i < rows.end; i += LANES) {
            substitute_vector(block, &tile, &sums, i, min64(LANES, rows.end - top - i));
        }
    }
}

/* Copies the micro-panels of `rows` to a transposed X. */
static void store_transposed(const struct solve_block *block, struct interval rows)
{
    const int64_t depth = interval_length(block->columns);
    const int64_t ld = block->target.ld;
    for (int64_t i = 0; i < interval_length(rows); i += LANES) {
        const element *panel = block->x + i / MR * A_PANEL_SIZE + i % MR;
        element *lines =
            (element *)block->target.data + block->columns.begin + (rows.begin + i) * ld;
        for (int64_t l = 0; l < depth; l += LANES) {
            vector square[LANES];
#pragma GCC unroll 16
            for (int j = 0; j < LANES; j++) {
                square[j] = load_vector(panel + (l + j) * MR);
            }
            transpose_vectors(square);
#pragma GCC unroll 16
            for (int j = 0; j < LANES; j++) {
                if (i + j < interval_length(rows)) {
                    store_part(lines + j * ld + l, square[j], min64(LANES, depth - l));
                }
            }
        }
    }
}

static void solve_in_buffer(const void *user_data, void *buffer, size_t)
{
    struct solve_block block = *(const struct solve_block *)user_data;
    block.x = buffer;
    block.b = block.x + A_BLOCK_SIZE;
    block.diagonal = (struct diagonal_block *)(block.x + DIAGONAL_OFFSET);
    const int64_t panel_count = ceil_div(interval_length(block.columns), NR);
    for (int64_t panel = 0; panel < panel_count; panel++) {
        const struct interval columns =
            get_block(block.columns.begin + panel * NR, NR, block.columns.end);
        const struct interval terms = get_solved_columns(&block, columns);
        pack_b(make_panel_source(&block.triangle, COLUMNS, columns, terms),
               block.b + panel * B_PANEL_SIZE);
        pack_diagonal(&block, columns, &block.diagonal[panel]);
    }
    /* The target's lines then stay cached from their read to their write. */
    const int64_t height = block.target.transposed ? max64(1, MC / MR / 2) * MR : MC;
    for (int64_t i = 0; i < block.vector_count; i += height) {
        const struct interval rows = get_block(i, height, block.vector_count);
        if (block.target.transposed) {
            pack_a(make_panel_source(&block.source, ROWS, rows, block.columns), block.x);
        }
        for (int64_t position = 0; position < panel_count; position++) {
            solve_micro_panel(&block, rows,
                              block.is_forward ? position : panel_count - 1 - position);
        }
        if (block.target.transposed) {
            store_transposed(&block, rows);
        }
    }
}

/* Subtracts the terms of the block's solved columns from the unsolved ones. */
static void update_unsolved(const struct solve_block *block)
{
    const struct interval solved = block->columns;
    const struct interval rest = block->is_forward ? (struct interval){solved.end, block->order}
                                                   : (struct interval){0, solved.begin};
    if (interval_length(rest) == 0) {
        return;
    }
    const bool is_left = block->target.transposed;
    struct kernel_call gemm = *block->call;
    struct array *x = is_left ? &gemm.b : &gemm.a;
    *x = gemm.target;
    x->data = get_column_data(&block->target, solved.begin);
    gemm.target.data = get_column_data(&block->target, rest.begin);
    (is_left ? &gemm.a : &gemm.b)->data =
        (element *)make_panel_source(&block->triangle, COLUMNS, rest, solved).data;
    *(is_left ? &gemm.m : &gemm.n) = interval_length(rest);
    gemm.k = interval_length(solved);
    gemm.mask = nullptr;
    gemm.alpha = -1;
    gemm.beta = 1;
    run_gemm(&gemm);
}

static void run_solve(const struct kernel_call *call)
{
    const bool is_left = call->masked == MASKED_A;
    const struct interval band = (is_left ? mask_transpose(*call->mask) : *call->mask).band;
    struct solve_block block = {call,
                                is_left ? call->a : call->b,
                                is_left ? call->b : call->a,
                                call->target,
                                is_left ? call->n : call->m,
                                call->k,
                                (element)call->alpha,
                                .is_forward = band.begin < 0,
                                .is_unit = band.begin > 0 || band.end <= 0};
    /* The updates between blocks are in place. */
    if (block.order > KC) {
        const struct run runs[2] = {{.length = call->m}, {.length = call->n}};
        run_copy(&(struct kernel_call){
            KERNEL_ADD, call->precision, call->m, call->n, .a = block.source,
            .target = call->target, .alpha = call->alpha, .runs = {&runs[ROWS], &runs[COLUMNS]}});
        block.source = call->target;
        block.alpha = 1;
    }
    block.triangle.transposed ^= is_left;
    block.source.transposed = block.target.transposed = is_left;
    const int64_t block_count = ceil_div(block.order, KC);
    for (int64_t position = 0; position < block_count && block.vector_count > 0; position++) {
        const int64_t index = block.is_forward ? position : block_count - 1 - position;
        block.columns = get_block(index * KC, KC, block.order);
        blas_run_with_buffer(solve_in_buffer, &block);
        update_unsolved(&block);
    }
}
