/* Compiles the kernels for real single precision. */
#define REAL float
#define PARTS 1
#define BLAS_GEMM cblas_sgemm
#define KERNELS kernels_s
#include "codelets/cpu/kernels.inc"
