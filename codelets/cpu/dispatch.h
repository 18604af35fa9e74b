/* Runs kernels on the calling thread. */
#ifndef CODELETS_CPU_DISPATCH_H
#define CODELETS_CPU_DISPATCH_H

#include "codelets/cpu/isa.h"
#include "codelets/kernel/kernel_call.h"

/* The arrays may have tile layout, unless the kernel is indivisible. */
void cpu_run_kernel(const struct kernel_call *call);
void cpu_run_kernel_with_isa(enum isa isa, const struct kernel_call *call);

#endif
