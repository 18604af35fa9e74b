/* Tests the kernels that take a mask, in every supported instruction set, against reference loops.
 */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "algos/layout/grid.h"
#include "algos/layout/integers.h"
#include "algos/model/gemv.h"
#include "codelets/cpu/dispatch.h"
#include "tests/support/unit.h"
#include "tests/support/values.h"

enum { MAX_INDICES = 700, MAX_TILES = 3 };

/* op(array) is `size[ROWS]` by `size[COLUMNS]`. */
struct matrix {
    struct array array;
    enum precision precision;
    int64_t size[2], element_count;
    struct tiled_array tiled;
    struct tile_pointer tiles[MAX_TILES * MAX_TILES];
};

static int64_t get_offset(const struct matrix *matrix, int64_t i, int64_t j)
{
    return matrix->array.transposed ? j + i * matrix->array.ld : i + j * matrix->array.ld;
}

static double complex read_entry(const struct matrix *matrix, int64_t i, int64_t j)
{
    const double complex value =
        get_element(matrix->precision, matrix->array.data, get_offset(matrix, i, j));
    return matrix->array.conjugated ? conj(value) : value;
}

static void write_entry(struct matrix *matrix, int64_t i, int64_t j, double complex value)
{
    set_element(matrix->precision, matrix->array.data, get_offset(matrix, i, j),
                matrix->array.conjugated ? conj(value) : value);
}

/* Fills it with signalling NaNs, which any arithmetic changes. Its size is exact, so that the
 * sanitizer detects any out-of-bounds access. */
static struct matrix allocate_matrix(enum precision precision, int64_t m, int64_t n, bool is_input,
                                     uint64_t *rng)
{
    const int op = is_input ? random_int(rng, 0, 1 + is_complex(precision)) : 0;
    struct matrix matrix = {
        {.transposed = op > 0, .conjugated = op > 1}, precision, .size = {m, n}};
    matrix.array.ld = max64(1, matrix.size[op > 0]) + random_int(rng, 0, 2);
    matrix.element_count = m > 0 && n > 0 ? get_offset(&matrix, m - 1, n - 1) + 1 : 1;
    const size_t bytes = matrix.element_count * get_element_size(precision);
    uint32_t *words = matrix.array.data = malloc(bytes);
    assert_non_null(words);
    for (size_t i = 0; i < bytes / sizeof *words; i++) {
        words[i] = get_real_size(precision) == sizeof(float) ? 0x7F800001U : 0x7FF00001U;
    }
    return matrix;
}

static struct matrix clone_matrix(const struct matrix *matrix)
{
    struct matrix clone = *matrix;
    const size_t bytes = matrix->element_count * get_element_size(matrix->precision);
    clone.array.data = malloc(bytes);
    assert_non_null(clone.array.data);
    memcpy(clone.array.data, matrix->array.data, bytes);
    return clone;
}

/* Sometimes describes the matrix as tiles. */
static struct array draw_storage(struct matrix *matrix, uint64_t *rng)
{
    struct array array = matrix->array;
    if (random_int(rng, 0, 4) > 0) {
        return array;
    }
    int64_t counts[2];
    matrix->tiled = (struct tiled_array){.ld = MAX_TILES, .tiles = matrix->tiles};
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const int64_t size = max64(1, matrix->size[dim ^ array.transposed]);
        matrix->tiled.size[dim] = ceil_div(size, random_int(rng, 1, MAX_TILES));
        counts[dim] = matrix->element_count > 1 ? ceil_div(size, matrix->tiled.size[dim]) : 1;
    }
    for (int64_t j = 0; j < counts[COLUMNS]; j++) {
        for (int64_t i = 0; i < counts[ROWS]; i++) {
            const int64_t offset = i * matrix->tiled.size[0] + j * matrix->tiled.size[1] * array.ld;
            matrix->tiles[i + j * MAX_TILES] = (struct tile_pointer){
                (char *)array.data + offset * get_element_size(matrix->precision), .ld = array.ld};
        }
    }
    array.tiled = &matrix->tiled;
    return array;
}

