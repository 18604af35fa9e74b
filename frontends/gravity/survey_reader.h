/* Reads a survey from a text file. */
#ifndef GRAVITY_SURVEY_READER_H
#define GRAVITY_SURVEY_READER_H

#include "frontends/gravity/survey.h"

/* Collective. Rank 0 reads the file, and prints an error if it cannot. */
bool survey_read(const struct survey_source *source, struct survey *survey);

#endif
