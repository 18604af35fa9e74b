/* The x, y, value rows of a text file, in the file's order. */
#ifndef GRAVITY_POINTS_H
#define GRAVITY_POINTS_H

#include "frontends/gravity/survey.h"

struct point {
    double numbers[3];
    int64_t line;
};

struct points {
    const char *path;
    bool has_depths;           /* the values are depths, not a field */
    enum unit coordinate_unit; /* on input from --units; on output also from the header */
    double value_scale;        /* converts the values to km or mGal */
    struct point *items;
    int64_t count;
};

/* Prints an error and returns false on failure. The caller frees `items` in either case. */
bool points_read(struct points *points);

#endif