/* A mask on `size` local indices from `origin` on. The band starts or ends near them. */
static struct mask draw_mask(const int64_t *size, const int64_t *origin, uint64_t *rng)
{
    struct mask mask = {};
    int64_t indices[2];
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const int block = (int[]){1, 3, 16, 100}[random_int(rng, 0, 3)];
        const int ranks = random_int(rng, 1, 3);
        struct axis *axis = &mask.axis[dim];
        *axis = (struct axis){0,     0,     random_int(rng, 1, block),
                              block, ranks, random_int(rng, 0, ranks - 1)};
        const int coordinate = mask.coordinate[dim] = random_int(rng, 0, ranks - 1);
        axis->offset =
            random_int(rng, 0, (int)axis_get_global_index(axis, coordinate, origin[dim]));
        const int last = (int)(origin[dim] + max64(1, size[dim]) - 1);
        axis->size = axis_get_global_index(axis, coordinate, last) + random_size(rng, 1, 9);
        indices[dim] =
            axis_get_global_index(axis, coordinate, random_int(rng, (int)origin[dim], last));
    }
    const int64_t diagonal = indices[ROWS] - indices[COLUMNS];
    const struct interval bands[] = {{diagonal, MAX_BAND_WIDTH},
                                     {-MAX_BAND_WIDTH, diagonal},
                                     {diagonal, diagonal + random_size(rng, 1, 200)}};
    mask.band = bands[random_int(rng, 0, 2)];
    return mask;
}

/* For element (i, j) of the masked argument. */
static int64_t get_diagonal(const struct kernel_call *call, int64_t i, int64_t j)
{
    const struct mask *mask = call->mask;
    return axis_get_global_index(&mask->axis[ROWS], mask->coordinate[ROWS],
                                 call->origin[ROWS] + i) -
           axis_get_global_index(&mask->axis[COLUMNS], mask->coordinate[COLUMNS],
                                 call->origin[COLUMNS] + j);
}

static bool is_selected(const struct kernel_call *call, int64_t i, int64_t j)
{
    const struct mask *mask = call->mask;
    if (mask == nullptr) {
        return true;
    }
    const int64_t diagonal = get_diagonal(call, i, j);
    return diagonal >= mask->band.begin && diagonal < mask->band.end;
}

static struct kernel_call draw_call(enum kernel_id kind, enum precision precision, uint64_t *rng)
{
    struct kernel_call call = {kind, precision, .alpha = 1};
    if (kind != KERNEL_PACK) {
        call.alpha = random_int(rng, 0, 1) ? 1 : draw_small_value(rng, precision);
        call.beta =
            random_int(rng, 0, 1) ? random_int(rng, 0, 1) : draw_small_value(rng, precision);
    }
    call.origin[ROWS] = random_size(rng, 0, 50);
    call.origin[COLUMNS] = random_size(rng, 0, 50);
    return call;
}

/* With `masked_call`, only the elements that it selects get values, and with `zeroes` the others
 * are zero. */
static void draw_entries(struct matrix *matrix, const struct kernel_call *masked_call, bool zeroes,
                         uint64_t *rng)
{
    for (int64_t j = 0; j < matrix->size[COLUMNS]; j++) {
        for (int64_t i = 0; i < matrix->size[ROWS]; i++) {
            if (masked_call == nullptr || is_selected(masked_call, i, j)) {
                write_entry(matrix, i, j, draw_small_value(rng, matrix->precision));
            } else if (zeroes) {
                write_entry(matrix, i, j, 0);
            }
        }
    }
}

/* Sets `expected` to alpha value + beta expected, if the call writes element (i, j). */
static void update_expected(const struct kernel_call *call, struct matrix *expected, int64_t i,
                            int64_t j, double complex value)
{
    if (call->masked == MASKED_TARGET && !is_selected(call, i, j)) {
        return;
    }
    const double complex old = call->beta == 0 ? 0 : read_entry(expected, i, j);
    write_entry(expected, i, j,
                call->kind == KERNEL_REAL ? creal(old) : call->alpha * value + call->beta * old);
}

