/* The files that a run writes. */
#ifndef GRAVITY_RESULTS_H
#define GRAVITY_RESULTS_H

#include "frontends/common/saving.h"
#include "frontends/gravity/survey.h"

struct results {
    struct lattice lattice;
    enum unit unit; /* of lattice */
    const double *field, *depths;
    double reference_depth; /* the asymptotic depth */
    bool is_inversion;      /* the table has the depths, not the field */
    char separator;
};

/* Their `content` is a struct results. */
writer write_table, write_image;

#endif
