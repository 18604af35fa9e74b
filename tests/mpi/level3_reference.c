/* Computes the Level-3 routines with plain loops, and calls their typed functions. */
#include "tests/mpi/level3_reference.h"

#include <stdio.h>
#include <stdlib.h>

const char *const LEVEL3_NAMES[LEVEL3_COUNT] = {"syrk", "herk", "syr2k", "her2k", "symm",
                                                "hemm", "trmm", "trsm",  "tradd"};

static bool has_side(enum level3_routine routine)
{
    return !is_rank_update(routine) && routine != TRADD;
}

static bool has_hermitian_output(enum level3_routine routine)
{
    return routine == HERK || routine == HER2K;
}

static bool is_in_triangle(char uplo, int64_t i, int64_t j)
{
    return uplo == 'L' ? i >= j : i <= j;
}

static bool is_written(const struct level3_call *call, int64_t i, int64_t j)
{
    return has_side(call->routine) || is_in_triangle(call->uplo, i, j);
}

bool level3_set_variant(struct level3_call *call, int index)
{
    const enum level3_routine routine = call->routine;
    call->side = "LR"[index % 2];
    call->uplo = "LU"[index / 2 % 2];
    call->transpose = "NTC"[index / 4 % 3];
    call->diag = "NU"[index / 12];
    if (is_rank_update(routine) && is_complex_precision(call->precision) &&
        call->transpose == (has_hermitian_output(routine) ? 'T' : 'C')) {
        return false;
    }
    return (call->side == 'L' || has_side(routine)) &&
           (call->diag == 'N' || is_triangular(routine)) &&
           (call->transpose == 'N' || (routine != SYMM && routine != HEMM));
}

int level3_list_methods(enum level3_routine routine,
                        const char *methods[static TOROID_MAX_METHODS + 1])
{
    int count = 0;
    for (const char *method = "auto"; method != nullptr; count++) {
        methods[count] = method;
        method = toroid_get_routine_property(LEVEL3_NAMES[routine], TOROID_ROUTINE_METHOD, count);
    }
    return count;
}

toroid_layout level3_get_shape(const struct level3_call *call, struct level3_extents extents,
                               int operand)
{
    int shape[2] = {extents.m, extents.n};
    if (is_rank_update(call->routine)) {
        shape[0] = extents.n;
        shape[1] = operand == 2 ? extents.n : extents.k;
    } else if (has_side(call->routine) && operand == 0) {
        shape[0] = shape[1] = call->side == 'L' ? extents.m : extents.n;
    }
    const bool is_transposed = operand < 2 && call->transpose != 'N';
    return (toroid_layout){call->precision, shape[is_transposed], .columns = shape[!is_transposed]};
}

void level3_describe(const struct level3_call *call, int trial)
{
    snprintf(trial_description, sizeof trial_description,
             "trial %d: %c%s, side %c, uplo %c, transpose %c, diag %c, alpha %g%+gi, beta %g%+gi",
             trial, call->precision, LEVEL3_NAMES[call->routine], call->side, call->uplo,
             call->transpose, call->diag, creal(call->alpha), cimag(call->alpha), creal(call->beta),
             cimag(call->beta));
}

double complex level3_get_factor_element(const struct level3_call *call, int64_t i, int64_t j)
{
    const bool is_stored = is_in_triangle(call->uplo, i, j);
    if (call->routine == SYMM) {
        return reference_get_op_element(call->a, is_stored ? 'N' : 'T', i, j);
    }
    if (call->routine == HEMM) {
        const double complex value = reference_get_op_element(call->a, is_stored ? 'N' : 'C', i, j);
        return i == j ? creal(value) : value;
    }
    if (i == j && call->diag == 'U') {
        return 1;
    }
    return i == j || is_stored == (call->transpose == 'N')
               ? reference_get_op_element(call->a, call->transpose, i, j)
               : 0;
}

static int64_t get_inner_extent(const struct level3_call *call)
{
    return call->transpose == 'N' ? call->a->columns : call->a->rows;
}

/* Returns element (i, j) of op(X) op(Y)^T, or op(X) op(Y)^H. */
static double complex multiply_rows(const struct level3_call *call,
                                    const struct reference_matrix *x,
                                    const struct reference_matrix *y, int64_t i, int64_t j)
{
    double complex sum = 0;
    for (int64_t l = 0; l < get_inner_extent(call); l++) {
        const double complex right = reference_get_op_element(y, call->transpose, j, l);
        sum += reference_get_op_element(x, call->transpose, i, l) *
               (has_hermitian_output(call->routine) ? conj(right) : right);
    }
    return sum;
}

