/* p?geadd, its fixed-transpose forms p?tran, p?tranu and p?tranc, and p?tradd. */
#include "frontends/scalapack/blacs.h"
#include "frontends/scalapack/pblas.h"

static struct pblas_call describe_geadd(GEADD_PARAMETERS)
{
    return (struct pblas_call){
        .options = {[TRANSPOSE_A] = read_option(transpose, "NTC")},
        .extent_letters = "mn",
        .extents = {*m, *n},
        .alpha = alpha,
        .beta = beta,
        .operands = {[A] = make_submatrix(a, *ia, *ja, descriptor_a),
                     [C] = make_submatrix(c, *ic, *jc, descriptor_c)},
    };
}

INTERPOSE(psgeadd_, TOROID_FLOAT, "add", GEADD, describe_geadd)
INTERPOSE(pdgeadd_, TOROID_DOUBLE, "add", GEADD, describe_geadd)
INTERPOSE(pcgeadd_, TOROID_COMPLEX_FLOAT, "add", GEADD, describe_geadd)
INTERPOSE(pzgeadd_, TOROID_COMPLEX_DOUBLE, "add", GEADD, describe_geadd)

static struct pblas_call describe_tran(TRAN_PARAMETERS)
{
    return describe_geadd("T", TRAN_ARGUMENTS);
}

INTERPOSE(pstran_, TOROID_FLOAT, "add", TRAN, describe_tran)
INTERPOSE(pdtran_, TOROID_DOUBLE, "add", TRAN, describe_tran)
INTERPOSE(pctranu_, TOROID_COMPLEX_FLOAT, "add", TRAN, describe_tran)
INTERPOSE(pztranu_, TOROID_COMPLEX_DOUBLE, "add", TRAN, describe_tran)

static struct pblas_call describe_tranc(TRAN_PARAMETERS)
{
    return describe_geadd("C", TRAN_ARGUMENTS);
}

INTERPOSE(pctranc_, TOROID_COMPLEX_FLOAT, "add", TRAN, describe_tranc)
INTERPOSE(pztranc_, TOROID_COMPLEX_DOUBLE, "add", TRAN, describe_tranc)

static struct pblas_call describe_tradd(TRADD_PARAMETERS)
{
    struct pblas_call call = describe_geadd(GEADD_ARGUMENTS);
    call.options[UPLO] = read_option(uplo, "LU");
    return call;
}

INTERPOSE(pstradd_, TOROID_FLOAT, "tradd", TRADD, describe_tradd)
INTERPOSE(pdtradd_, TOROID_DOUBLE, "tradd", TRADD, describe_tradd)
INTERPOSE(pctradd_, TOROID_COMPLEX_FLOAT, "tradd", TRADD, describe_tradd)
INTERPOSE(pztradd_, TOROID_COMPLEX_DOUBLE, "tradd", TRADD, describe_tradd)
