/* Compiles the kernels for real double precision. */
#define REAL double
#define PARTS 1
#define BLAS_GEMM cblas_dgemm
#define KERNELS kernels_d
#include "codelets/cpu/kernels.inc"
