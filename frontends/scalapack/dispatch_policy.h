/* Chooses between Toroid and ScaLAPACK for a call. The result is the same on all ranks. */
#ifndef FRONTENDS_SCALAPACK_DISPATCH_POLICY_H
#define FRONTENDS_SCALAPACK_DISPATCH_POLICY_H

#include <toroid.h>

/* A routine's thresholds, and the cost model's estimates for extents of 1, to which those for
 * larger extents are proportional. */
struct dispatch_policy {
    const struct thresholds *thresholds;
    enum { ADDITION, VECTOR_PRODUCT, MATRIX_PRODUCT } kind;
    double unit_flops;
    double unit_seconds; /* a matrix product's arithmetic, or the others' memory traffic */
    double copy_seconds; /* for one element */
};

struct dispatch_policy make_dispatch_policy(const char *routine, toroid_precision precision);

/* C is m by n, and op(A) has k columns. An addition ignores k and block. */
struct call_shape {
    int m, n, k;
    int block;         /* A's MB */
    bool may_be_local; /* ScaLAPACK may need no message at all, if the call is an addition */
};

/* Returns NULL if Toroid should handle the call, or else the fallback reason. */
const char *get_fallback_reason(const struct dispatch_policy *policy, struct call_shape shape,
                                int ranks);

/* Zero for an addition, and for negative extents. */
double count_flops(const struct dispatch_policy *policy, struct call_shape shape);

#endif
