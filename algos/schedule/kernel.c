/* Lists the kernels, and estimates their cost. */
#include "algos/schedule/kernel.h"

#define NAMES(name) {"s" name, "d" name, "c" name, "z" name}

/* BLAS packs both inputs of GEMM. GEMV only reads its matrix, which is faster than a copy. */
const struct kernel kernels[KERNEL_COUNT] = {
    [KERNEL_GEMM] = {NAMES("gemm"), 2, false, true, 1, 1, 0.25, 0.7, .color = 0x009e73},
    [KERNEL_GEMV] = {NAMES("gemv"), 2, false, false, 1, 1, 0, 0.4, .color = 0x0072b2},
    [KERNEL_NORMAL] = {NAMES("normal"), 2, false, false, 2, 2, 0, 0.4, .color = 0x56b4e9,
                       .is_indivisible = true},
    [KERNEL_PACK] = {NAMES("pack"), 1, true, false, 0, 0, 1, 0, .color = 0xe69f00},
    [KERNEL_ADD] = {NAMES("add"), 1, true, false, 2, 1, 1, 0, .color = 0xd55e00},
    [KERNEL_SCALE] = {NAMES("scale"), 0, false, false, 1, 0, 0.5, 0, .color = 0xcc79a7},
    [KERNEL_GEMMT] = {NAMES("gemmt"), 2, false, true, 1, 1, 0.25, 0.7, .color = 0x007a59},
    [KERNEL_SOLVE] = {NAMES("solve"), 2, false, true, 1, 1, 2, 0, .color = 0xf0e442,
                      .is_indivisible = true},
    [KERNEL_SET] = {NAMES("set"), 0, false, false, 0, 1, 0.5, 0, .color = 0xa85585},
    [KERNEL_REAL] = {NAMES("real"), 0, false, false, 0, 0, 0.5, 0, .color = 0x999999},
};

double kernel_count_flops(struct kernel_shape shape)
{
    const struct kernel *kernel = &kernels[shape.id];
    const int flop_count = shape.precision >= PRECISION_C
                               ? 6 * kernel->multiply_count + 2 * kernel->add_count
                               : kernel->multiply_count + kernel->add_count;
    const double k = kernel->input_count == 2 ? (double)shape.k : 1;
    return flop_count * (double)shape.m * (double)shape.n * k * (1 - shape.skipped);
}

double kernel_estimate_seconds(struct kernel_shape shape, struct kernel_rates rates)
{
    const struct kernel *kernel = &kernels[shape.id];
    const double m = (double)shape.m;
    const double n = (double)shape.n;
    /* A vector stays in cache. */
    const double elements = kernel->target_traffic * m * n * (1 - shape.skipped) +
                            kernel->input_traffic * (m + (n > 1 ? n : 0)) * (double)shape.k;
    return (kernel->is_compute_bound ? kernel_count_flops(shape) / rates.flops : 0) +
           elements * precision_get_bytes(shape.precision) / rates.bytes;
}
