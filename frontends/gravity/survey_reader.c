/* Fits a regular grid to a file's points, and reports the points that do not lie on it. */
#include "frontends/gravity/survey_reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "frontends/common/console.h"
#include "frontends/common/median.h"
#include "frontends/gravity/points.h"
#include "frontends/gravity/scale.h"

/* As a fraction of the spacing: 2% for rounded coordinates, plus the error of the fit to them. */
static const double TOLERANCE = 0.025;

/* Counts the leading sorted values that are within `noise` of the first. */
static int64_t count_equal_values(const double *values, int64_t count, double noise)
{
    int64_t length = 1;
    while (length < count && values[length] - values[0] <= noise) {
        length++;
    }
    return length;
}

/* Compacts `values` to the sorted coordinates that many points share, so that outliers do not
 * affect the fit. Returns their count. */
static int64_t extract_grid_lines(double *values, int64_t count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    /* The largest gap, excluding both ends, is about one step. */
    double noise = 0;
    for (int64_t i = count / 8 + 1; i < count - count / 8; i++) {
        noise = fmax(noise, 2 * TOLERANCE * (values[i] - values[i - 1]));
    }
    int64_t max_length = 0;
    for (int64_t i = 0, length = 0; i < count; i += length) {
        length = count_equal_values(values + i, count - i, noise);
        max_length = length > max_length ? length : max_length;
    }
    int64_t line_count = 0;
    for (int64_t i = 0, length = 0; i < count; i += length) {
        length = count_equal_values(values + i, count - i, noise);
        if (2 * length >= max_length) {
            values[line_count++] = values[i + length / 2];
        }
    }
    return line_count;
}

/* Starts from the median gap, and refines it by least squares over the lines that match it. */
static void fit_lines(const double *lines, int64_t count, int axis, struct lattice *lattice)
{
    double *gaps = allocate_zeroed(count, sizeof *gaps);
    for (int64_t i = 1; i < count; i++) {
        gaps[i - 1] = lines[i] - lines[i - 1];
    }
    qsort(gaps, (size_t)count - 1, sizeof *gaps, compare_doubles);
    const double median_gap = gaps[(count - 2) / 2];
    free(gaps);
    /* The normal equations of coordinate against index, both relative to the middle line. */
    const int64_t middle = (count - 1) / 2;
    double sums[5] = {1, 0, 0, 0, 0};
    for (int direction = -1; direction <= 1; direction += 2) {
        double steps = 0;
        for (int64_t last = middle, i = middle + direction; i >= 0 && i < count; i += direction) {
            const double gap = (lines[i] - lines[last]) / median_gap;
            if (fabs(gap - round(gap)) <= 4 * TOLERANCE) {
                const double offset = lines[i] - lines[middle];
                steps += round(gap);
                last = i;
                const double terms[5] = {1, steps, steps * steps, offset, steps * offset};
                for (int term = 0; term < 5; term++) {
                    sums[term] += terms[term];
                }
            }
        }
    }
    const double determinant = sums[0] * sums[2] - sums[1] * sums[1];
    const double step =
        determinant > 0 ? (sums[0] * sums[4] - sums[1] * sums[3]) / determinant : median_gap;
    const double centre = lines[middle] + (sums[3] - step * sums[1]) / sums[0];
    lattice->step[axis] = step;
    lattice->origin[axis] = centre + step * round((lines[0] - centre) / step);
}

static double get_fractional_index(const struct lattice *lattice, int axis,
                                   const struct point *point)
{
    return (point->numbers[axis] - lattice->origin[axis]) / lattice->step[axis];
}

static bool fit_axis(const struct points *points, int axis, struct lattice *lattice)
{
    double *values = allocate_zeroed(points->count, sizeof *values);
    for (int64_t i = 0; i < points->count; i++) {
        values[i] = points->items[i].numbers[axis];
    }
    const int64_t line_count = extract_grid_lines(values, points->count);
    if (line_count >= 2) {
        fit_lines(values, line_count, axis, lattice);
    }
    const double bounds[2] = {values[0] - 1.5 * lattice->step[axis],
                              values[line_count - 1] + 1.5 * lattice->step[axis]};
    free(values);
    if (line_count < 2) {
        return !print_error("%s: a grid needs two or more values of %c", points->path, "xy"[axis]);
    }
    double index_range[2] = {0, 0};
    for (const struct point *point = points->items; point < points->items + points->count;
         point++) {
        const double index = get_fractional_index(lattice, axis, point);
        if (!(fabs(index - round(index)) <= TOLERANCE && fabs(index) <= (double)points->count) ||
            point->numbers[axis] < bounds[0] || point->numbers[axis] > bounds[1]) {
            return !print_error("%s:%" PRId64
                                ": the grid is irregular: %c = %.10g, but the others go "
                                "from %.10g in steps of %.10g",
                                points->path, point->line, "xy"[axis], point->numbers[axis],
                                lattice->origin[axis], lattice->step[axis]);
        }
        index_range[0] = fmin(index_range[0], round(index));
        index_range[1] = fmax(index_range[1], round(index));
    }
    lattice->origin[axis] += index_range[0] * lattice->step[axis];
    lattice->count[axis] = (int64_t)(index_range[1] - index_range[0]) + 1;
    return true;
}

