/* Dispatches calls to the kernels for their precision and this processor. */
#include "codelets/cpu/dispatch.h"

#include "codelets/cpu/blas.h"
#include "codelets/cpu/kernels.h"
#include "codelets/kernel/masked_target.h"

static void run_from_table(const void *isa, const struct kernel_call *call)
{
    static cpu_kernel *const *const tables[ISA_COUNT][PRECISION_COUNT] = {
        {kernels_s_baseline, kernels_d_baseline, kernels_c_baseline, kernels_z_baseline},
#ifdef __x86_64__
        {kernels_s_avx2, kernels_d_avx2, kernels_c_avx2, kernels_z_avx2},
        {kernels_s_avx512, kernels_d_avx512, kernels_c_avx512, kernels_z_avx512},
#endif
    };
    tables[*(const enum isa *)isa][call->precision][call->kind](call);
}

static void run_part(const void *isa, const struct kernel_call *call)
{
    if (kernels[call->kind].is_compute_bound) {
        const int thread_count = blas_set_openmp_threads(1);
        run_from_table(isa, call);
        blas_set_openmp_threads(thread_count);
    } else if (call->mask != nullptr) {
        split_at_mask(call, (struct kernel_callback){run_from_table, isa});
    } else {
        run_from_table(isa, call);
    }
}

void cpu_run_kernel_with_isa(enum isa isa, const struct kernel_call *call)
{
    split_at_tile_boundaries(call, (struct kernel_callback){run_part, &isa});
}

void cpu_run_kernel(const struct kernel_call *call)
{
    cpu_run_kernel_with_isa(isa_detect(), call);
}