/* Zeroes of either sign are equal, and NaNs must have the same bits. Frees both matrices. */
static void compare_and_free(struct matrix *actual, struct matrix *expected)
{
    const enum precision precision = actual->precision;
    const size_t size = get_element_size(precision);
    int64_t mismatch_count = 0;
    for (int64_t i = 0; i < actual->element_count; i++) {
        mismatch_count += memcmp((char *)actual->array.data + i * size,
                                 (char *)expected->array.data + i * size, size) != 0 &&
                          get_element(precision, actual->array.data, i) !=
                              get_element(precision, expected->array.data, i);
    }
    assert_int_equal(mismatch_count, 0);
    free(actual->array.data);
    free(expected->array.data);
}

struct index_list {
    struct run runs[MAX_INDICES];
    int64_t from[MAX_INDICES], to[MAX_INDICES];
    int64_t count, from_end, to_end;
};

/* Loops of one or two runs. A loop's second run sometimes precedes its first. */
static void draw_index_list(struct index_list *list, const struct kernel_call *call, int max_count,
                            uint64_t *rng)
{
    const int max_length = (int[]){1, 3, 20, max_count}[random_int(rng, 0, 3)];
    struct run *run = list->runs;
    int64_t from = 0;
    int64_t to = random_int(rng, 0, 3);
    const int count = random_size(rng, 1, max_count);
    for (int rest = count; rest > 0;) {
        const int length = random_int(rng, 1, (int)min64(rest, max_length));
        const int run_count = rest >= 2 * length ? random_int(rng, 1, 2) : 1;
        const int iterations = random_size(rng, 1, rest / length / run_count);
        const int64_t from_step = length + random_int(rng, 0, 1);
        const int64_t to_step = length + random_int(rng, 0, 1);
        const bool is_swapped = run_count == 2 && random_int(rng, 0, 3) == 0;
        for (int i = 0; i < run_count; i++) {
            *run++ =
                (struct run){from + i * from_step,
                             to + (i ^ is_swapped) * to_step,
                             length,
                             .loop_length = iterations > 1 && i + 1 == run_count ? run_count : 0,
                             .repeats = iterations - 1,
                             .from_stride = run_count * from_step,
                             .to_stride = run_count * to_step};
        }
        from += from_step * run_count * iterations;
        to += to_step * run_count * iterations;
        rest -= length * run_count * iterations;
    }
    list->from_end = call->a.packed ? count : from;
    list->to_end = call->target.packed ? count : to;
    list->count = 0;
    int64_t iteration = 0;
    for (const struct run *next = list->runs; next < run; next = run_get_next(next, &iteration)) {
        const struct run current = run_get_iteration(next, iteration);
        for (int64_t i = 0; i < current.length; i++, list->count++) {
            list->from[list->count] = call->a.packed ? list->count : current.from + i;
            list->to[list->count] = call->target.packed ? list->count : current.to + i;
        }
    }
}

static void check_copy(enum isa isa, enum precision precision, uint64_t *rng)
{
    static struct index_list lists[2];
    struct kernel_call call =
        draw_call(random_int(rng, 0, 1) ? KERNEL_ADD : KERNEL_PACK, precision, rng);
    const int packing = random_int(rng, 0, 2);
    call.a.packed = packing == 1;
    call.target.packed = packing == 2;
    call.nontemporal = random_int(rng, 0, 1);
    const int long_dim = random_int(rng, ROWS, COLUMNS);
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        draw_index_list(&lists[dim], &call, dim == long_dim ? MAX_INDICES : 40, rng);
        call.runs[dim] = lists[dim].runs;
    }
    call.m = lists[ROWS].count;
    call.n = lists[COLUMNS].count;
    struct matrix a = allocate_matrix(precision, lists[0].from_end, lists[1].from_end, true, rng);
    struct matrix target = allocate_matrix(precision, lists[0].to_end, lists[1].to_end, false, rng);
    const struct mask mask = draw_mask(target.size, call.origin, rng);
    call.mask = &mask;
    draw_entries(&a, nullptr, false, rng);
    if (call.beta != 0) {
        draw_entries(&target, &call, false, rng);
    }
    struct matrix expected = clone_matrix(&target);
    for (int64_t j = 0; j < call.n; j++) {
        for (int64_t i = 0; i < call.m; i++) {
            update_expected(&call, &expected, lists[0].to[i], lists[1].to[j],
                            read_entry(&a, lists[0].from[i], lists[1].from[j]));
        }
    }
    call.a = draw_storage(&a, rng);
    call.target = draw_storage(&target, rng);
    call.a.packed = packing == 1;
    call.target.packed = packing == 2;
    cpu_run_kernel_with_isa(isa, &call);
    compare_and_free(&target, &expected);
    free(a.array.data);
}

