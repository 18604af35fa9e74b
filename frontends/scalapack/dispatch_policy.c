/* Forwards to ScaLAPACK the calls that are too small to amortize Toroid's overhead. */
#include "frontends/scalapack/dispatch_policy.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "frontends/scalapack/interposer.h"

/* Thresholds on toroid_estimate, in seconds on each rank, of which the largest that applies counts.
 * They are set for double precision, and other precisions follow the model. */
struct thresholds {
    const char *routine;
    double min_seconds;
    int thin_extent; /* a call with a smaller extent is thin */
    double min_thin_seconds;
    double min_panel_seconds; /* if an extent is at most one block, as in a factorization */
    double min_local_seconds; /* if the call may_be_local */
};

/* Each is rounded down, so that its boundary is served. */
constexpr double FLOPS_1E8 = 1.6666666e-3;
constexpr double COPY_1_MIB = 8.7381333e-5;
constexpr double GEMV_32_MIB = 1.1184810e-3;

/* The rows for gemm, gemv and add come from bench/drivers/sweep.py --random. The others are
 * conservative, and leave a factorization's panels to ScaLAPACK, which is also faster on few
 * vectors. The last row is the default. */
static const struct thresholds THRESHOLDS[] = {
    {"gemm", FLOPS_1E8, 48, 3 * FLOPS_1E8, 0, 0},
    {"syrk", FLOPS_1E8, 48, 10 * FLOPS_1E8, INFINITY, 0},
    {"herk", FLOPS_1E8, 48, 10 * FLOPS_1E8, INFINITY, 0},
    {"syr2k", FLOPS_1E8, 48, 10 * FLOPS_1E8, INFINITY, 0},
    {"her2k", FLOPS_1E8, 48, 10 * FLOPS_1E8, INFINITY, 0},
    {"symm", FLOPS_1E8, 48, INFINITY, INFINITY, 0},
    {"hemm", FLOPS_1E8, 48, INFINITY, INFINITY, 0},
    {"trmm", FLOPS_1E8, 48, INFINITY, INFINITY, 0},
    {"trsm", FLOPS_1E8, 48, INFINITY, INFINITY, 0},
    {"gemv", GEMV_32_MIB, 0, 0, 0, 0},
    {"add", COPY_1_MIB / 4, 49, 4 * COPY_1_MIB, 0, 16 * COPY_1_MIB},
    {"tradd", COPY_1_MIB, 49, 4 * COPY_1_MIB, 0, 16 * COPY_1_MIB},
    {nullptr, INFINITY, 0, 0, 0, 0},
};

/* Small blocks slow ScaLAPACK down, so that large operands are worth a matrix product whatever its
 * flops. Any row will do. With fewer terms, or larger blocks, Toroid loses as often as it wins. */
static const struct {
    int max_block, min_extent, min_k;
    double min_copy_seconds; /* for both factors and the result, on each rank */
} BLOCK_RULES[] = {{8, 16, 16, 4 * COPY_1_MIB}, {2, 1, 8, 16 * COPY_1_MIB}};

struct dispatch_policy make_dispatch_policy(const char *routine, toroid_precision precision)
{
    const toroid_cost cost = toroid_estimate(routine, precision, 1, 1, 1);
    struct dispatch_policy policy = {
        .thresholds = THRESHOLDS,
        .kind = ADDITION,
        .unit_flops = cost.flops,
        .unit_seconds = cost.memory_seconds,
        .copy_seconds = toroid_estimate("add", precision, 1, 1, 1).memory_seconds,
    };
    while (policy.thresholds->routine != nullptr &&
           strcmp(policy.thresholds->routine, routine) != 0) {
        policy.thresholds++;
    }
    if (strchr(toroid_get_routine_property(routine, TOROID_ROUTINE_SHAPE, 2), '1') != nullptr) {
        policy.kind = VECTOR_PRODUCT;
    } else if (cost.flops > 0) {
        policy.kind = MATRIX_PRODUCT;
        policy.unit_seconds = cost.arithmetic_seconds;
    }
    return policy;
}

static int get_min_extent(const struct dispatch_policy *policy, struct call_shape shape)
{
    const int extent = shape.m < shape.n ? shape.m : shape.n;
    return policy->kind != ADDITION && shape.k < extent ? shape.k : extent;
}

static bool reaches_thresholds(const struct dispatch_policy *policy, struct call_shape shape,
                               int ranks)
{
    const struct thresholds *row = policy->thresholds;
    const int min_extent = get_min_extent(policy, shape);
    const double k = policy->kind != ADDITION ? shape.k : 1;
    const double seconds = policy->unit_seconds * shape.m * shape.n * k / ranks;
    return seconds >= row->min_seconds &&
           (min_extent >= row->thin_extent || seconds >= row->min_thin_seconds) &&
           (min_extent > shape.block || seconds >= row->min_panel_seconds) &&
           (!shape.may_be_local || seconds >= row->min_local_seconds);
}

static bool matches_block_rule(const struct dispatch_policy *policy, struct call_shape shape,
                               int ranks)
{
    if (isinf(policy->thresholds->min_thin_seconds) &&
        get_min_extent(policy, shape) < policy->thresholds->thin_extent) {
        return false;
    }
    const double element_count = (double)shape.m * shape.n + ((double)shape.m + shape.n) * shape.k;
    for (size_t i = 0; i < sizeof BLOCK_RULES / sizeof *BLOCK_RULES; i++) {
        if (shape.block <= BLOCK_RULES[i].max_block && shape.k >= BLOCK_RULES[i].min_k &&
            get_min_extent(policy, shape) >= BLOCK_RULES[i].min_extent &&
            element_count * policy->copy_seconds >= BLOCK_RULES[i].min_copy_seconds * ranks) {
            return true;
        }
    }
    return false;
}

const char *get_fallback_reason(const struct dispatch_policy *policy, struct call_shape shape,
                                int ranks)
{
    if (interposer.always_handle) {
        return nullptr;
    }
    const bool is_matrix_product = policy->kind == MATRIX_PRODUCT;
    if (!reaches_thresholds(policy, shape, ranks) &&
        !(is_matrix_product && matches_block_rule(policy, shape, ranks))) {
        return "it is small";
    }
    const bool needs_workers =
        policy->kind == VECTOR_PRODUCT || (is_matrix_product && !interposer.has_device);
    return needs_workers && interposer.has_more_blas_threads
               ? "the program's BLAS has more threads than this StarPU has workers"
               : nullptr;
}

double count_flops(const struct dispatch_policy *policy, struct call_shape shape)
{
    return get_min_extent(policy, shape) > 0 ? policy->unit_flops * shape.m * shape.n * shape.k : 0;
}
