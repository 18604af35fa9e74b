/* The typed entry points of the routines. */
#include <inttypes.h>

#include "algos/routines/table.h"
#include "runtime/executor/submission.h"

static int64_t get_extent(const toroid_matrix *matrix, int dim)
{
    return matrix->view.axis[dim].size;
}

/* Sets `is_column`. Fails unless `vector` is a row or a column of `length` elements. */
static toroid_status check_vector(const char *name, const toroid_matrix *vector, int64_t length,
                                  bool *is_column)
{
    const int64_t rows = get_extent(vector, ROWS);
    const int64_t columns = get_extent(vector, COLUMNS);
    *is_column = rows == length && columns == 1;
    return *is_column || (rows == 1 && columns == length)
               ? TOROID_SUCCESS
               : fail_argument("%s is %" PRId64 "x%" PRId64
                               "; it must be a row or column of %" PRId64,
                               name, rows, columns, length);
}

static struct routine_arguments describe_gemv(toroid_transpose transpose, toroid_scalar alpha,
                                              const toroid_matrix *a, const toroid_matrix *x,
                                              toroid_scalar beta, const toroid_matrix *y)
{
    struct routine_arguments given = {&routine_gemv, "toroid_gemv", {a, x, y},
                                      alpha,         beta,          .transpose = {transpose, 'N'}};
    const bool transposed = transpose == 'T' || transpose == 'C';
    if (a == nullptr || x == nullptr || y == nullptr || (!transposed && transpose != 'N')) {
        return given;
    }
    bool is_column[2] = {true, true};
    given.status = check_vector("x", x, get_extent(a, COLUMNS ^ transposed), &is_column[0]);
    if (given.status == TOROID_SUCCESS) {
        given.status = check_vector("y", y, get_extent(a, ROWS ^ transposed), &is_column[1]);
    }
    if (is_column[1]) {
        given.transpose[OPERAND_B] = is_column[0] ? TOROID_NO_TRANSPOSE : TOROID_TRANSPOSE;
        return given;
    }
    /* A row y is x^T op(A)^T. */
    given.matrix[OPERAND_A] = x;
    given.matrix[OPERAND_B] = a;
    given.transpose[OPERAND_A] = is_column[0] ? TOROID_TRANSPOSE : TOROID_NO_TRANSPOSE;
    given.transpose[OPERAND_B] = transposed ? TOROID_NO_TRANSPOSE : TOROID_TRANSPOSE;
    given.conjugates_b = transpose == TOROID_CONJUGATE_TRANSPOSE;
    given.routine = &routine_gemv_row;
    return given;
}

static struct routine_arguments describe_normal(const toroid_matrix *a, toroid_scalar shift,
                                                const toroid_matrix *x, const toroid_matrix *y)
{
    return (struct routine_arguments){
        &routine_normal, "toroid_normal", {a, x, y}, shift, .transpose = {'N', 'N'}};
}

toroid_status toroid_gemm(toroid_context *context, toroid_transpose transpose_a,
                          toroid_transpose transpose_b, toroid_scalar alpha, const toroid_matrix *a,
                          const toroid_matrix *b, toroid_scalar beta, toroid_matrix *c)
{
    const struct routine_arguments given = {&routine_gemm, "toroid_gemm",
                                            {a, b, c},     alpha,
                                            beta,          .transpose = {transpose_a, transpose_b}};
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_gemm_async(toroid_context *context, toroid_transpose transpose_a,
                                toroid_transpose transpose_b, toroid_scalar alpha,
                                const toroid_matrix *a, const toroid_matrix *b, toroid_scalar beta,
                                toroid_matrix *c, toroid_request **request)
{
    const struct routine_arguments given = {&routine_gemm, "toroid_gemm",
                                            {a, b, c},     alpha,
                                            beta,          .transpose = {transpose_a, transpose_b}};
    return submit_routine(context, given, false, request);
}

toroid_status toroid_add(toroid_context *context, toroid_transpose transpose, toroid_scalar alpha,
                         const toroid_matrix *a, toroid_scalar beta, toroid_matrix *c)
{
    const struct routine_arguments given = {&routine_add, "toroid_add", {a, nullptr, c},
                                            alpha,        beta,         .transpose = {transpose}};
    return submit_routine(context, given, true, nullptr);
}

toroid_status toroid_add_async(toroid_context *context, toroid_transpose transpose,
                               toroid_scalar alpha, const toroid_matrix *a, toroid_scalar beta,
                               toroid_matrix *c, toroid_request **request)
{
    const struct routine_arguments given = {&routine_add, "toroid_add", {a, nullptr, c},
                                            alpha,        beta,         .transpose = {transpose}};
    return submit_routine(context, given, false, request);
}

toroid_status toroid_gemv(toroid_context *context, toroid_transpose transpose, toroid_scalar alpha,
                          const toroid_matrix *a, const toroid_matrix *x, toroid_scalar beta,
                          toroid_matrix *y)
{
    return submit_routine(context, describe_gemv(transpose, alpha, a, x, beta, y), true, nullptr);
}

toroid_status toroid_gemv_async(toroid_context *context, toroid_transpose transpose,
                                toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *x,
                                toroid_scalar beta, toroid_matrix *y, toroid_request **request)
{
    return submit_routine(context, describe_gemv(transpose, alpha, a, x, beta, y), false, request);
}

toroid_status toroid_normal(toroid_context *context, const toroid_matrix *a, toroid_scalar shift,
                            const toroid_matrix *x, toroid_matrix *y)
{
    return submit_routine(context, describe_normal(a, shift, x, y), true, nullptr);
}

toroid_status toroid_normal_async(toroid_context *context, const toroid_matrix *a,
                                  toroid_scalar shift, const toroid_matrix *x, toroid_matrix *y,
                                  toroid_request **request)
{
    return submit_routine(context, describe_normal(a, shift, x, y), false, request);
}

toroid_status toroid_axpy(toroid_context *context, toroid_scalar alpha, const toroid_matrix *x,
                          toroid_matrix *y)
{
    const struct routine_arguments given = {&routine_axpy, "toroid_axpy", {x, nullptr, y},
                                            alpha,         {1, 0},        .transpose = {'N'}};
    return submit_routine(context, given, true, nullptr);
}