static void check_modification(enum isa isa, enum precision precision, uint64_t *rng)
{
    const enum kernel_id kinds[] = {KERNEL_SCALE, KERNEL_SET, KERNEL_REAL};
    struct kernel_call call = draw_call(kinds[random_int(rng, 0, 2)], precision, rng);
    call.beta = call.kind == KERNEL_REAL ? 1 : call.beta;
    call.m = random_size(rng, 1, 60);
    call.n = random_size(rng, 1, 300);
    struct matrix target = allocate_matrix(precision, call.m, call.n, false, rng);
    const struct mask mask = draw_mask(target.size, call.origin, rng);
    call.mask = &mask;
    if (call.beta != 0) {
        draw_entries(&target, &call, false, rng);
    }
    struct matrix expected = clone_matrix(&target);
    for (int64_t j = 0; j < call.n; j++) {
        for (int64_t i = 0; i < call.m; i++) {
            update_expected(&call, &expected, i, j, call.kind == KERNEL_SET);
        }
    }
    call.target = draw_storage(&target, rng);
    cpu_run_kernel_with_isa(isa, &call);
    compare_and_free(&target, &expected);
}

/* The extents exceed the kernels' register blocks, and sometimes one exceeds its cache block. */
static void draw_extents(struct kernel_call *call, uint64_t *rng)
{
    const int long_dim = random_int(rng, 0, 11);
    call->m = random_size(rng, 1, long_dim == 0 ? 1100 : 70);
    call->n = random_size(rng, 1, long_dim == 1 ? 2600 : 30);
    call->k = random_size(rng, 0, long_dim == 2 ? 600 : 20);
}

static double complex read_masked_entry(const struct kernel_call *call, const struct matrix *a,
                                        int64_t i, int64_t l)
{
    if (call->masked != MASKED_A) {
        return read_entry(a, i, l);
    }
    const double complex value = is_selected(call, i, l) ? read_entry(a, i, l) : 0;
    return call->mask->has_real_diagonal && get_diagonal(call, i, l) == 0 ? creal(value) : value;
}

