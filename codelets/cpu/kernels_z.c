/* Compiles the kernels for complex double precision. */
#define REAL double
#define PARTS 2
#define BLAS_GEMM cblas_zgemm
#define KERNELS kernels_z
#include "codelets/cpu/kernels.inc"
