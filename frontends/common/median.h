/* The statistic that benchmarks report. */
#ifndef FRONTENDS_COMMON_MEDIAN_H
#define FRONTENDS_COMMON_MEDIAN_H

#include <stdint.h>
#include <stdlib.h>

static inline int compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* Sorts values in place. */
static inline double compute_median(double *values, int64_t count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

#endif
