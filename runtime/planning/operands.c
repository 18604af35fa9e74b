/* Checks precisions, transpositions and shapes. */
#include "runtime/planning/operands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "algos/routines/table.h"
#include "runtime/base/precision.h"

toroid_status operand_validate(struct problem *problem, int operand, const struct view *view,
                               toroid_precision precision, toroid_transpose transpose)
{
    const char *name = operand_get_name(problem, operand);
    if (operand == OPERAND_C) {
        problem->element_size = toroid_element_size(precision);
        problem->is_complex = precision_is_complex(precision);
    }
    const enum precision expected = problem_get_precision_index(problem);
    if (precision_get_index(precision) != expected) {
        return fail_argument("%s has precision '%c' but %s has '%c'", name, precision,
                             operand_get_name(problem, OPERAND_C), "sdcz"[expected]);
    }
    if (transpose != TOROID_NO_TRANSPOSE && transpose != TOROID_TRANSPOSE &&
        transpose != TOROID_CONJUGATE_TRANSPOSE) {
        return fail_argument("%s is %d; it must be 'N', 'T' or 'C'",
                             problem->routine->operands[operand].transpose, (int)transpose);
    }
    const enum structure output = problem->routine->operands[OPERAND_C].structure;
    const bool is_hermitian = output == STRUCTURE_HERMITIAN;
    if (problem->is_complex && (is_hermitian || output == STRUCTURE_SYMMETRIC) &&
        transpose == (is_hermitian ? 'T' : 'C')) {
        return fail_argument("transpose is '%c'; %s on complex matrices takes 'N' or '%c'",
                             transpose, problem->routine->name, is_hermitian ? 'C' : 'T');
    }
    struct operand *entry = &problem->operand[operand];
    entry->view = *view;
    entry->transposed = transpose != TOROID_NO_TRANSPOSE;
    entry->conjugated = transpose == TOROID_CONJUGATE_TRANSPOSE && problem->is_complex;
    return TOROID_SUCCESS;
}

/* Appends the operand as messages write it, such as "op(A)" or "x". */
static void append_operand(const struct problem *problem, int operand, char *text, size_t size)
{
    const bool has_op = problem->routine->operands[operand].transpose != nullptr;
    snprintf(text + strlen(text), size - strlen(text), has_op ? "%sop(%s)" : "%s%s",
             text[0] != '\0' ? " " : "", operand_get_name(problem, operand));
}

/* Compares an input with the first operand, and the output with the routine's first term. */
static toroid_status report_shape(const struct problem *problem, int operand, const int64_t *actual,
                                  const int64_t *expected)
{
    const struct routine *routine = problem->routine;
    const int first = problem_uses_operand(problem, OPERAND_A) ? OPERAND_A : operand;
    char names[2][80] = {};
    append_operand(problem, operand, names[1], sizeof names[1]);
    if (strcmp(routine->operands[operand].shape, "m1") == 0) {
        return fail_argument(
            "%s is %" PRId64 "x%" PRId64 "; it must be a column of %s's %" PRId64 " rows", names[1],
            actual[ROWS], actual[COLUMNS], operand_get_name(problem, first), expected[ROWS]);
    }
    if (operand == first) {
        return fail_argument("%s is %" PRId64 "x%" PRId64 "; it must be square", names[1],
                             actual[ROWS], actual[COLUMNS]);
    }
    const bool is_product = operand == OPERAND_C && !problem_reads_output(problem);
    const char *symbols = is_product ? routine->terms[0] : "A";
    for (const char *symbol = symbols; *symbol != '\0'; symbol++) {
        if (*symbol == 'A' || *symbol == 'B') {
            append_operand(problem, *symbol - 'A', names[0], sizeof names[0]);
        } else if ((*symbol == '^' || *symbol == '\'') &&
                   routine->operands[OPERAND_C].structure != STRUCTURE_GENERAL) {
            snprintf(names[0] + strlen(names[0]), sizeof names[0] - strlen(names[0]), "^%c",
                     *symbol == '^' ? 'T' : 'H');
        }
    }
    const struct operand *other = &problem->operand[first];
    const bool has_side = routine->operands[OPERAND_A].structure != STRUCTURE_GENERAL;
    const char *side = problem->side == ROWS ? " with side 'L'" : " with side 'R'";
    return fail_argument(
        "%s is %" PRId64 "x%" PRId64 " but %s is %" PRId64 "x%" PRId64 "; expected %" PRId64
        "x%" PRId64 "%s",
        names[0], is_product ? expected[ROWS] : operand_get_axis(other, ROWS)->size,
        is_product ? expected[COLUMNS] : operand_get_axis(other, COLUMNS)->size, names[1],
        actual[ROWS], actual[COLUMNS], expected[ROWS], expected[COLUMNS], has_side ? side : "");
}

bool routine_shares_transpose(const struct routine *routine)
{
    const char *a = routine->operands[OPERAND_A].transpose;
    const char *b = routine->operands[OPERAND_B].transpose;
    return a != nullptr && b != nullptr && strcmp(a, b) == 0;
}

toroid_status operands_finish(struct problem *problem, struct variant variant, bool alpha_is_zero)
{
    const struct routine *routine = problem->routine;
    if (apply_variant(problem, variant) != TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        int64_t actual[2] = {};
        int64_t expected[2] = {};
        for (int dim = ROWS; dim <= COLUMNS && problem_uses_operand(problem, operand); dim++) {
            actual[dim] = operand_get_axis(&problem->operand[operand], dim)->size;
            expected[dim] = problem_get_extent(problem, problem_get_letter(problem, operand, dim));
        }
        if (actual[ROWS] != expected[ROWS] || actual[COLUMNS] != expected[COLUMNS]) {
            return report_shape(problem, operand, actual, expected);
        }
    }
    bool only_scales = problem_uses_operand(problem, OPERAND_A) &&
                       (alpha_is_zero || problem_get_gemm_extent(problem, DIMENSION_K) == 0);
    for (const char *const *term = routine->terms; only_scales && *term != nullptr; term++) {
        /* With k = 0 only products vanish. */
        only_scales =
            strcmp(*term, "beta C") == 0 ||
            (strstr(*term, "alpha") != nullptr && (alpha_is_zero || term_count_factors(*term) > 1));
    }
    problem->routine = only_scales ? &routine_scale : routine;
    return TOROID_SUCCESS;
}