static void check_gemmt(enum isa isa, enum precision precision, uint64_t *rng)
{
    struct kernel_call call = draw_call(KERNEL_GEMMT, precision, rng);
    draw_extents(&call, rng);
    call.masked = random_int(rng, MASKED_TARGET, MASKED_B);
    if (call.masked == MASKED_A && random_int(rng, 0, 2) == 0) {
        call.m = random_size(rng, 1, 300);
        call.n = random_int(rng, 1, MAX_GEMV_COLUMNS);
        call.k = random_size(rng, 1, 300);
    }
    struct matrix target = allocate_matrix(precision, call.m, call.n, false, rng);
    struct matrix a = allocate_matrix(precision, call.m, call.k, true, rng);
    struct matrix b = allocate_matrix(precision, call.k, call.n, true, rng);
    struct mask mask =
        draw_mask((struct matrix *[]){&target, &a, &b}[call.masked]->size, call.origin, rng);
    if (call.masked == MASKED_A && random_int(rng, 0, 1)) {
        mask.band = get_triangle_band(random_int(rng, TRIANGLE_LOWER, TRIANGLE_UPPER), false);
        mask.has_real_diagonal = true;
    }
    struct processor processor = processors[0];
    processor.vector_bytes = isa_get_vector_bytes(isa);
    call.blocking = gemv_get_published_blocking(&processor, (int)get_element_size(precision));
    call.mask = call.masked == MASKED_TARGET && random_int(rng, 0, 3) == 0 ? nullptr : &mask;
    draw_entries(&a, call.masked == MASKED_A ? &call : nullptr, false, rng);
    draw_entries(&b, call.masked == MASKED_B ? &call : nullptr, true, rng);
    if (call.beta != 0) {
        draw_entries(&target, call.masked == MASKED_TARGET ? &call : nullptr, false, rng);
    }
    struct matrix expected = clone_matrix(&target);
    for (int64_t j = 0; j < call.n; j++) {
        for (int64_t i = 0; i < call.m; i++) {
            double complex sum = 0;
            for (int64_t l = 0; l < call.k; l++) {
                sum += read_masked_entry(&call, &a, i, l) * read_entry(&b, l, j);
            }
            update_expected(&call, &expected, i, j, sum);
        }
    }
    call.a = draw_storage(&a, rng);
    call.b = draw_storage(&b, rng);
    call.target = draw_storage(&target, rng);
    cpu_run_kernel_with_isa(isa, &call);
    compare_and_free(&target, &expected);
    free(a.array.data);
    free(b.array.data);
}

static double complex draw_value(enum precision precision, uint64_t *rng)
{
    const double real = random_int(rng, -1000, 1000) / 1001.0;
    return real + I * (is_complex(precision) ? random_int(rng, -1000, 1000) / 1001.0 : 0);
}

/* Scales b's rows or columns so widely that a product of two scales is barely representable. The
 * off-diagonal elements of a small b are large enough to make it ill conditioned. */
static void draw_triangle(struct matrix *b, const struct kernel_call *call, uint64_t *rng)
{
    const int max_exponent = get_real_size(b->precision) == sizeof(float) ? 15 : 150;
    const bool scales_rows = random_int(rng, 0, 1);
    const double magnitude = call->n > 12 ? 1.0 / (double)call->n : 4;
    for (int64_t j = 0; j < call->n; j++) {
        const double scale =
            is_selected(call, 0, 0) ? pow(10, random_int(rng, -max_exponent, max_exponent)) : 1;
        for (int64_t l = 0; l < call->n; l++) {
            const double complex value = draw_value(b->precision, rng);
            const int64_t indices[2] = {l, j};
            if (is_selected(call, indices[scales_rows], indices[!scales_rows])) {
                write_entry(b, indices[scales_rows], indices[!scales_rows],
                            scale * (l == j ? 2 + value : magnitude * value));
            }
        }
    }
}

static double get_magnitude(double complex value)
{
    return fabs(creal(value)) + fabs(cimag(value));
}

/* Substitution is backward stable componentwise: |alpha a - x b| <= c n epsilon |x| |b|. The
 * constant covers complex arithmetic and this function's own rounding. */
static void check_residual(const struct kernel_call *call, const struct matrix *a,
                           const struct matrix *b, const struct matrix *x)
{
    const double epsilon = get_real_size(x->precision) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
    const bool is_unit = !is_selected(call, 0, 0);
    int64_t violation_count = 0;
    for (int64_t j = 0; j < call->n; j++) {
        const struct interval rows = mask_get_range(call->mask, ROWS, j);
        for (int64_t i = 0; i < call->m; i++) {
            double complex sum = is_unit ? read_entry(x, i, j) : 0;
            double bound = get_magnitude(sum);
            for (int64_t l = rows.begin; l < rows.end; l++) {
                const double complex term = read_entry(x, i, l) * read_entry(b, l, j);
                sum += term;
                bound += get_magnitude(term);
            }
            const double residual = get_magnitude(call->alpha * read_entry(a, i, j) - sum);
            violation_count +=
                !(isfinite(bound) && residual <= 2 * (double)(call->n + 4) * epsilon * bound);
        }
    }
    assert_int_equal(violation_count, 0);
}

