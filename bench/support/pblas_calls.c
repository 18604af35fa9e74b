/* Calls PBLAS routines with alpha = 1 and beta = 0. */
#include "bench/support/pblas_calls.h"

#include <string.h>

#include "frontends/cli/elements.h"
#include "frontends/scalapack/blacs.h"

#define INTEGER(value) (&(int){(int)(value)})
#define MATRIX(matrix) (matrix).data, &(matrix).offset, &(matrix).offset, (matrix).descriptor
#define OPERAND(index) MATRIX(call->operands[index])

/* These scalars are valid both as real and as complex numbers. */
static const double ZERO[2] = {0, 0};

static const void *get_one(const struct benchmark_case *bench_case)
{
    static const float one_float[2] = {1, 0};
    static const double one_double[2] = {1, 0};
    return is_single(bench_case->precision) ? (const void *)one_float : one_double;
}

static void call_gemv_with(const struct benchmark_case *bench_case, const struct pblas_call *call,
                           const char *transpose, const struct pblas_matrix *x,
                           const struct pblas_matrix *y)
{
    ((pblas_gemv *)call->function)(
        transpose, INTEGER(bench_case->window[A].rows), INTEGER(bench_case->window[A].columns),
        get_one(bench_case), OPERAND(A), MATRIX(*x), INTEGER(1), ZERO, MATRIX(*y), INTEGER(1));
}

static void call_gemv(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    call_gemv_with(bench_case, call, bench_case->transpose, &call->operands[B], &call->operands[C]);
}

static void call_gemv_twice(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    call_gemv_with(bench_case, call, "C", &call->operands[B], &call->intermediate);
    call_gemv_with(bench_case, call, "N", &call->intermediate, &call->operands[C]);
}

static void call_gemm(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    ((pblas_gemm *)call->function)(&bench_case->transpose[A], &bench_case->transpose[B],
                                   INTEGER(bench_case->m), INTEGER(bench_case->n),
                                   INTEGER(bench_case->k), get_one(bench_case), OPERAND(A),
                                   OPERAND(B), ZERO, OPERAND(C));
}

static void call_tran(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    ((pblas_tran *)call->function)(INTEGER(bench_case->m), INTEGER(bench_case->n),
                                   get_one(bench_case), OPERAND(A), ZERO, OPERAND(C));
}

static void call_geadd(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    ((pblas_geadd *)call->function)(bench_case->transpose, INTEGER(bench_case->m),
                                    INTEGER(bench_case->n), get_one(bench_case), OPERAND(A), ZERO,
                                    OPERAND(C));
}

static void call_tradd(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    ((pblas_tradd *)call->function)(&bench_case->uplo, bench_case->transpose,
                                    INTEGER(bench_case->m), INTEGER(bench_case->n),
                                    get_one(bench_case), OPERAND(A), ZERO, OPERAND(C));
}

static void call_syrk(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    ((pblas_syrk *)call->function)(&bench_case->uplo, bench_case->transpose, INTEGER(bench_case->n),
                                   INTEGER(bench_case->k), get_one(bench_case), OPERAND(A), ZERO,
                                   OPERAND(C));
}

static void call_syr2k(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    ((pblas_syr2k *)call->function)(&bench_case->uplo, bench_case->transpose,
                                    INTEGER(bench_case->n), INTEGER(bench_case->k),
                                    get_one(bench_case), OPERAND(A), OPERAND(B), ZERO, OPERAND(C));
}

static void call_symm(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    ((pblas_symm *)call->function)(&bench_case->side, &bench_case->uplo, INTEGER(bench_case->m),
                                   INTEGER(bench_case->n), get_one(bench_case), OPERAND(A),
                                   OPERAND(B), ZERO, OPERAND(C));
}

static void call_trmm(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    ((pblas_trmm *)call->function)(&bench_case->side, &bench_case->uplo, bench_case->transpose,
                                   &bench_case->diag, INTEGER(bench_case->m),
                                   INTEGER(bench_case->n), get_one(bench_case), OPERAND(A),
                                   OPERAND(C));
}

static void call_gemr2d(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    ((redist_gemr2d *)call->function)(INTEGER(bench_case->m), INTEGER(bench_case->n), OPERAND(A),
                                      OPERAND(C), &call->operands[A].descriptor[1]);
}

static void call_c_gemr2d(const struct benchmark_case *bench_case, const struct pblas_call *call)
{
    const struct pblas_matrix *a = &call->operands[A];
    const struct pblas_matrix *c = &call->operands[C];
    ((redist_c_gemr2d *)call->function)((int)bench_case->m, (int)bench_case->n, a->data, a->offset,
                                        a->offset, a->descriptor, c->data, c->offset, c->offset,
                                        c->descriptor, a->descriptor[1]);
}

const struct pblas_convention *find_pblas_convention(const char *name)
{
    static const struct pblas_convention conventions[] = {
        {"gemm", "p?gemm_", .run = call_gemm},
        {"add", "p?geadd_", .run = call_geadd},
        {"transpose", "p?tranu_", call_tran, "p?tran_", .routine = "add", .transpose = "T"},
        {"redistribute", "p?gemr2d_", call_gemr2d, .routine = "add", .transpose = "N",
         .inner_symbol = "Cp?gemr2d", .run_inner = call_c_gemr2d},
        {"gemv", "p?gemv_", .run = call_gemv},
        {"normal", "p?gemv_", call_gemv_twice, .has_zero_alpha = true, .has_intermediate = true},
        {"syrk", "p?syrk_", .run = call_syrk},
        {"herk", "p?herk_", call_syrk, .real_symbol = "p?syrk_"},
        {"syr2k", "p?syr2k_", .run = call_syr2k},
        {"her2k", "p?her2k_", call_syr2k, .real_symbol = "p?syr2k_"},
        {"symm", "p?symm_", .run = call_symm},
        {"hemm", "p?hemm_", call_symm, .real_symbol = "p?symm_"},
        {"trmm", "p?trmm_", .run = call_trmm},
        {"trsm", "p?trsm_", .run = call_trmm},
        {"tradd", "p?tradd_", .run = call_tradd},
    };
    for (size_t i = 0; i < sizeof conventions / sizeof *conventions; i++) {
        if (strcmp(conventions[i].name, name) == 0) {
            return &conventions[i];
        }
    }
    return nullptr;
}
