/* Element access for any precision, for comparing kernels with reference loops. */
#ifndef TESTS_SUPPORT_VALUES_H
#define TESTS_SUPPORT_VALUES_H

#include <complex.h>

#include "codelets/kernel/kernel_call.h"
#include "tests/support/rng.h"

static inline bool is_complex(enum precision precision)
{
    return precision == PRECISION_C || precision == PRECISION_Z;
}

static inline size_t get_real_size(enum precision precision)
{
    return precision == PRECISION_S || precision == PRECISION_C ? sizeof(float) : sizeof(double);
}

static inline size_t get_element_size(enum precision precision)
{
    return get_real_size(precision) << is_complex(precision);
}

static inline double complex get_element(enum precision precision, const void *array, int64_t index)
{
    double parts[2] = {0, 0};
    for (int part = 0; part <= is_complex(precision); part++) {
        const int64_t offset = (index << is_complex(precision)) + part;
        /* NOLINTBEGIN(clang-analyzer-security.ArrayBound): the sanitized runs check the indices. */
        parts[part] = get_real_size(precision) == sizeof(float) ? ((const float *)array)[offset]
                                                                : ((const double *)array)[offset];
        /* NOLINTEND(clang-analyzer-security.ArrayBound) */
    }
    return parts[0] + I * parts[1];
}

static inline void set_element(enum precision precision, void *array, int64_t index,
                               double complex value)
{
    for (int part = 0; part <= is_complex(precision); part++) {
        const int64_t offset = (index << is_complex(precision)) + part;
        const double scalar = part == 0 ? creal(value) : cimag(value);
        if (get_real_size(precision) == sizeof(float)) {
            ((float *)array)[offset] = (float)scalar;
        } else {
            ((double *)array)[offset] = scalar;
        }
    }
}

/* A small Gaussian integer, so that arithmetic is exact in any order. */
static inline double complex draw_small_value(uint64_t *rng, enum precision precision)
{
    const double real = random_int(rng, -3, 3);
    return real + I * (double)(is_complex(precision) ? random_int(rng, -3, 3) : 0);
}

#endif
