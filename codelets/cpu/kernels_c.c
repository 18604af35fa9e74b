/* Compiles the kernels for complex single precision. */
#define REAL float
#define PARTS 2
#define BLAS_GEMM cblas_cgemm
#define KERNELS kernels_c
#include "codelets/cpu/kernels.inc"
