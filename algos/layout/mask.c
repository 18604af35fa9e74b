/* Converts a band to ranges of local indices. */
#include "algos/layout/mask.h"

#include "algos/layout/grid.h"
#include "algos/layout/integers.h"

static int64_t get_index(const struct mask *mask, int dim, int64_t local)
{
    return axis_get_global_index(&mask->axis[dim], mask->coordinate[dim], local);
}

static int64_t get_local(const struct mask *mask, int dim, int64_t index)
{
    const struct axis *axis = &mask->axis[dim];
    return axis_get_local_index(axis, mask->coordinate[dim], max64(0, min64(axis->size, index)));
}

struct interval mask_get_range(const struct mask *mask, int dim, int64_t other)
{
    const int64_t index = get_index(mask, !dim, other);
    const struct interval band = mask->band;
    return (struct interval){
        get_local(mask, dim, index + (dim == ROWS ? band.begin : 1 - band.end)),
        get_local(mask, dim, index + (dim == ROWS ? band.end : 1 - band.begin))};
}

enum coverage mask_get_coverage(const struct mask *mask, const struct interval *box)
{
    if (interval_length(box[ROWS]) <= 0 || interval_length(box[COLUMNS]) <= 0) {
        return COVERAGE_NONE;
    }
    const int64_t min =
        get_index(mask, ROWS, box[ROWS].begin) - get_index(mask, COLUMNS, box[COLUMNS].end - 1);
    const int64_t max =
        get_index(mask, ROWS, box[ROWS].end - 1) - get_index(mask, COLUMNS, box[COLUMNS].begin);
    if (max < mask->band.begin || min >= mask->band.end) {
        return COVERAGE_NONE;
    }
    return min >= mask->band.begin && max < mask->band.end ? COVERAGE_FULL : COVERAGE_PARTIAL;
}

double mask_estimate_skipped(const struct mask *mask, const struct interval *box)
{
    /* A prime, so that the sample does not fall at one offset in every block. */
    constexpr int64_t MAX_SAMPLES = 31;
    const int64_t width = interval_length(box[COLUMNS]);
    const int64_t count = min64(MAX_SAMPLES, width);
    int64_t selected = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t column = box[COLUMNS].begin + width * (2 * i + 1) / (2 * count);
        selected +=
            interval_length(intersect_intervals(box[ROWS], mask_get_range(mask, ROWS, column)));
    }
    return 1 - (double)selected / (double)count / (double)interval_length(box[ROWS]);
}
