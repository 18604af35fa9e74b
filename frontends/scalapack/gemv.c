/* p?gemv. */
#include "frontends/scalapack/blacs.h"
#include "frontends/scalapack/pblas.h"

/* Unlike toroid_run, toroid_gemv accepts row vectors. */
static toroid_status run_gemv(toroid_context *context, const toroid_arguments *arguments)
{
    /* If x is empty, BLAS's GEMV leaves y unchanged, regardless of beta. */
    const toroid_layout x = toroid_matrix_layout(arguments->b);
    const toroid_scalar beta = x.rows > 0 && x.columns > 0 ? arguments->beta : toroid_real(1);
    return toroid_gemv(context, arguments->transpose_a, arguments->alpha, arguments->a,
                       arguments->b, beta, arguments->c);
}

static struct pblas_call describe_gemv(GEMV_PARAMETERS)
{
    const char option = read_option(transpose, "NTC");
    return (struct pblas_call){
        .options = {[TRANSPOSE_A] = option},
        .extent_letters = option == TOROID_NO_TRANSPOSE ? "mk" : "km",
        .extents = {*m, *n},
        .alpha = alpha,
        .beta = beta,
        .operands = {[A] = make_submatrix(a, *ia, *ja, descriptor_a),
                     [B] = make_submatrix(x, *ix, *jx, descriptor_x),
                     [C] = make_submatrix(y, *iy, *jy, descriptor_y)},
        .increments = {[B] = incx, [C] = incy},
        .run = run_gemv,
    };
}

INTERPOSE(psgemv_, TOROID_FLOAT, "gemv", GEMV, describe_gemv)
INTERPOSE(pdgemv_, TOROID_DOUBLE, "gemv", GEMV, describe_gemv)
INTERPOSE(pcgemv_, TOROID_COMPLEX_FLOAT, "gemv", GEMV, describe_gemv)
INTERPOSE(pzgemv_, TOROID_COMPLEX_DOUBLE, "gemv", GEMV, describe_gemv)
