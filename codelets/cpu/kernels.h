/* The CPU kernels, in one table for each precision and instruction set. */
#ifndef CODELETS_CPU_KERNELS_H
#define CODELETS_CPU_KERNELS_H

#include "codelets/kernel/kernel_call.h"

typedef void cpu_kernel(const struct kernel_call *call);
typedef cpu_kernel *const kernel_table[KERNEL_COUNT];

extern kernel_table kernels_s_baseline, kernels_d_baseline, kernels_c_baseline, kernels_z_baseline;
extern kernel_table kernels_s_avx2, kernels_d_avx2, kernels_c_avx2, kernels_z_avx2;
extern kernel_table kernels_s_avx512, kernels_d_avx512, kernels_c_avx512, kernels_z_avx512;

/* The Makefile sets ISA along with the compiler's flags. */
#ifndef ISA
#define ISA baseline
#endif
#define JOINED(x, y) x##_##y
#define NAME_FOR(name, isa) JOINED(name, isa)

#endif
