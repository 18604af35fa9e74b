/* The CPU kernels, which each kernels_?.c compiles for its REAL and number of PARTS. */
#include <cblas.h>

#include "algos/layout/grid.h"
#include "algos/layout/integers.h"
#include "codelets/cpu/blas.h"
#include "codelets/cpu/kernels.h"
#include "codelets/cpu/vector.inc"
#include "codelets/kernel/run_iterator.h"
#include "codelets/kernel/staircase.h"

#include "codelets/cpu/copy.inc"

#if PARTS == 2
#define BLAS_SCALAR(x) (&(x))
#else
#define BLAS_SCALAR(x) (x)
#endif
#define QUOTED(name) #name
#define SYMBOL(name) QUOTED(name)

enum { LONG_COLUMN = 256, SMALL_K = 12, MIN_STRIP = 32 };
enum { CACHED_ELEMENTS = (2 << 20) / sizeof(element) };

static enum CBLAS_TRANSPOSE get_transpose(const struct array *array)
{
    if (!array->transposed) {
        return CblasNoTrans;
    }
    return array->conjugated ? CblasConjTrans : CblasTrans;
}

/* A column of op(array). */
static void *get_column_data(const struct array *array, int64_t column)
{
    return (element *)array->data + column * (array->transposed ? 1 : array->ld);
}

static void run_scale(const struct kernel_call *call)
{
    const element beta = (element)call->beta;
    for (int64_t j = 0; j < call->n && beta != 1; j++) {
        element *column = (element *)call->target.data + j * call->target.ld;
        if (beta == 0) {
            memset(column, 0, (size_t)call->m * sizeof(element));
        }
        for (int64_t i = 0; i < call->m && beta != 0; i++) {
            column[i] *= beta;
        }
    }
}

static void run_set(const struct kernel_call *call)
{
    const element alpha = (element)call->alpha;
    const element beta = (element)call->beta;
    for (int64_t j = 0; j < call->n; j++) {
        element *column = (element *)call->target.data + j * call->target.ld;
        for (int64_t i = 0; i < call->m; i++) {
            column[i] = beta == 0 ? alpha : alpha + (beta == 1 ? column[i] : beta * column[i]);
        }
    }
}

static void run_real(const struct kernel_call *call)
{
    for (int64_t j = 0; j < call->n && PARTS == 2; j++) {
        real *parts = (real *)call->target.data + PARTS * j * call->target.ld;
        for (int64_t i = 0; i < call->m; i++) {
            parts[PARTS * i + 1] = 0;
        }
    }
}

static void call_blas(const struct kernel_call *call)
{
    const element alpha = (element)call->alpha;
    element beta = (element)call->beta;
    /* OpenBLAS clears columns that are not adjacent at half the speed of memset. */
    if (beta == 0 && call->m != call->target.ld && call->m >= LONG_COLUMN) {
        run_scale(call);
        beta = 1;
    }
    static thread_local typeof(BLAS_GEMM) *routine;
    if (routine == nullptr) {
        routine = (typeof(BLAS_GEMM) *)blas_find_routine(SYMBOL(BLAS_GEMM));
    }
    routine(CblasColMajor, get_transpose(&call->a), get_transpose(&call->b), (int)call->m,
            (int)call->n, (int)call->k, BLAS_SCALAR(alpha), call->a.data, (int)call->a.ld,
            call->b.data, (int)call->b.ld, BLAS_SCALAR(beta), call->target.data,
            (int)call->target.ld);
}

#include "codelets/cpu/microkernel.inc"

#include "codelets/cpu/gemmt.inc"

/* BLAS scales the whole target before it adds to it. With a small k that pass is half of the time,
 * so the target is processed in strips that stay in cache between the two passes. */
static void run_gemm(const struct kernel_call *call)
{
    if (WORDS > 4 && blas_has_fallback_kernel()) {
        run_gemmt(call);
        return;
    }
    const bool uses_strips = call->beta != 1 && call->k * PARTS <= SMALL_K && call->m > 0;
    const int64_t width = uses_strips ? MIN_STRIP + CACHED_ELEMENTS / call->m / 8 * 8 : call->n;
    struct kernel_call strip = *call;
    for (int64_t first = 0; first < call->n; first += width) {
        strip.n = min64(width, call->n - first);
        strip.b.data = get_column_data(&call->b, first);
        strip.target.data = get_column_data(&call->target, first);
        call_blas(&strip);
    }
}

#include "codelets/cpu/gemv.inc"
#include "codelets/cpu/masked_gemv.inc"
#include "codelets/cpu/normal.inc"
#include "codelets/cpu/solve.inc"

kernel_table NAME_FOR(KERNELS, ISA) = {
    [KERNEL_GEMM] = run_gemm,
    [KERNEL_GEMV] = run_gemv,
    [KERNEL_NORMAL] = run_normal,
    [KERNEL_PACK] = run_copy,
    [KERNEL_ADD] = run_copy,
    [KERNEL_SCALE] = run_scale,
    [KERNEL_GEMMT] = run_masked_product,
    [KERNEL_SOLVE] = run_solve,
    [KERNEL_SET] = run_set,
    [KERNEL_REAL] = run_real,
};
