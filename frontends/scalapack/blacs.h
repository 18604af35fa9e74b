/* The parts of BLACS and PBLAS that Toroid calls, for which ScaLAPACK installs no header. */
#ifndef FRONTENDS_SCALAPACK_BLACS_H
#define FRONTENDS_SCALAPACK_BLACS_H

#include <mpi.h>

void Cblacs_pinfo(int *rank, int *ranks);
void Cblacs_get(int context, int description, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cblacs_gridmap(int *context, int *map, int ld, int rows, int columns);
void Cblacs_gridinfo(int context, int *rows, int *columns, int *row, int *column);
void Cblacs_gridexit(int context);
void Cblacs_exit(int keep_mpi);
int numroc_(const int *size, const int *block, const int *coordinate, const int *source,
            const int *ranks);

/* Unlike Cblacs_get, this returns a grid's communicator without adding a permanent table entry. */
enum { BLACS_GRID_COMMUNICATOR = 10 };
void blacs_get_(const int *context, const int *description, int *value);

#define GEMM_PARAMETERS                                                                            \
    const char *transpose_a, const char *transpose_b, const int *m, const int *n, const int *k,    \
        const void *alpha, const void *a, const int *ia, const int *ja, const int *descriptor_a,   \
        const void *b, const int *ib, const int *jb, const int *descriptor_b, const void *beta,    \
        void *c, const int *ic, const int *jc, const int *descriptor_c
#define GEMM_ARGUMENTS                                                                             \
    transpose_a, transpose_b, m, n, k, alpha, a, ia, ja, descriptor_a, b, ib, jb, descriptor_b,    \
        beta, c, ic, jc, descriptor_c

typedef void pblas_gemm(GEMM_PARAMETERS);
pblas_gemm psgemm_, pdgemm_, pcgemm_, pzgemm_;

#define GEMV_PARAMETERS                                                                            \
    const char *transpose, const int *m, const int *n, const void *alpha, const void *a,           \
        const int *ia, const int *ja, const int *descriptor_a, const void *x, const int *ix,       \
        const int *jx, const int *descriptor_x, const int *incx, const void *beta, void *y,        \
        const int *iy, const int *jy, const int *descriptor_y, const int *incy
#define GEMV_ARGUMENTS                                                                             \
    transpose, m, n, alpha, a, ia, ja, descriptor_a, x, ix, jx, descriptor_x, incx, beta, y, iy,   \
        jy, descriptor_y, incy

typedef void pblas_gemv(GEMV_PARAMETERS);
pblas_gemv psgemv_, pdgemv_, pcgemv_, pzgemv_;

#define TRAN_PARAMETERS                                                                            \
    const int *m, const int *n, const void *alpha, const void *a, const int *ia, const int *ja,    \
        const int *descriptor_a, const void *beta, void *c, const int *ic, const int *jc,          \
        const int *descriptor_c
#define TRAN_ARGUMENTS m, n, alpha, a, ia, ja, descriptor_a, beta, c, ic, jc, descriptor_c

typedef void pblas_tran(TRAN_PARAMETERS);
pblas_tran pstran_, pdtran_, pctranu_, pztranu_, pctranc_, pztranc_;

#define GEADD_PARAMETERS const char *transpose, TRAN_PARAMETERS
#define GEADD_ARGUMENTS transpose, TRAN_ARGUMENTS

typedef void pblas_geadd(GEADD_PARAMETERS);
pblas_geadd psgeadd_, pdgeadd_, pcgeadd_, pzgeadd_;

#define TRADD_PARAMETERS const char *uplo, GEADD_PARAMETERS
#define TRADD_ARGUMENTS uplo, GEADD_ARGUMENTS

typedef void pblas_tradd(TRADD_PARAMETERS);
pblas_tradd pstradd_, pdtradd_, pctradd_, pztradd_;

#define SYRK_PARAMETERS                                                                            \
    const char *uplo, const char *transpose, const int *n, const int *k, const void *alpha,        \
        const void *a, const int *ia, const int *ja, const int *descriptor_a, const void *beta,    \
        void *c, const int *ic, const int *jc, const int *descriptor_c
#define SYRK_ARGUMENTS                                                                             \
    uplo, transpose, n, k, alpha, a, ia, ja, descriptor_a, beta, c, ic, jc, descriptor_c

/* In p?herk, alpha and beta are real. */
typedef void pblas_syrk(SYRK_PARAMETERS);
pblas_syrk pssyrk_, pdsyrk_, pcsyrk_, pzsyrk_, pcherk_, pzherk_;

#define SYR2K_PARAMETERS                                                                           \
    const char *uplo, const char *transpose, const int *n, const int *k, const void *alpha,        \
        const void *a, const int *ia, const int *ja, const int *descriptor_a, const void *b,       \
        const int *ib, const int *jb, const int *descriptor_b, const void *beta, void *c,          \
        const int *ic, const int *jc, const int *descriptor_c
#define SYR2K_ARGUMENTS                                                                            \
    uplo, transpose, n, k, alpha, a, ia, ja, descriptor_a, b, ib, jb, descriptor_b, beta, c, ic,   \
        jc, descriptor_c

/* In p?her2k, beta is real. */
typedef void pblas_syr2k(SYR2K_PARAMETERS);
pblas_syr2k pssyr2k_, pdsyr2k_, pcsyr2k_, pzsyr2k_, pcher2k_, pzher2k_;

#define SYMM_PARAMETERS                                                                            \
    const char *side, const char *uplo, const int *m, const int *n, const void *alpha,             \
        const void *a, const int *ia, const int *ja, const int *descriptor_a, const void *b,       \
        const int *ib, const int *jb, const int *descriptor_b, const void *beta, void *c,          \
        const int *ic, const int *jc, const int *descriptor_c
#define SYMM_ARGUMENTS                                                                             \
    side, uplo, m, n, alpha, a, ia, ja, descriptor_a, b, ib, jb, descriptor_b, beta, c, ic, jc,    \
        descriptor_c

typedef void pblas_symm(SYMM_PARAMETERS);
pblas_symm pssymm_, pdsymm_, pcsymm_, pzsymm_, pchemm_, pzhemm_;

#define TRMM_PARAMETERS                                                                            \
    const char *side, const char *uplo, const char *transpose, const char *diag, const int *m,     \
        const int *n, const void *alpha, const void *a, const int *ia, const int *ja,              \
        const int *descriptor_a, void *b, const int *ib, const int *jb, const int *descriptor_b
#define TRMM_ARGUMENTS                                                                             \
    side, uplo, transpose, diag, m, n, alpha, a, ia, ja, descriptor_a, b, ib, jb, descriptor_b

typedef void pblas_trmm(TRMM_PARAMETERS);
pblas_trmm pstrmm_, pdtrmm_, pctrmm_, pztrmm_, pstrsm_, pdtrsm_, pctrsm_, pztrsm_;

/* The Fortran entry points take integers by reference, and the C ones by value. */
#define GEMR2D_PARAMETERS(int_type)                                                                \
    int_type m, int_type n, const void *a, int_type ia, int_type ja, const int *descriptor_a,      \
        void *c, int_type ic, int_type jc, const int *descriptor_c, int_type context
#define GEMR2D_ARGUMENTS m, n, a, ia, ja, descriptor_a, c, ic, jc, descriptor_c, context

typedef void redist_gemr2d(GEMR2D_PARAMETERS(const int *));
redist_gemr2d psgemr2d_, pdgemr2d_, pcgemr2d_, pzgemr2d_;

typedef void redist_c_gemr2d(GEMR2D_PARAMETERS(int));
redist_c_gemr2d Cpsgemr2d, Cpdgemr2d, Cpcgemr2d, Cpzgemr2d;

#endif
