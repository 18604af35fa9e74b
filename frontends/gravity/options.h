/* The command line of toroid-gravity. */
#ifndef GRAVITY_OPTIONS_H
#define GRAVITY_OPTIONS_H

#include "frontends/gravity/inversion.h"

struct options {
    bool is_inversion, json;
    const char *input_path, *output_path, *image_path;
    int64_t example_extent; /* cells per dimension, or 0 without --example */
    double depth, contrast;
    enum unit unit; /* of the input's coordinates */
    toroid_precision precision;
    struct solver_options solver_options;
};

enum { CONTINUE_RUN = -1 };

/* Collective. Returns CONTINUE_RUN, or the exit status after printing help, version or an error. */
int parse_options(int argc, char **argv, struct options *options);

#endif
