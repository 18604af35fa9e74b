/* Values on a regular grid: a field in mGal or depths in km. */
#ifndef GRAVITY_SURVEY_H
#define GRAVITY_SURVEY_H

#include <math.h>
#include <stdint.h>

#include "frontends/gravity/units.h"

enum { X, Y };
enum { MAX_POINTS = 1 << 24 };

/* Cells are numbered with x fastest. */
struct lattice {
    int64_t count[2];
    double origin[2], step[2]; /* the first centre, and the spacing */
};

struct survey {
    struct lattice lattice;
    enum unit unit; /* of lattice */
    double *values; /* in mGal or km */
};

struct survey_source {
    const char *path;
    bool has_depths; /* the values are depths, which must be positive, and not a field */
    enum unit unit;  /* from --units */
    double depth;    /* from --depth, in km */
};

static inline int64_t lattice_count_cells(const struct lattice *lattice)
{
    return lattice->count[X] * lattice->count[Y];
}

static inline double lattice_get_coordinate(const struct lattice *lattice, int axis, int64_t cell)
{
    const int64_t index = axis == X ? cell % lattice->count[X] : cell / lattice->count[X];
    const double coordinate = lattice->origin[axis] + lattice->step[axis] * (double)index;
    /* Rounding would otherwise leave a zero as 1e-17. */
    return fabs(coordinate) > 1e-9 * lattice->step[axis] ? coordinate : 0;
}

static inline struct lattice convert_lattice_to_km(const struct survey *survey)
{
    struct lattice lattice = survey->lattice;
    for (int axis = X; axis <= Y; axis++) {
        lattice.origin[axis] *= UNITS[survey->unit].scale;
        lattice.step[axis] *= UNITS[survey->unit].scale;
    }
    return lattice;
}

#endif