/* Returns element (i, j) of op(A) X, or X op(A). */
static double complex multiply_by_factor(const struct level3_call *call,
                                         const struct reference_matrix *x, int64_t i, int64_t j)
{
    double complex sum = 0;
    for (int64_t l = 0; l < call->a->rows; l++) {
        sum += call->side == 'L'
                   ? level3_get_factor_element(call, i, l) * *reference_get_element(x, l, j)
                   : *reference_get_element(x, i, l) * level3_get_factor_element(call, l, j);
    }
    return sum;
}

static double complex compute_alpha_terms(const struct level3_call *call, int64_t i, int64_t j)
{
    switch (call->routine) {
    case SYRK:
    case HERK:
        return call->alpha * multiply_rows(call, call->a, call->a, i, j);
    case SYR2K:
    case HER2K:
        return call->alpha * multiply_rows(call, call->a, call->b, i, j) +
               (call->routine == HER2K ? conj(call->alpha) : call->alpha) *
                   multiply_rows(call, call->b, call->a, i, j);
    case TRADD:
        return call->alpha * reference_get_op_element(call->a, call->transpose, i, j);
    default:
        return call->alpha *
               multiply_by_factor(call, call->routine == TRMM ? call->c : call->b, i, j);
    }
}

static double complex compute_element(const struct level3_call *call, int64_t i, int64_t j)
{
    const double complex old = *reference_get_element(call->c, i, j);
    const bool has_product =
        call->alpha != 0 && (!is_rank_update(call->routine) || get_inner_extent(call) > 0);
    const double complex beta = is_triangular(call->routine) ? 0 : call->beta;
    /* BLAS returns at once in the second case, and so keeps a Hermitian diagonal's imaginary part.
     */
    if (!is_written(call, i, j) || (!has_product && beta == 1)) {
        return old;
    }
    const bool is_real = has_hermitian_output(call->routine) && i == j;
    return (has_product ? compute_alpha_terms(call, i, j) : 0) +
           (beta != 0 ? beta * (is_real ? creal(old) : old) : 0);
}

/* `x` starts as zeroes, so a product with it sums over the elements that are already solved. */
static void substitute(const struct level3_call *call, struct reference_matrix *x)
{
    const bool is_left = call->side == 'L';
    const bool is_forward = ((call->uplo == 'L') == (call->transpose == 'N')) == is_left;
    const int64_t order = call->a->rows;
    for (int64_t step = 0; step < order; step++) {
        const int64_t pivot = is_forward ? step : order - 1 - step;
        for (int64_t vector = 0; vector < (is_left ? x->columns : x->rows); vector++) {
            const int64_t i = is_left ? pivot : vector;
            const int64_t j = is_left ? vector : pivot;
            *reference_get_element(x, i, j) = (call->alpha * *reference_get_element(call->c, i, j) -
                                               multiply_by_factor(call, x, i, j)) /
                                              level3_get_factor_element(call, pivot, pivot);
        }
    }
}

