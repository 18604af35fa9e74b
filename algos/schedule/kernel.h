/* The kernel table: what schedules, cost estimates and all implementations know of a kernel. */
#ifndef ALGOS_SCHEDULE_KERNEL_H
#define ALGOS_SCHEDULE_KERNEL_H

#include <stdint.h>

enum precision { PRECISION_S, PRECISION_D, PRECISION_C, PRECISION_Z, PRECISION_COUNT };

enum kernel_id {
    KERNEL_GEMM,   /* target = alpha a b + beta target */
    KERNEL_GEMV,   /* the same for n = 1 and k > 0 */
    KERNEL_NORMAL, /* target = a (a^H b), for an m by k matrix a and a contiguous vector b */
    KERNEL_PACK,   /* target = a */
    KERNEL_ADD,    /* target = alpha a + beta target */
    KERNEL_SCALE,  /* target = beta target */
    KERNEL_GEMMT,  /* GEMM with a mask */
    KERNEL_SOLVE,  /* target = alpha a^-1 b or alpha a b^-1; the other input may be the target */
    KERNEL_SET,    /* target = alpha + beta target */
    KERNEL_REAL,   /* target = its real part */
    KERNEL_COUNT
};

/* What a kernel's mask applies to, in that argument's own indices after its op. Outside it the
 * target is neither read nor written, a counts as zero whatever it holds, and b of GEMMT must hold
 * zeroes. SOLVE inverts the masked input, whose triangle is strict for a unit diagonal, and takes
 * the other without an op. */
enum masked_argument { MASKED_TARGET, MASKED_A, MASKED_B };

struct kernel {
    const char *names[PRECISION_COUNT];
    int input_count; /* it reads that many of a and b, and writes the target */
    bool is_copy;    /* it is indexed and split by run lists, and not by rectangles */
    bool is_compute_bound;
    /* For each element of the target and, with two inputs, each of the k terms. */
    int multiply_count, add_count;
    /* The cost of accessing an element of each array, relative to copying one. */
    double target_traffic, input_traffic;
    unsigned color;      /* in FxT traces */
    bool is_indivisible; /* it cannot be split at tile boundaries */
};

extern const struct kernel kernels[KERNEL_COUNT];

struct kernel_shape {
    enum kernel_id id;
    enum precision precision;
    int64_t m, n, k; /* the target is m by n */
    double skipped;  /* the fraction of the work that a mask removes */
};

/* Per second: flops in the shape's precision, and bytes copied. */
struct kernel_rates {
    double flops, bytes;
};

/* Of one core, in double precision. */
constexpr struct kernel_rates NOMINAL_RATES = {60e9, 12e9};

/* Zero for PRECISION_COUNT. */
static inline int precision_get_bytes(enum precision precision)
{
    static const int sizes[PRECISION_COUNT + 1] = {4, 8, 8, 16, 0};
    return sizes[precision];
}

double kernel_count_flops(struct kernel_shape shape);

/* The arithmetic time plus the memory traffic time. An infinite rate omits its term. Every estimate
 * in Toroid derives from this one. */
double kernel_estimate_seconds(struct kernel_shape shape, struct kernel_rates rates);

#endif