/* A solve from the left is checked as the transpose of one from the right. */
static struct matrix allocate_vectors(const struct kernel_call *call, bool is_left, uint64_t *rng)
{
    struct matrix matrix = allocate_matrix(call->precision, is_left ? call->n : call->m,
                                           is_left ? call->m : call->n, false, rng);
    matrix.array.transposed = is_left;
    matrix.size[ROWS] = call->m;
    matrix.size[COLUMNS] = call->n;
    return matrix;
}

static void check_solve(enum isa isa, enum precision precision, uint64_t *rng)
{
    struct kernel_call call = {KERNEL_SOLVE, precision, .masked = MASKED_B};
    call.alpha = random_int(rng, 0, 1) ? 1 : draw_small_value(rng, precision);
    const int shape = random_int(rng, 0, 9);
    call.m = random_size(rng, 1, shape == 0 ? 10 : shape == 1 ? 1100 : 70);
    call.n = call.k = random_size(rng, 1, shape == 0 ? 600 : 30);
    const struct axis axis = axis_make_undistributed((struct interval){0, call.n}, 1, 0);
    const enum triangle triangle = random_int(rng, TRIANGLE_LOWER, TRIANGLE_UPPER);
    const struct mask mask = {get_triangle_band(triangle, random_int(rng, 0, 1)),
                              .axis = {axis, axis}};
    call.mask = &mask;
    const bool is_left = random_int(rng, 0, 1);
    struct matrix a = allocate_vectors(&call, is_left, rng);
    struct matrix b = allocate_matrix(precision, call.n, call.n, true, rng);
    b.array.conjugated =
        is_complex(precision) && b.array.transposed != is_left && random_int(rng, 0, 1);
    draw_entries(&a, nullptr, false, rng);
    draw_triangle(&b, &call, rng);
    const bool is_in_place = random_int(rng, 0, 1);
    struct matrix x = is_in_place ? clone_matrix(&a) : allocate_vectors(&call, is_left, rng);
    struct matrix expected = clone_matrix(&x);
    call.a = is_in_place ? x.array : a.array;
    call.b = b.array;
    call.target = x.array;
    const struct mask transposed_mask = mask_transpose(mask);
    struct kernel_call left = {KERNEL_SOLVE,
                               precision,
                               call.n,
                               call.m,
                               call.k,
                               call.b,
                               call.a,
                               call.target,
                               call.alpha,
                               .mask = &transposed_mask,
                               .masked = MASKED_A};
    left.a.transposed ^= true;
    left.b.transposed = left.target.transposed = false;
    cpu_run_kernel_with_isa(isa, is_left ? &left : &call);
    check_residual(&call, &a, &b, &x);
    /* The padding between columns is unchanged. */
    for (int64_t j = 0; j < call.n; j++) {
        for (int64_t i = 0; i < call.m; i++) {
            write_entry(&expected, i, j, read_entry(&x, i, j));
        }
    }
    compare_and_free(&x, &expected);
    free(a.array.data);
    free(b.array.data);
}

static void run_trials(void (*check)(enum isa, enum precision, uint64_t *), int trial_count)
{
    uint64_t rng = 1;
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++) {
        for (int trial = 0; trial < trial_count; trial++) {
            check(isa, (enum precision)(trial % PRECISION_COUNT), &rng);
        }
    }
}

static void test_copies_write_only_selected_elements(void **)
{
    run_trials(check_copy, 200);
}

static void test_modifications_write_only_selected_elements(void **)
{
    run_trials(check_modification, 100);
}

static void test_masked_products_match_reference(void **)
{
    run_trials(check_gemmt, 300);
}

static void test_solves_are_backward_stable(void **)
{
    run_trials(check_solve, 240);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_copies_write_only_selected_elements),
        cmocka_unit_test(test_modifications_write_only_selected_elements),
        cmocka_unit_test(test_masked_products_match_reference),
        cmocka_unit_test(test_solves_are_backward_stable)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
