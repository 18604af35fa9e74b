/* Binds a routine's terms to an operation's operands, and counts its work. */
#include "frontends/cli/operation.h"

#include <string.h>

const toroid_matrix *operation_get_matrix(const struct operation *operation, int index)
{
    return (const toroid_matrix *[]){operation->a, operation->b, operation->c}[index];
}

toroid_uplo operation_get_output_uplo(const struct operation *operation)
{
    const struct options *options = operation->options;
    return options->spec.structures[INDEX_C] != MATRIX_GENERAL ? options->uplo : TOROID_GENERAL;
}

struct factor operation_make_factor(const struct operation *operation, const char *symbol)
{
    const struct options *options = operation->options;
    const int index = symbol[0] - 'A';
    const toroid_matrix *matrix = operation_get_matrix(operation, index);
    const toroid_layout layout = toroid_matrix_layout(matrix);
    const toroid_transpose op = index != INDEX_C ? options->transpose[index] : TOROID_NO_TRANSPOSE;
    const bool is_adjoint = symbol[1] == '\'';
    const bool transposed = (op != TOROID_NO_TRANSPOSE) != (is_adjoint || symbol[1] == '^');
    const enum matrix_structure structure = options->spec.structures[index];
    struct factor factor = {.matrix = matrix,
                            .transposed = transposed,
                            .conjugated = (op == TOROID_CONJUGATE_TRANSPOSE) != is_adjoint,
                            .rows = transposed ? layout.columns : layout.rows,
                            .columns = transposed ? layout.rows : layout.columns,
                            .structure = structure,
                            .uplo = structure != MATRIX_GENERAL ? options->uplo : TOROID_GENERAL,
                            .has_unit_diagonal =
                                structure == MATRIX_TRIANGULAR && options->diag == TOROID_UNIT,
                            .is_inverted = symbol[1] == '~'};
    if (options->spec.structures[INDEX_C] == MATRIX_TRAPEZOIDAL) {
        /* Such a routine is elementwise, so only C's trapezoid of each term counts. */
        factor.structure = MATRIX_TRAPEZOIDAL;
        factor.uplo = (options->uplo == TOROID_LOWER) != transposed ? TOROID_LOWER : TOROID_UPPER;
    }
    return factor;
}

bool operation_get_term(const struct operation *operation, int index, struct term *term)
{
    const struct options *options = operation->options;
    const char *text =
        toroid_get_routine_property(options->spec.routine, TOROID_ROUTINE_TERM, index);
    if (text == nullptr) {
        return false;
    }
    *term = (struct term){.scalar = toroid_real(1), .symbols = find_factor(text)};
    if (term->symbols != text) {
        term->scalar = strstr(text, "alpha") != nullptr ? options->alpha : options->beta;
        term->scalar.imaginary *= strstr(text, "conj(") != nullptr ? -1 : 1;
    }
    for (const char *symbol = term->symbols; symbol != nullptr && term->factor_count < MAX_FACTORS;
         symbol = find_factor(symbol + 1)) {
        term->factors[term->factor_count++] = operation_make_factor(operation, symbol);
    }
    for (int i = 0; options->side == TOROID_RIGHT && i < term->factor_count / 2; i++) {
        const struct factor left = term->factors[i];
        term->factors[i] = term->factors[term->factor_count - 1 - i];
        term->factors[term->factor_count - 1 - i] = left;
    }
    return true;
}

int64_t operation_get_summand_count(const struct operation *operation)
{
    int64_t count = (operation->options->spec.traits & HAS_PRODUCT) == 0;
    struct term term;
    for (int index = 0; operation_get_term(operation, index, &term); index++) {
        for (int i = 1; i < term.factor_count; i++) {
            count += term.factors[i].rows;
        }
    }
    return count;
}

int64_t operation_get_inner_extent(const struct operation *operation)
{
    struct term term;
    for (int index = 0; operation_get_term(operation, index, &term); index++) {
        if (term.factor_count > 1) {
            return term.factors[0].columns;
        }
    }
    return 1;
}

double operation_get_flops(const struct operation *operation)
{
    const toroid_layout c = toroid_matrix_layout(operation->c);
    return toroid_estimate(operation->options->spec.routine, c.precision, c.rows, c.columns,
                           operation_get_inner_extent(operation))
        .flops;
}

void operation_destroy(struct operation *operation)
{
    toroid_matrix_destroy(operation->a);
    toroid_matrix_destroy(operation->b != operation->a ? operation->b : nullptr);
    toroid_matrix_destroy(operation->c != operation->a ? operation->c : nullptr);
}
