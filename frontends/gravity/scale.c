/* Detects lengths in the wrong unit, which would otherwise give a wrong result without an error. */
#include "frontends/gravity/scale.h"

#include "frontends/common/console.h"

/* Limits on spacing / depth. A cell is a point mass, which at the maximum overstates the field of a
 * slab 16 times. The minimum applies only to a grid that is also narrower than the depth. */
static constexpr double MAX_SPACING_RATIO = 10;
static constexpr double MIN_SPACING_RATIO = 0.01;

/* Below this spacing / depth, coordinates in the range of longitude and latitude are degrees. */
static constexpr double MAX_DEGREE_SPACING_RATIO = 0.02;

/* Above any easting in km, also with a zone number as its prefix. */
static constexpr double MAX_COORDINATE_KM = 2e5;

/* How far all the depths in a file may be from --depth, as a factor. */
static constexpr double MAX_DEPTH_RATIO = 100;

/* Each is the larger of its values for x and y, in km. */
struct grid_scale {
    double spacing, extent;
};

static double get_max_coordinate(const struct lattice *lattice, int axis)
{
    return fmax(fabs(lattice->origin[axis]),
                fabs(lattice_get_coordinate(lattice, axis, lattice_count_cells(lattice) - 1)));
}

static struct grid_scale measure_grid(const struct survey *survey)
{
    const struct lattice lattice = convert_lattice_to_km(survey);
    return (struct grid_scale){fmax(lattice.step[X], lattice.step[Y]),
                               fmax(lattice.step[X] * (double)lattice.count[X],
                                    lattice.step[Y] * (double)lattice.count[Y])};
}

/* For a file without a stated unit. */
static bool check_assumed_km(const struct survey_source *source, const struct survey *survey)
{
    const double x = get_max_coordinate(&survey->lattice, X);
    const double y = get_max_coordinate(&survey->lattice, Y);
    const double spacing = measure_grid(survey).spacing;
    if (fmin(x, y) <= 90 && fmax(x, y) <= 360 &&
        spacing < MAX_DEGREE_SPACING_RATIO * source->depth) {
        return !print_error(
            "%s: the spacing of %.6g km is too fine for --depth %g km, so x and y are "
            "probably in degrees; project them to m or km, or pass --units km if "
            "they are in km",
            source->path, spacing, source->depth);
    }
    return fmax(x, y) <= MAX_COORDINATE_KM ||
           !print_error(
               "%s: %c reaches %.10g km, so x and y are probably in metres; pass --units m, "
               "or --units km if they are in km (--depth %g is in km)",
               source->path, x > y ? 'x' : 'y', fmax(x, y), source->depth);
}

static bool check_spacing(const struct survey_source *source, const struct survey *survey)
{
    const struct grid_scale scale = measure_grid(survey);
    const bool too_coarse = scale.spacing > MAX_SPACING_RATIO * source->depth;
    const bool too_fine =
        scale.spacing < MIN_SPACING_RATIO * source->depth && scale.extent < source->depth;
    if (survey->unit == UNIT_UNSPECIFIED && !too_coarse && !check_assumed_km(source, survey)) {
        return false;
    }
    if (!too_coarse && !too_fine) {
        return true;
    }
    const enum unit unit = survey->unit != UNIT_UNSPECIFIED ? survey->unit : UNIT_KILOMETRE;
    const char *advice = "the unit of x and y or of --depth is probably wrong";
    if (too_coarse && unit == UNIT_KILOMETRE) {
        advice = "x and y are probably in metres; pass --units m, or name the columns x_m and y_m";
    } else if (too_fine && unit != UNIT_KILOMETRE) {
        advice = "x and y are probably in km; pass --units km, or name the columns x_km and y_km";
    } else if (too_fine) {
        advice = "the unit is probably wrong; give --depth in km, and project degrees to m or km";
    }
    return !print_error("%s: the spacing of %.6g %s is too %s for --depth %g km: %s", source->path,
                        scale.spacing / UNITS[unit].scale, get_unit_symbol(unit),
                        too_coarse ? "coarse" : "fine", source->depth, advice);
}

static bool check_depths(const struct survey_source *source, const struct survey *survey)
{
    double min_depth = INFINITY;
    double max_depth = 0;
    for (int64_t i = 0; i < lattice_count_cells(&survey->lattice); i++) {
        min_depth = fmin(min_depth, survey->values[i]);
        max_depth = fmax(max_depth, survey->values[i]);
    }
    return (min_depth <= MAX_DEPTH_RATIO * source->depth &&
            max_depth >= source->depth / MAX_DEPTH_RATIO) ||
           !print_error(
               "%s: the depths are from %.6g to %.6g km, but --depth is %g km: the unit is "
               "probably wrong; give both in km, or name a column of metres depth_m",
               source->path, min_depth, max_depth, source->depth);
}

bool check_scale(const struct survey_source *source, const struct survey *survey)
{
    return check_spacing(source, survey) && (!source->has_depths || check_depths(source, survey));
}
