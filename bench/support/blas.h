/* The Fortran interface of GEMV, which every BLAS library exports. */
#ifndef BENCH_SUPPORT_BLAS_H
#define BENCH_SUPPORT_BLAS_H

typedef void blas_gemv(const char *transpose, const int *m, const int *n, const void *alpha,
                       const void *a, const int *ld, const void *x, const int *incx,
                       const void *beta, void *y, const int *incy);

#endif