void level3_compute(const struct level3_call *call)
{
    const int64_t rows = call->c->rows;
    const int64_t count = rows * call->c->columns;
    struct reference_matrix result = {.values = calloc((size_t)count + 1, sizeof *result.values),
                                      .rows = rows,
                                      .columns = call->c->columns,
                                      .ld = rows};
    EXPECT(result.values != nullptr);
    if (call->routine == TRSM && call->alpha != 0) {
        substitute(call, &result);
    } else {
        for (int64_t i = 0; i < count; i++) {
            result.values[i] = compute_element(call, i % rows, i / rows);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        *reference_get_element(call->c, i % rows, i / rows) = result.values[i];
    }
    free(result.values);
}

static double complex get_unreferenced_value(const struct level3_call *call)
{
    return __builtin_complex(UNREFERENCED,
                             is_complex_precision(call->precision) ? UNREFERENCED : 0.0);
}

/* Half of the imaginary parts keep their finite values. */
static void prepare_hermitian_diagonal(const struct level3_call *call, double complex *value,
                                       uint64_t *rng)
{
    if (is_complex_precision(call->precision) && random_int(rng, 0, 1)) {
        *value = __builtin_complex(creal(*value), UNREFERENCED);
    }
}

static void prepare_input(const struct level3_call *call, struct reference_matrix *input,
                          uint64_t *rng)
{
    /* Their reciprocals are exact. */
    static const double complex pivots[] = {1, -1, 2, -0.5, I, -2 * I, 1 + I};
    const bool is_factor = has_side(call->routine) && input == call->a;
    for (int64_t j = 0; j < input->columns; j++) {
        for (int64_t i = 0; i < input->rows; i++) {
            double complex *value = reference_get_element(input, i, j);
            const bool is_diagonal = is_factor && i == j;
            const bool is_outside =
                call->routine == TRADD && call->transpose != 'N'
                    ? !is_in_triangle(call->uplo, j, i)
                    : (is_factor || call->routine == TRADD) && !is_in_triangle(call->uplo, i, j);
            if (call->alpha == 0 || is_outside || (is_diagonal && call->diag == 'U')) {
                *value = get_unreferenced_value(call);
            } else if (is_diagonal && call->routine == HEMM) {
                prepare_hermitian_diagonal(call, value, rng);
            } else if (is_diagonal && call->routine == TRSM) {
                *value = pivots[random_int(rng, 0, is_complex_precision(call->precision) ? 6 : 3)];
            }
        }
    }
}

static void prepare_output(const struct level3_call *call, uint64_t *rng)
{
    const bool is_read = is_triangular(call->routine) ? call->alpha != 0 : call->beta != 0;
    for (int64_t j = 0; j < call->c->columns; j++) {
        for (int64_t i = 0; i < call->c->rows; i++) {
            double complex *value = reference_get_element(call->c, i, j);
            /* Arithmetic preserves a NaN's payload, so only a finite value shows a stray update. */
            if (is_written(call, i, j) ? !is_read : random_int(rng, 0, 1)) {
                *value = get_unreferenced_value(call);
            } else if (i == j && has_hermitian_output(call->routine)) {
                prepare_hermitian_diagonal(call, value, rng);
            }
        }
    }
}

void level3_prepare(const struct level3_call *call, uint64_t *rng)
{
    prepare_input(call, call->a, rng);
    if (call->b != nullptr) {
        prepare_input(call, call->b, rng);
    }
    prepare_output(call, rng);
    if (call->routine == TRSM && call->alpha != 0) {
        struct level3_call product = *call;
        product.routine = TRMM;
        product.alpha = 1;
        level3_compute(&product);
    }
}

void level3_store(const struct level3_call *call)
{
    reference_store(call->a);
    if (call->b != nullptr) {
        reference_store(call->b);
    }
    reference_store(call->c);
}

#define CALL(name, ...)                                                                            \
    (request == nullptr ? toroid_##name(context, __VA_ARGS__)                                      \
                        : toroid_##name##_async(context, __VA_ARGS__, request))

toroid_status level3_call_function(toroid_context *context, enum level3_routine routine,
                                   toroid_arguments x, toroid_request **request)
{
    switch (routine) {
    case SYRK:
        return CALL(syrk, x.uplo, x.transpose_a, x.alpha, x.a, x.beta, x.c);
    case HERK:
        return CALL(herk, x.uplo, x.transpose_a, x.alpha, x.a, x.beta, x.c);
    case SYR2K:
        return CALL(syr2k, x.uplo, x.transpose_a, x.alpha, x.a, x.b, x.beta, x.c);
    case HER2K:
        return CALL(her2k, x.uplo, x.transpose_a, x.alpha, x.a, x.b, x.beta, x.c);
    case SYMM:
        return CALL(symm, x.side, x.uplo, x.alpha, x.a, x.b, x.beta, x.c);
    case HEMM:
        return CALL(hemm, x.side, x.uplo, x.alpha, x.a, x.b, x.beta, x.c);
    case TRMM:
        return CALL(trmm, x.side, x.uplo, x.transpose_a, x.diag, x.alpha, x.a, x.c);
    case TRSM:
        return CALL(trsm, x.side, x.uplo, x.transpose_a, x.diag, x.alpha, x.a, x.c);
    default:
        return CALL(tradd, x.uplo, x.transpose_a, x.alpha, x.a, x.beta, x.c);
    }
}

toroid_status level3_submit(const struct level3_call *call, toroid_request **request)
{
    const toroid_arguments arguments = {.a = call->a->matrix,
                                        .b = call->b != nullptr ? call->b->matrix : nullptr,
                                        .c = call->c->matrix,
                                        .alpha = make_scalar(call->alpha),
                                        .beta = make_scalar(call->beta),
                                        .transpose_a = (toroid_transpose)call->transpose,
                                        .side = (toroid_side)call->side,
                                        .uplo = (toroid_uplo)call->uplo,
                                        .diag = (toroid_diag)call->diag};
    return level3_call_function(call->c->context, call->routine, arguments, request);
}

void level3_apply(const struct level3_call *call, toroid_request **request)
{
    level3_compute(call);
    EXPECT_OK(level3_submit(call, request));
}
