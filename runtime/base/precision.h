/* Properties of the four precisions. */
#ifndef RUNTIME_BASE_PRECISION_H
#define RUNTIME_BASE_PRECISION_H

#include "algos/schedule/kernel.h"
#include "runtime/base/status.h"

/* PRECISION_COUNT if the value is not a precision. */
enum precision precision_get_index(toroid_precision precision);

bool precision_is_complex(toroid_precision precision);
bool precision_is_single(toroid_precision precision);
toroid_precision make_precision(bool is_single, bool is_complex);
toroid_status check_precision(toroid_precision precision);

/* Whether a finite part of the value would become infinite. */
bool precision_overflows(toroid_precision precision, toroid_scalar value);

#endif
