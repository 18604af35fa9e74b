/* The Level-3 routines that multiply or solve. */
#include "frontends/scalapack/blacs.h"
#include "frontends/scalapack/pblas.h"

static struct pblas_call describe_gemm(GEMM_PARAMETERS)
{
    return (struct pblas_call){
        .options = {[TRANSPOSE_A] = read_option(transpose_a, "NTC"),
                    [TRANSPOSE_B] = read_option(transpose_b, "NTC")},
        .extent_letters = "mnk",
        .extents = {*m, *n, *k},
        .alpha = alpha,
        .beta = beta,
        .operands = {[A] = make_submatrix(a, *ia, *ja, descriptor_a),
                     [B] = make_submatrix(b, *ib, *jb, descriptor_b),
                     [C] = make_submatrix(c, *ic, *jc, descriptor_c)},
    };
}

INTERPOSE(psgemm_, TOROID_FLOAT, "gemm", GEMM, describe_gemm)
INTERPOSE(pdgemm_, TOROID_DOUBLE, "gemm", GEMM, describe_gemm)
INTERPOSE(pcgemm_, TOROID_COMPLEX_FLOAT, "gemm", GEMM, describe_gemm)
INTERPOSE(pzgemm_, TOROID_COMPLEX_DOUBLE, "gemm", GEMM, describe_gemm)

/* With complex matrices Toroid rejects 'C' in syrk and 'T' in herk, as PBLAS does. */
static struct pblas_call describe_syrk(SYRK_PARAMETERS)
{
    return (struct pblas_call){
        .options = {[UPLO] = read_option(uplo, "LU"),
                    [TRANSPOSE_A] = read_option(transpose, "NTC")},
        .extent_letters = "nk",
        .extents = {*n, *k},
        .alpha = alpha,
        .beta = beta,
        .operands = {[A] = make_submatrix(a, *ia, *ja, descriptor_a),
                     [C] = make_submatrix(c, *ic, *jc, descriptor_c)},
    };
}

INTERPOSE(pssyrk_, TOROID_FLOAT, "syrk", SYRK, describe_syrk)
INTERPOSE(pdsyrk_, TOROID_DOUBLE, "syrk", SYRK, describe_syrk)
INTERPOSE(pcsyrk_, TOROID_COMPLEX_FLOAT, "syrk", SYRK, describe_syrk)
INTERPOSE(pzsyrk_, TOROID_COMPLEX_DOUBLE, "syrk", SYRK, describe_syrk)
INTERPOSE(pcherk_, TOROID_COMPLEX_FLOAT, "herk", SYRK, describe_syrk)
INTERPOSE(pzherk_, TOROID_COMPLEX_DOUBLE, "herk", SYRK, describe_syrk)

static struct pblas_call describe_syr2k(SYR2K_PARAMETERS)
{
    return (struct pblas_call){
        .options = {[UPLO] = read_option(uplo, "LU"),
                    [TRANSPOSE_A] = read_option(transpose, "NTC")},
        .extent_letters = "nk",
        .extents = {*n, *k},
        .alpha = alpha,
        .beta = beta,
        .operands = {[A] = make_submatrix(a, *ia, *ja, descriptor_a),
                     [B] = make_submatrix(b, *ib, *jb, descriptor_b),
                     [C] = make_submatrix(c, *ic, *jc, descriptor_c)},
    };
}

INTERPOSE(pssyr2k_, TOROID_FLOAT, "syr2k", SYR2K, describe_syr2k)
INTERPOSE(pdsyr2k_, TOROID_DOUBLE, "syr2k", SYR2K, describe_syr2k)
INTERPOSE(pcsyr2k_, TOROID_COMPLEX_FLOAT, "syr2k", SYR2K, describe_syr2k)
INTERPOSE(pzsyr2k_, TOROID_COMPLEX_DOUBLE, "syr2k", SYR2K, describe_syr2k)
INTERPOSE(pcher2k_, TOROID_COMPLEX_FLOAT, "her2k", SYR2K, describe_syr2k)
INTERPOSE(pzher2k_, TOROID_COMPLEX_DOUBLE, "her2k", SYR2K, describe_syr2k)

static struct pblas_call describe_symm(SYMM_PARAMETERS)
{
    return (struct pblas_call){
        .options = {[SIDE] = read_option(side, "LR"), [UPLO] = read_option(uplo, "LU")},
        .extent_letters = "mn",
        .extents = {*m, *n},
        .alpha = alpha,
        .beta = beta,
        .operands = {[A] = make_submatrix(a, *ia, *ja, descriptor_a),
                     [B] = make_submatrix(b, *ib, *jb, descriptor_b),
                     [C] = make_submatrix(c, *ic, *jc, descriptor_c)},
    };
}

INTERPOSE(pssymm_, TOROID_FLOAT, "symm", SYMM, describe_symm)
INTERPOSE(pdsymm_, TOROID_DOUBLE, "symm", SYMM, describe_symm)
INTERPOSE(pcsymm_, TOROID_COMPLEX_FLOAT, "symm", SYMM, describe_symm)
INTERPOSE(pzsymm_, TOROID_COMPLEX_DOUBLE, "symm", SYMM, describe_symm)
INTERPOSE(pchemm_, TOROID_COMPLEX_FLOAT, "hemm", SYMM, describe_symm)
INTERPOSE(pzhemm_, TOROID_COMPLEX_DOUBLE, "hemm", SYMM, describe_symm)

/* PBLAS's B is the output, which the routine table has as its operand C. */
static struct pblas_call describe_trmm(TRMM_PARAMETERS)
{
    return (struct pblas_call){
        .options = {[SIDE] = read_option(side, "LR"),
                    [UPLO] = read_option(uplo, "LU"),
                    [TRANSPOSE_A] = read_option(transpose, "NTC"),
                    [DIAG] = read_option(diag, "NU")},
        .extent_letters = "mn",
        .extents = {*m, *n},
        .alpha = alpha,
        .operands = {[A] = make_submatrix(a, *ia, *ja, descriptor_a),
                     [C] = make_submatrix(b, *ib, *jb, descriptor_b)},
    };
}

INTERPOSE(pstrmm_, TOROID_FLOAT, "trmm", TRMM, describe_trmm)
INTERPOSE(pdtrmm_, TOROID_DOUBLE, "trmm", TRMM, describe_trmm)
INTERPOSE(pctrmm_, TOROID_COMPLEX_FLOAT, "trmm", TRMM, describe_trmm)
INTERPOSE(pztrmm_, TOROID_COMPLEX_DOUBLE, "trmm", TRMM, describe_trmm)
INTERPOSE(pstrsm_, TOROID_FLOAT, "trsm", TRMM, describe_trmm)
INTERPOSE(pdtrsm_, TOROID_DOUBLE, "trsm", TRMM, describe_trmm)
INTERPOSE(pctrsm_, TOROID_COMPLEX_FLOAT, "trsm", TRMM, describe_trmm)
INTERPOSE(pztrsm_, TOROID_COMPLEX_DOUBLE, "trsm", TRMM, describe_trmm)
