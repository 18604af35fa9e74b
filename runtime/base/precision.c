/* Classifies, checks and promotes precisions. */
#include "runtime/base/precision.h"

#include <math.h>

enum precision precision_get_index(toroid_precision precision)
{
    enum precision index = PRECISION_S;
    while (index < PRECISION_COUNT && "sdcz"[index] != (int)precision) {
        index++;
    }
    return index;
}

bool precision_is_complex(toroid_precision precision)
{
    return precision == TOROID_COMPLEX_FLOAT || precision == TOROID_COMPLEX_DOUBLE;
}

bool precision_is_single(toroid_precision precision)
{
    return precision == TOROID_FLOAT || precision == TOROID_COMPLEX_FLOAT;
}

toroid_precision make_precision(bool is_single, bool is_complex)
{
    return (toroid_precision)("dszc"[is_single + 2 * is_complex]);
}

toroid_status check_precision(toroid_precision precision)
{
    return toroid_element_size(precision) > 0
               ? TOROID_SUCCESS
               : fail_argument("precision is %d; it must be 's', 'd', 'c' or 'z'", precision);
}

toroid_precision toroid_promote(toroid_precision x, toroid_precision y)
{
    return make_precision(precision_is_single(x) && precision_is_single(y),
                          precision_is_complex(x) || precision_is_complex(y));
}

int toroid_element_size(toroid_precision precision)
{
    return precision_get_bytes(precision_get_index(precision));
}

bool precision_overflows(toroid_precision precision, toroid_scalar value)
{
    return precision_is_single(precision) &&
           ((isfinite(value.real) && isinf((float)value.real)) ||
            (isfinite(value.imaginary) && isinf((float)value.imaginary)));
}
