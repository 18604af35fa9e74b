/* Derives a problem's extents and work from its routine's row. */
#include "algos/schedule/problem.h"

#include <string.h>

void problem_set_variant(struct problem *problem, int side, enum triangle triangle,
                         bool has_unit_diagonal)
{
    problem->side =
        problem->routine->operands[OPERAND_A].structure != STRUCTURE_GENERAL ? side : ROWS;
    for (int i = 0; i < OPERAND_COUNT; i++) {
        const enum structure structure = problem->routine->operands[i].structure;
        struct operand *operand = &problem->operand[i];
        operand->triangle = structure != STRUCTURE_GENERAL ? triangle : TRIANGLE_NONE;
        operand->is_hermitian = structure == STRUCTURE_HERMITIAN && problem->is_complex;
        operand->has_unit_diagonal = structure == STRUCTURE_TRIANGULAR && has_unit_diagonal;
    }
}

char problem_get_letter(const struct problem *problem, int operand, int dim)
{
    const char *shape = problem->routine->operands[operand].shape;
    return (operand == OPERAND_A && problem->side == COLUMNS ? "nn" : shape)[dim];
}

int64_t problem_get_extent(const struct problem *problem, char letter)
{
    for (int operand = 0; operand < OPERAND_COUNT && letter != '1'; operand++) {
        for (int dim = ROWS; dim <= COLUMNS && problem_uses_operand(problem, operand); dim++) {
            if (problem_get_letter(problem, operand, dim) == letter) {
                return operand_get_axis(&problem->operand[operand], dim)->size;
            }
        }
    }
    return 1;
}

bool routine_has_scalar(const struct routine *routine, const char *name)
{
    const char *const *term = routine->terms;
    while (*term != nullptr && strncmp(*term, name, strlen(name)) != 0) {
        term++;
    }
    return *term != nullptr;
}

int term_count_factors(const char *term)
{
    int count = 0;
    for (const char *symbol = term; *symbol != '\0'; symbol++) {
        count += *symbol >= 'A' && *symbol <= 'C';
    }
    return count;
}

double routine_count_products(const struct routine *routine)
{
    int count = 0;
    for (const char *const *term = routine->terms; *term != nullptr; term++) {
        count += term_count_factors(*term) - 1;
    }
    const bool is_halved = routine->operands[OPERAND_A].structure == STRUCTURE_TRIANGULAR ||
                           routine->operands[OPERAND_C].structure != STRUCTURE_GENERAL;
    return is_halved ? 0.5 * count : count;
}

int64_t problem_get_gemm_extent(const struct problem *problem, enum dimension dimension)
{
    if (dimension != DIMENSION_K) {
        return problem->operand[OPERAND_C].view.axis[dimension == DIMENSION_N].size;
    }
    const bool has_product = routine_count_products(problem->routine) > 0;
    return has_product ? operand_get_axis(&problem->operand[OPERAND_A], COLUMNS)->size : 1;
}

bool problem_is_compute_bound(const struct problem *problem)
{
    const struct axis *c = problem->operand[OPERAND_C].view.axis;
    return c[ROWS].size != 1 && c[COLUMNS].size != 1 &&
           routine_count_products(problem->routine) > 0;
}
