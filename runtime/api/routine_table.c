/* Describes, estimates and runs any routine of the table, by name. */
#include <math.h>

#include "algos/model/estimate.h"
#include "algos/routines/table.h"
#include "runtime/base/precision.h"
#include "runtime/executor/submission.h"
#include "runtime/planning/operands.h"

const char *toroid_get_routine_name(int index)
{
    const struct routine *const *routine = routines;
    for (int i = 0; *routine != nullptr && i != index; i++) {
        routine++;
    }
    return *routine != nullptr ? (*routine)->name : nullptr;
}

const char *toroid_get_routine_property(const char *routine, toroid_routine_property property,
                                        int index)
{
    static const char *const structure_names[] = {nullptr, "symmetric", "hermitian", "triangular",
                                                  "trapezoidal"};
    const struct routine *row = find_routine(routine);
    if (row == nullptr || index < 0) {
        return nullptr;
    }
    switch (property) {
    case TOROID_ROUTINE_OPERAND:
        return index < OPERAND_COUNT ? row->operands[index].name : nullptr;
    case TOROID_ROUTINE_SHAPE:
        return index < OPERAND_COUNT ? row->operands[index].shape : nullptr;
    case TOROID_ROUTINE_TRANSPOSE:
        return index < OPERAND_COUNT ? row->operands[index].transpose : nullptr;
    case TOROID_ROUTINE_TERM:
        return index < MAX_TERMS ? row->terms[index] : nullptr;
    case TOROID_ROUTINE_METHOD:
        return index < MAX_METHODS && row->methods[index] != nullptr ? row->methods[index]->name
                                                                     : nullptr;
    case TOROID_ROUTINE_STRUCTURE:
        return index < OPERAND_COUNT ? structure_names[row->operands[index].structure] : nullptr;
    }
    return nullptr;
}

toroid_cost toroid_estimate(const char *routine, toroid_precision precision, int64_t m, int64_t n,
                            int64_t k)
{
    const struct routine *row = find_routine(routine);
    struct kernel_shape shape = {KERNEL_GEMM, precision_get_index(precision), m, n, .k = k};
    if (row == nullptr || shape.precision == PRECISION_COUNT || m < 0 || n < 0 || k < 0) {
        return (toroid_cost){NAN, NAN, NAN};
    }
    const double product_count = routine_count_products(row);
    toroid_cost cost = {product_count * kernel_count_flops(shape),
                        estimate_arithmetic_seconds(row, shape, &(struct machine){}), 0};
    shape.id = product_count == 0 ? KERNEL_ADD : n == 1 ? KERNEL_GEMV : KERNEL_GEMM;
    cost.memory_seconds =
        kernel_estimate_seconds(shape, (struct kernel_rates){INFINITY, NOMINAL_RATES.bytes});
    return cost;
}

static struct routine_arguments make_arguments(const char *name, const toroid_arguments *original)
{
    struct routine_arguments given = {find_routine(name), .function = "toroid_run"};
    toroid_arguments *arguments = &(toroid_arguments){};
    given.status = read_arguments(original, arguments);
    if (given.status != TOROID_SUCCESS) {
        return given;
    }
    given.variant = (struct variant){arguments->side, arguments->uplo, arguments->diag};
    const toroid_matrix *matrices[OPERAND_COUNT] = {arguments->a, arguments->b, arguments->c};
    const toroid_transpose transposes[] = {arguments->transpose_a, arguments->transpose_b};
    given.matrix[OPERAND_C] = arguments->c;
    if (given.routine == nullptr) {
        given.status = report_unknown_routine(name);
        return given;
    }
    given.alpha = routine_has_scalar(given.routine, "alpha") ? arguments->alpha : toroid_real(1);
    given.beta = routine_has_scalar(given.routine, "beta") ? arguments->beta : toroid_real(0);
    for (int i = OPERAND_A; i <= OPERAND_B; i++) {
        given.matrix[i] = given.routine->operands[i].name != nullptr ? matrices[i] : nullptr;
        given.transpose[i] = transposes[i] != 0 ? transposes[i] : TOROID_NO_TRANSPOSE;
        if (given.transpose[i] != 'N' && given.routine->operands[i].transpose == nullptr) {
            given.status =
                fail_argument("arguments->transpose_%c is %d; %s does not transpose that operand",
                              'a' + i, transposes[i], name);
        }
    }
    if (routine_shares_transpose(given.routine)) {
        given.transpose[OPERAND_B] = given.transpose[OPERAND_A];
    }
    return given;
}

toroid_status toroid_run(toroid_context *context, const char *routine,
                         const toroid_arguments *arguments)
{
    return submit_routine(context, make_arguments(routine, arguments), true, nullptr);
}

toroid_status toroid_run_async(toroid_context *context, const char *routine,
                               const toroid_arguments *arguments, toroid_request **request)
{
    return submit_routine(context, make_arguments(routine, arguments), false, request);
}
