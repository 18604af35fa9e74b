/* The two loop nests of GEMV, blocked as call->blocking specifies.
 *
 * Register counts must be constants, so each innermost loop is compiled for a few of them, and a
 * strip or group is covered by the largest that fit. */

enum { MAX_VECTORS = 4, GATHER_SIZE = 1024 };

/* A block of A, and the corresponding parts of x and y. */
struct block {
    const element *a;
    int64_t ld, rows, columns;
    const element *x;
    element *y;
};

/* The offset from an element to the one `distance` rows ahead, which may be in a later group. */
struct prefetch {
    int64_t offset, wrap_row, wrap_offset;
};

static struct prefetch make_prefetch(const struct block *block, int64_t distance, int64_t group)
{
    const int64_t groups = distance < block->rows ? 0 : distance / block->rows;
    const int64_t rest = distance - groups * block->rows;
    const int64_t offset = groups * group * block->ld + rest;
    return (struct prefetch){offset, block->rows - rest, offset + group * block->ld - block->rows};
}

/* Zero without prefetching, and otherwise odd, which proves to the compiler that it is nonzero. */
INLINE int64_t get_offset(const struct prefetch *prefetch, int64_t row)
{
    if (prefetch == nullptr) {
        return 0;
    }
    return (row < prefetch->wrap_row ? prefetch->offset : prefetch->wrap_offset) | 1;
}

/* One innermost iteration: `vectors` vectors of `count` elements from each of `columns`. */
struct tile {
    int64_t row, count;
    int vectors, columns;
};

INLINE vector load_tile(const struct block *group, struct tile tile, int column, int64_t index,
                        int64_t offset)
{
    const element *a = group->a + tile.row + index * LANES + column * group->ld;
    if (offset != 0 && index * LANES % CACHE_LINE == 0) {
        prefetch_line(a, offset);
    }
    return load_part(a, tile.count);
}

#include "codelets/cpu/axpy_nest.inc"
#include "codelets/cpu/dot_nest.inc"

/* Multiplies the `k` indices from `first` on, whose part of x is contiguous. */
static void gemv_range(const struct kernel_call *call, int64_t first, int64_t k, const element *x)
{
    struct block block = {call->a.data, call->a.ld, call->m, k, x, call->target.data};
    struct kernel_call part = *call;
    part.beta = first == 0 ? call->beta : 1;
    part.a.conjugated = false;
    if (call->a.transposed) {
        block = (struct block){block.a + first, block.ld, k, call->m, x, block.y};
        run_dot_nest(block, &call->blocking, make_axpby(&part), call->a.conjugated);
    } else {
        block.a += first * block.ld;
        run_axpy_nest(block, &part);
    }
}

static void run_gemv(const struct kernel_call *call)
{
    const element *x = call->b.data;
    const int64_t stride = kernel_call_get_increment(call);
    if (stride == 1 && !call->b.conjugated) {
        gemv_range(call, 0, call->k, x);
        return;
    }
    element gathered[GATHER_SIZE];
    for (int64_t first = 0; first < call->k; first += GATHER_SIZE) {
        const int64_t count = min64(GATHER_SIZE, call->k - first);
        for (int64_t i = 0; i < count; i++) {
            const element value = x[(first + i) * stride];
            gathered[i] = call->b.conjugated ? (element)conj(value) : value;
        }
        gemv_range(call, first, count, gathered);
    }
}
