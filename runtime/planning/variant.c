/* Fills in and checks side, uplo and diag. */
#include "runtime/planning/variant.h"

#include <string.h>

#include "algos/routines/table.h"

toroid_status read_arguments(const toroid_arguments *given, toroid_arguments *arguments)
{
    *arguments = (toroid_arguments){};
    if (given == nullptr) {
        return fail_argument("arguments is NULL");
    }
    if (given->size != sizeof *given && given->size != offsetof(toroid_arguments, side)) {
        return fail_argument(
            "arguments->size is %zu; it must be sizeof(toroid_arguments), which is %zu",
            given->size, sizeof *given);
    }
    memcpy(arguments, given, given->size);
    arguments->side = arguments->side != 0 ? arguments->side : TOROID_LEFT;
    arguments->uplo = arguments->uplo != 0 ? arguments->uplo : TOROID_LOWER;
    arguments->diag = arguments->diag != 0 ? arguments->diag : TOROID_NON_UNIT;
    return TOROID_SUCCESS;
}

static toroid_status report_letter(const char *name, int value, const char *expected)
{
    return value > ' ' && value <= '~'
               ? fail_argument("%s is '%c'; it must be %s", name, value, expected)
               : fail_argument("%s is %d; it must be %s", name, value, expected);
}

toroid_status apply_variant(struct problem *problem, struct variant variant)
{
    const enum structure a = problem->routine->operands[OPERAND_A].structure;
    const enum structure c = problem->routine->operands[OPERAND_C].structure;
    const bool may_be_general = problem->routine == &routine_laset;
    const bool is_general = may_be_general && variant.uplo == TOROID_GENERAL;
    if (a != STRUCTURE_GENERAL && variant.side != TOROID_LEFT && variant.side != TOROID_RIGHT) {
        return report_letter("side", (int)variant.side, "'L' or 'R'");
    }
    if ((a != STRUCTURE_GENERAL || c != STRUCTURE_GENERAL) && !is_general &&
        variant.uplo != TOROID_LOWER && variant.uplo != TOROID_UPPER) {
        return report_letter("uplo", (int)variant.uplo,
                             may_be_general ? "'L', 'U' or 'G'" : "'L' or 'U'");
    }
    if (a == STRUCTURE_TRIANGULAR && variant.diag != TOROID_NON_UNIT &&
        variant.diag != TOROID_UNIT) {
        return report_letter("diag", (int)variant.diag, "'N' or 'U'");
    }
    const enum triangle triangle = variant.uplo == TOROID_LOWER ? TRIANGLE_LOWER : TRIANGLE_UPPER;
    problem_set_variant(problem, variant.side == TOROID_RIGHT ? COLUMNS : ROWS,
                        is_general ? TRIANGLE_NONE : triangle, variant.diag == TOROID_UNIT);
    return TOROID_SUCCESS;
}
