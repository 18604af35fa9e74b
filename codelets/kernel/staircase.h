/* Evaluates mask_get_range at increasing indices, without its divisions. */
#ifndef CODELETS_KERNEL_STAIRCASE_H
#define CODELETS_KERNEL_STAIRCASE_H

#include "codelets/kernel/kernel_call.h"

/* One of a coordinate's elements on an axis. */
struct axis_cursor {
    int64_t local, index;
    int64_t run_length; /* the consecutive indices that the coordinate owns from `index` on */
    int64_t block, gap; /* the length of later runs, and the distance between two */
};

struct staircase {
    struct axis_cursor other, begin, end;
    struct interval band;
    int64_t size;
    int64_t origin, other_origin;
};

/* For ranges on `dim` of the call's masked argument, from index `other` of its other dim on. */
struct staircase staircase_make(const struct kernel_call *call, int dim, int64_t other);

/* The selected indices, which can exceed the call's. `other` must not decrease from call
 * to call. Neither end of the result does. */
struct interval staircase_get_range(struct staircase *staircase, int64_t other);

#endif
