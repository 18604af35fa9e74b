/* Derives a case's operands from the routine table. */
#include "bench/support/case.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/support/benchmark.h"
#include "frontends/cli/elements.h"
#include "frontends/common/values.h"

bool case_is_triangular(const struct benchmark_case *bench_case)
{
    const char *structure = case_get_property(bench_case, TOROID_ROUTINE_STRUCTURE, A);
    return structure != nullptr && strcmp(structure, "triangular") == 0;
}

double case_get_flop_ratio(const struct benchmark_case *bench_case)
{
    const int64_t m = bench_case->m;
    const int64_t n = bench_case->n;
    const int64_t k = bench_case->k;
    return toroid_estimate(bench_case->routine, bench_case->precision, m, n, k).flops /
           toroid_estimate("gemm", bench_case->precision, m, n, k).flops;
}

bool case_parse_transpose(struct benchmark_case *bench_case, const char *text)
{
    const size_t length = strlen(text);
    const char *parameter_a = case_get_property(bench_case, TOROID_ROUTINE_TRANSPOSE, A);
    const char *parameter_b = case_get_property(bench_case, TOROID_ROUTINE_TRANSPOSE, B);
    if (length < 1 || length > 2 || strspn(text, "NTC") != length || parameter_a == nullptr) {
        return false;
    }
    const bool is_shared = parameter_b != nullptr && strcmp(parameter_a, parameter_b) == 0;
    const char *default_b = is_shared ? text : "N";
    bench_case->transpose[A] = text[A];
    bench_case->transpose[B] = *(length == 2 ? &text[B] : default_b);
    return bench_case->transpose[B] == *default_b || (parameter_b != nullptr && !is_shared);
}

/* Returns "11" if the routine lacks the operand. */
static const char *get_shape(const struct benchmark_case *bench_case, int operand)
{
    if (operand == A && bench_case->side == TOROID_RIGHT && case_has_structure(bench_case, A)) {
        return "nn";
    }
    const char *shape = case_get_property(bench_case, TOROID_ROUTINE_SHAPE, operand);
    return shape != nullptr ? shape : "11";
}

static bool has_dimension(const struct benchmark_case *bench_case, char dimension)
{
    for (int i = A; i <= C; i++) {
        if (strchr(get_shape(bench_case, i), dimension) != nullptr) {
            return true;
        }
    }
    return false;
}

bool case_parse_size(struct benchmark_case *bench_case, const char *size,
                     const int64_t offsets[OPERAND_COUNT])
{
    int64_t sizes[3] = {};
    const int size_count = parse_sizes(size, 1, INT_MAX, sizes, 3);
    int64_t extents[UCHAR_MAX + 1] = {['1'] = 1};
    int dimension_count = 0;
    for (const char *dimension = "mnk"; *dimension != '\0'; dimension++) {
        if (has_dimension(bench_case, *dimension)) {
            extents[(unsigned char)*dimension] = sizes[size_count == 1 ? 0 : dimension_count];
            dimension_count++;
        }
    }
    for (int i = A; i <= C; i++) {
        const unsigned char *shape = (const unsigned char *)get_shape(bench_case, i);
        const bool is_transposed = i != C && bench_case->transpose[i] != 'N';
        const int64_t offset = offsets[i == B && bench_case->same_array ? A : i];
        bench_case->window[i] = (toroid_window){offset, offset, extents[shape[is_transposed]],
                                                extents[shape[!is_transposed]]};
    }
    bench_case->m = bench_case->window[C].rows;
    bench_case->n = bench_case->window[C].columns;
    bench_case->k = extents[(unsigned char)get_shape(bench_case, A)[1]];
    return size_count == 1 || size_count == dimension_count;
}

/* Toroid's own storage has huge pages and padded columns, which a program's arrays seldom have. */
toroid_matrix *case_create_random_matrix(const struct benchmark_case *bench_case,
                                         toroid_context *context, toroid_layout layout, int seed)
{
    toroid_matrix *matrix = nullptr;
    layout.precision = bench_case->precision;
    abort_on_error(toroid_matrix_create(context, &layout, &matrix));
    if (bench_case->plain_arrays) {
        const toroid_local local = toroid_matrix_local(matrix);
        toroid_matrix_destroy(matrix);
        abort_on_error(toroid_matrix_wrap(
            context, &layout,
            calloc((size_t)(local.rows * local.columns) + 1, toroid_element_size(layout.precision)),
            local.rows > 0 ? local.rows : 1, &matrix));
    }
    fill_random(matrix, seed);
    return matrix;
}

/* A = I + E, with E's norm about 0.1. A batch of 200 in-place products or solves then scales B by
 * at most e^20 or e^-20, and E still changes the checksum by far more than its tolerance. */
static void make_near_identity(const struct benchmark_case *bench_case)
{
    const toroid_matrix *a = bench_case->matrix[A];
    const toroid_local local = toroid_matrix_local(a);
    const double scale = 1 / (16 * sqrt((double)bench_case->k));
    for (struct row_batch batch = {}; next_row_batch(a, &local, &batch);) {
        for (int64_t j = 0; j < local.columns; j++) {
            const int64_t column = toroid_matrix_global_column(a, j);
            for (int64_t i = 0; i < batch.count; i++) {
                const int64_t index = batch.first + i + j * local.ld;
                toroid_scalar value = toroid_element_get(bench_case->precision, local.data, index);
                value.real = scale * value.real + (batch.global[i] == column);
                value.imaginary *= scale;
                toroid_element_set(bench_case->precision, local.data, index, value);
            }
        }
    }
}

void case_create_operands(struct benchmark_case *bench_case,
                          const toroid_layout layouts[OPERAND_COUNT])
{
    for (int i = A; i <= C; i++) {
        toroid_layout layout = layouts[i];
        layout.rows = bench_case->window[i].row + bench_case->window[i].rows;
        layout.columns = bench_case->window[i].column + bench_case->window[i].columns;
        if (i == B && bench_case->same_array) {
            bench_case->matrix[B] = bench_case->matrix[A];
        } else if (case_get_property(bench_case, TOROID_ROUTINE_OPERAND, i) != nullptr) {
            bench_case->matrix[i] =
                case_create_random_matrix(bench_case, bench_case->context, layout, i);
        }
    }
    if (case_is_triangular(bench_case)) {
        make_near_identity(bench_case);
    }
}