struct cell_entry {
    int64_t cell;
    const struct point *point;
};

static int compare_cell_entries(const void *left, const void *right)
{
    const struct cell_entry *x = left;
    const struct cell_entry *y = right;
    return x->cell != y->cell ? (x->cell > y->cell) - (x->cell < y->cell)
                              : (x->point > y->point) - (x->point < y->point);
}

static bool check_cells(const struct points *points, const struct cell_entry *entries,
                        const struct lattice *lattice)
{
    for (int64_t i = 1; i < points->count; i++) {
        const struct point *point = entries[i].point;
        if (entries[i].cell == entries[i - 1].cell) {
            return !print_error("%s:%" PRId64
                                ": the point (%.10g, %.10g) is repeated from line %" PRId64,
                                points->path, point->line, point->numbers[X], point->numbers[Y],
                                entries[i - 1].point->line);
        }
    }
    int64_t cell = 0;
    while (cell < points->count && entries[cell].cell == cell) {
        cell++;
    }
    return cell == lattice_count_cells(lattice) ||
           !print_error(
               "%s:%" PRId64
               ": the point (%.10g, %.10g), which comes %s this one, is missing from the %" PRId64
               "x%" PRId64 " grid",
               points->path, entries[cell > 0 ? cell - 1 : 0].point->line,
               lattice_get_coordinate(lattice, X, cell), lattice_get_coordinate(lattice, Y, cell),
               cell > 0 ? "after" : "before", lattice->count[X], lattice->count[Y]);
}

static bool sort_into_cells(const struct points *points, struct survey *survey)
{
    const struct lattice *lattice = &survey->lattice;
    struct cell_entry *entries = allocate_zeroed(points->count, sizeof *entries);
    for (int64_t i = 0; i < points->count; i++) {
        const struct point *point = &points->items[i];
        entries[i] = (struct cell_entry){llround(get_fractional_index(lattice, X, point)) +
                                             lattice->count[X] *
                                                 llround(get_fractional_index(lattice, Y, point)),
                                         point};
    }
    qsort(entries, (size_t)points->count, sizeof *entries, compare_cell_entries);
    bool valid = check_cells(points, entries, lattice);
    survey->values = allocate_zeroed(points->count, sizeof(double));
    for (int64_t i = 0; i < points->count && valid; i++) {
        const double value = entries[i].point->numbers[2];
        survey->values[i] = value * points->value_scale;
        valid = !points->has_depths || survey->values[i] > 0 ||
                !print_error("%s:%" PRId64
                             ": the depth is %g, but depths are positive, counted downwards",
                             points->path, entries[i].point->line, value);
    }
    free(entries);
    return valid;
}

static bool read_file(const struct survey_source *source, struct survey *survey)
{
    struct points points = {source->path, source->has_depths, .coordinate_unit = source->unit};
    const bool valid = points_read(&points) && fit_axis(&points, X, &survey->lattice) &&
                       fit_axis(&points, Y, &survey->lattice) && sort_into_cells(&points, survey);
    free(points.items);
    survey->unit = points.coordinate_unit;
    if (!valid || !check_scale(source, survey)) {
        return false;
    }
    survey->unit = survey->unit != UNIT_UNSPECIFIED ? survey->unit : UNIT_KILOMETRE;
    return true;
}

bool survey_read(const struct survey_source *source, struct survey *survey)
{
    int valid = is_root_rank() && read_file(source, survey);
    MPI_Bcast(&valid, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (valid) {
        MPI_Bcast(&survey->lattice, sizeof survey->lattice, MPI_BYTE, 0, MPI_COMM_WORLD);
        MPI_Bcast(&survey->unit, sizeof survey->unit, MPI_BYTE, 0, MPI_COMM_WORLD);
        const int64_t count = lattice_count_cells(&survey->lattice);
        survey->values = is_root_rank() ? survey->values : allocate_zeroed(count, sizeof(double));
        MPI_Bcast(survey->values, (int)count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
    return valid;
}
