/* Integer arithmetic that saturates instead of overflowing. */
#ifndef ALGOS_LAYOUT_SATURATING_H
#define ALGOS_LAYOUT_SATURATING_H

#include <stdckdint.h>
#include <stdint.h>

/* Returns x y for nonnegative factors, or INT64_MAX if that is not representable. */
static inline int64_t multiply_saturating(int64_t x, int64_t y)
{
    int64_t product = 0;
    return ckd_mul(&product, x, y) ? INT64_MAX : product;
}

#endif
