/* Evaluates each term from right to left, on dense matrices. */
#include "tests/support/reference.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/rng.h"

struct dense {
    int64_t rows, columns;
    struct value *values;
};

void *allocate_array(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (memory == nullptr) {
        abort();
    }
    return memory;
}

struct value get_initial_value(const struct problem *problem, int operand, int64_t row,
                               int64_t column)
{
    const bool is_a = operand == OPERAND_B ? problem->same_inputs : problem->in_place;
    uint64_t rng = (uint64_t)((row * 100003 + column) * 3 + (is_a ? OPERAND_A : operand));
    const uint64_t real = random_bits(&rng);
    const uint64_t imaginary = random_bits(&rng);
    /* The diagonal is invertible. */
    const uint64_t bit = row == column ? 1 : 0;
    return (struct value){real | bit, imaginary & ~bit, .is_defined = true};
}

static bool is_referenced(const struct operand *operand, int64_t row, int64_t column)
{
    return operand->triangle != (row < column ? TRIANGLE_LOWER : TRIANGLE_UPPER) || row == column;
}

/* An element of the matrix that the operand's referenced triangle stands for. */
static struct value get_element(const struct problem *problem, int index, int64_t row,
                                int64_t column)
{
    const struct operand *operand = &problem->operand[index];
    struct value value = get_initial_value(problem, index, row, column);
    if (index == OPERAND_A && !is_referenced(operand, row, column)) {
        /* NOLINTNEXTLINE(readability-suspicious-call-argument): it is the mirror image. */
        const struct value mirrored = get_initial_value(problem, index, column, row);
        return problem_reads_output(problem) ? ZERO
                                             : value_conjugate_if(mirrored, operand->is_hermitian);
    }
    value.imaginary = row == column && operand->is_hermitian ? 0 : value.imaginary;
    return row == column && operand->has_unit_diagonal ? ONE : value;
}

/* Gauss-Jordan elimination in place, which needs no pivoting for a triangular matrix. */
static void invert_dense(struct dense x)
{
    const int64_t n = x.rows;
    for (int64_t l = 0; l < n; l++) {
        const struct value pivot = value_invert(x.values[l + l * n]);
        x.values[l + l * n] = ONE;
        for (int64_t j = 0; j < n; j++) {
            x.values[l + j * n] = value_add_product(ZERO, pivot, x.values[l + j * n]);
        }
        for (int64_t i = 0; i < n; i++) {
            const struct value factor = value_add_product(ZERO, MINUS_ONE, x.values[i + l * n]);
            for (int64_t j = 0; j < n && i != l; j++) {
                x.values[i + j * n] = value_add_product(j == l ? ZERO : x.values[i + j * n], factor,
                                                        x.values[l + j * n]);
            }
        }
    }
}

/* `symbol` points at an operand's letter in a term. */
static struct dense make_factor(const struct problem *problem, const char *symbol)
{
    const int index = symbol[0] - 'A';
    const struct operand *operand = &problem->operand[index];
    const bool is_adjoint = symbol[1] == '\'';
    const bool transposed = operand->transposed != (is_adjoint || symbol[1] == '^');
    struct dense factor = {operand->view.axis[transposed].size,
                           .columns = operand->view.axis[!transposed].size};
    factor.values = allocate_array(factor.rows * factor.columns, sizeof *factor.values);
    for (int64_t j = 0; j < factor.columns; j++) {
        for (int64_t i = 0; i < factor.rows; i++) {
            factor.values[i + j * factor.rows] = value_conjugate_if(
                get_element(problem, index, transposed ? j : i, transposed ? i : j),
                operand->conjugated != is_adjoint);
        }
    }
    if (symbol[1] == '~') {
        invert_dense(factor);
    }
    return factor;
}

/* Frees both factors. */
static struct dense multiply_dense(struct dense x, struct dense y)
{
    const struct dense product = {x.rows, y.columns,
                                  allocate_array(x.rows * y.columns, sizeof *x.values)};
    for (int64_t j = 0; j < y.columns; j++) {
        for (int64_t l = 0; l < x.columns; l++) {
            for (int64_t i = 0; i < x.rows; i++) {
                struct value *sum = &product.values[i + j * x.rows];
                *sum = value_add_product(*sum, x.values[i + l * x.rows], y.values[l + j * y.rows]);
            }
        }
    }
    free(x.values);
    free(y.values);
    return product;
}

static struct dense multiply_factors(const struct problem *problem, const char *term)
{
    const bool is_left = problem->side == ROWS;
    struct dense product = {};
    for (const char *symbol = term + strlen(term); symbol-- > term;) {
        if (*symbol >= 'A' && *symbol <= 'C') {
            const struct dense pair[2] = {product, make_factor(problem, symbol)};
            product =
                product.values != nullptr ? multiply_dense(pair[is_left], pair[!is_left]) : pair[1];
        }
    }
    return product;
}

struct value *compute_reference(const struct problem *problem)
{
    const int64_t count = (int64_t)operand_count_elements(&problem->operand[OPERAND_C]);
    struct value *result = allocate_array(count, sizeof *result);
    for (const char *const *term = problem->routine->terms; *term != nullptr; term++) {
        const struct dense product = multiply_factors(problem, *term);
        const struct value scalar = strstr(*term, "alpha") != nullptr
                                        ? value_conjugate_if(ALPHA, **term == 'c')
                                    : **term == 'b' ? BETA
                                                    : ONE;
        check_invariant(product.rows * product.columns == count, "each term has the shape of C");
        for (int64_t i = 0; i < count && i < product.rows * product.columns; i++) {
            result[i] = value_add_product(result[i], scalar, product.values[i]);
        }
        free(product.values);
    }
    const struct operand *c = &problem->operand[OPERAND_C];
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = i % c->view.axis[ROWS].size;
        const int64_t column = i / c->view.axis[ROWS].size;
        result[i] = is_referenced(c, row, column)
                        ? result[i]
                        : get_initial_value(problem, OPERAND_C, row, column);
        result[i].imaginary = row == column && c->is_hermitian ? 0 : result[i].imaginary;
    }
    return result;
}
