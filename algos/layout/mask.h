/* A band of a distributed array, such as a triangle. Locally its edges are staircases. */
#ifndef ALGOS_LAYOUT_MASK_H
#define ALGOS_LAYOUT_MASK_H

#include "algos/layout/axis.h"

enum triangle { TRIANGLE_NONE, TRIANGLE_LOWER, TRIANGLE_UPPER };

/* It selects the local elements whose indices on the two axes have row - column in `band`. */
struct mask {
    struct interval band;
    struct axis axis[2];
    int coordinate[2];
    bool has_real_diagonal; /* of an input; the diagonal must be an edge of the band */
};

constexpr int64_t MAX_BAND_WIDTH = INT64_C(1) << 61;
constexpr struct interval DIAGONAL_BAND = {0, 1};

static inline enum triangle get_opposite_triangle(enum triangle triangle)
{
    return triangle == TRIANGLE_LOWER ? TRIANGLE_UPPER : TRIANGLE_LOWER;
}

/* A strict triangle lacks the diagonal. TRIANGLE_NONE is the whole matrix. */
static inline struct interval get_triangle_band(enum triangle triangle, bool is_strict)
{
    return (struct interval){triangle == TRIANGLE_LOWER ? is_strict : -MAX_BAND_WIDTH,
                             triangle == TRIANGLE_UPPER ? !is_strict : MAX_BAND_WIDTH};
}

static inline struct mask mask_transpose(struct mask mask)
{
    return (struct mask){{1 - mask.band.end, 1 - mask.band.begin},
                         {mask.axis[1], mask.axis[0]},
                         {mask.coordinate[1], mask.coordinate[0]},
                         mask.has_real_diagonal};
}

/* The selected local indices on `dim`, at local index `other` of the other dim. Neither end
 * decreases as `other` grows. */
struct interval mask_get_range(const struct mask *mask, int dim, int64_t other);

enum coverage { COVERAGE_NONE, COVERAGE_PARTIAL, COVERAGE_FULL };

/* For a box of local rows and columns. COVERAGE_PARTIAL may also select nothing. */
enum coverage mask_get_coverage(const struct mask *mask, const struct interval *box);

/* The fraction of a nonempty box that is not selected, from a sample of its columns. */
double mask_estimate_skipped(const struct mask *mask, const struct interval *box);

#endif
