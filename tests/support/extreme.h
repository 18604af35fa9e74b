/* Random problems with extreme aspect ratios and block pairs, offsets and differing grids. */
#ifndef TESTS_SUPPORT_EXTREME_H
#define TESTS_SUPPORT_EXTREME_H

#include "algos/schedule/plan.h"

/* Log-uniform from 1 to `max`. */
int64_t draw_magnitude(uint64_t *rng, int64_t max);

struct routine_method {
    const struct routine *routine;
    const struct method *method;
};

/* Enumerates each routine's methods, except where a symmetric one has the same. Zero past the last.
 */
struct routine_method get_routine_method(int index);

/* Returns a problem of the routine that suits the method. `sizes` is indexed by enum dimension. */
struct problem draw_problem(uint64_t *rng, struct routine_method kind, const int64_t *sizes);

/* The same with one dimension of `length`, and the others of at most 8. */
struct problem draw_thin_problem(uint64_t *rng, struct routine_method kind, int64_t length);

#endif
