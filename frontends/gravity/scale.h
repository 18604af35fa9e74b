/* Checks that a survey's lengths are plausible in the unit that they were read in. */
#ifndef GRAVITY_SCALE_H
#define GRAVITY_SCALE_H

#include "frontends/gravity/survey.h"

/* Returns false, with an error that names the likely unit, if the spacing, coordinates or depths do
 * not fit source->depth. survey->unit is UNIT_UNSPECIFIED if km is only assumed. */
bool check_scale(const struct survey_source *source, const struct survey *survey);

#endif
