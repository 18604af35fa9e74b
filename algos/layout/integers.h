/* Integer arithmetic that layouts and schedules share. */
#ifndef ALGOS_LAYOUT_INTEGERS_H
#define ALGOS_LAYOUT_INTEGERS_H

#include <stdint.h>

static inline int64_t min64(int64_t x, int64_t y)
{
    return x < y ? x : y;
}

static inline int64_t max64(int64_t x, int64_t y)
{
    return x > y ? x : y;
}

static inline int64_t ceil_div(int64_t count, int64_t divisor)
{
    return count / divisor + (count % divisor != 0);
}

static inline int64_t round_up(int64_t count, int64_t multiple)
{
    return ceil_div(count, multiple) * multiple;
}

static inline int64_t gcd64(int64_t x, int64_t y)
{
    while (y != 0) {
        const int64_t rest = x % y;
        x = y;
        y = rest;
    }
    return x;
}

/* For a positive `value`. */
static inline int floor_log2(int64_t value)
{
    return 63 - __builtin_clzll((uint64_t)value);
}

/* The nonnegative remainder. */
static inline int floor_mod(int64_t value, int length)
{
    return (int)((value % length + length) % length);
}

#endif
