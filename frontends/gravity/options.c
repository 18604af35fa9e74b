/* Parses and documents the options. */
#include "frontends/gravity/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/common/command_lines.h"
#include "frontends/common/console.h"
#include "frontends/common/values.h"

enum { MAX_EXAMPLE_EXTENT = 4096 };

static const char HELP[] =
    "Usage: toroid-gravity forward|invert FILE -o FILE [OPTION...]\n"
    "Model or invert the gravity of a density interface, alone or under mpirun.\n\n"
    "forward gives the gravity field of a density interface, and invert the interface of a field.\n"
    "Files have x, y and a value on each line, on a regular grid. The units are km and mGal,\n"
    "unless a header such as 'x_m y_m depth_m' gives others.\n\n"
    "  --output FILE           where to write x, y and the field or depth (also -o)\n"
    "  --depth KM              the interface's asymptotic depth; required\n"
    "  --density-contrast X    the lower layer's density minus the upper's, in g/cm^3; required\n"
    "  --units m|km            of x and y, if the header gives none (default km)\n"
    "  --example N             a synthetic NxN case; replaces FILE and the three options above\n"
    "  --picture FILE.svg      draw the field and the surface\n"
    "  --json                  report as one JSON object\n"
    "  --help, --version\n\n"
    "For invert:\n"
    "  --alpha X               the damping, in (mGal/km)^2 (default 0.5)\n"
    "  --tolerance X           the relative misfit at which to stop (default 0.002)\n"
    "  --inner-tolerance X     the same for each step's linear system (default 0.01)\n"
    "  --step X                the step length factor (default 1)\n"
    "  --max-iterations N      (default 100)\n"
    "  --jacobian single       or double, the default; single halves the memory\n\n"
    "The exit status is 0, 1 after a failure, or 2 after a usage error.\n";

static const struct option LONG_OPTIONS[] = {{"output", 1, nullptr, 'o'},
                                             {"depth", 1, nullptr, 'D'},
                                             {"density-contrast", 1, nullptr, 'C'},
                                             {"units", 1, nullptr, 'U'},
                                             {"example", 1, nullptr, 'E'},
                                             {"picture", 1, nullptr, 'P'},
                                             {"json", 0, nullptr, 'J'},
                                             {"help", 0, nullptr, 'h'},
                                             {"version", 0, nullptr, 'V'},
                                             {"alpha", 1, nullptr, 'A'},
                                             {"tolerance", 1, nullptr, 'T'},
                                             {"inner-tolerance", 1, nullptr, 'I'},
                                             {"step", 1, nullptr, 'S'},
                                             {"max-iterations", 1, nullptr, 'M'},
                                             {"jacobian", 1, nullptr, 'F'},
                                             {nullptr, 0, nullptr, 0}};

/* Accepts min < value <= max. */
static bool parse_in_range(const char *text, double min, double max, double *value)
{
    toroid_scalar scalar;
    const bool valid = parse_scalar(text, &scalar) && scalar.imaginary == 0;
    *value = scalar.real;
    return valid && *value > min && *value <= max;
}

/* Returns nullptr on success, and otherwise a description of the valid values. */
static const char *parse_solver_option(int code, const char *text,
                                       struct solver_options *solver_options)
{
    switch (code) {
    case 'A':
        return parse_in_range(text, -1e-300, 1e30, &solver_options->alpha) ? nullptr
                                                                           : "from 0 to 1e30";
    case 'T':
    case 'I':
        return parse_in_range(text, 0, nextafter(1, 0),
                              code == 'T' ? &solver_options->tolerance
                                          : &solver_options->inner_tolerance)
                   ? nullptr
                   : "between 0 and 1";
    case 'S':
        return parse_in_range(text, 0, 2, &solver_options->step_length) ? nullptr
                                                                        : "above 0 and at most 2";
    default:
        return parse_sizes(text, 1, 1000000, &solver_options->max_iterations, 1)
                   ? nullptr
                   : "from 1 to 1000000";
    }
}

static const char *parse_option_value(int code, const char *text, struct options *options)
{
    switch (code) {
    case 'o':
        options->output_path = text;
        return nullptr;
    case 'P':
        options->image_path = text;
        return has_suffix(text, ".svg") ? nullptr : "a name that ends in .svg";
    case 'D':
        return parse_in_range(text, 0, 6371, &options->depth) ? nullptr
                                                              : "above 0 and at most 6371, in km";
    case 'C':
        return parse_in_range(text, -25, 25, &options->contrast) && options->contrast != 0
                   ? nullptr
                   : "between -25 and 25 and not zero, in g/cm^3";
    case 'U':
        options->unit = parse_unit(text);
        if (options->unit == UNIT_DEGREE) {
            return "m or km; project degrees first";
        }
        return options->unit == UNIT_METRE || options->unit == UNIT_KILOMETRE ? nullptr : "m or km";
    case 'E':
        return parse_sizes(text, 2, MAX_EXAMPLE_EXTENT, &options->example_extent, 1)
                   ? nullptr
                   : "from 2 to 4096";
    case 'F':
        options->precision =
            text != nullptr && strcmp(text, "single") == 0 ? TOROID_FLOAT : TOROID_DOUBLE;
        return options->precision == TOROID_FLOAT ||
                       (text != nullptr && strcmp(text, "double") == 0)
                   ? nullptr
                   : "single or double";
    case 'J':
        options->json = true;
        return nullptr;
    default:
        return parse_solver_option(code, text, &options->solver_options);
    }
}

static enum parse_result parse_example_operands(int count, char **operands, struct options *options)
{
    if (count > 1) {
        return set_usage_error("--example %" PRId64 " takes no input file, but '%.200s' is given",
                               options->example_extent, operands[1]);
    }
    if (options->unit != UNIT_UNSPECIFIED) {
        return set_usage_error("--units %s does not apply to --example, which is in km",
                               get_unit_symbol(options->unit));
    }
    options->depth = options->depth > 0 ? options->depth : 5;
    options->contrast = options->contrast != 0 ? options->contrast : 0.2;
    return PARSE_RUN;
}

static enum parse_result parse_operands(int count, char **operands, struct options *options)
{
    if (count == 0) {
        return set_usage_error("no command given; use forward or invert");
    }
    if (strcmp(operands[0], "forward") != 0 && strcmp(operands[0], "invert") != 0) {
        return set_usage_error("'%.40s' is not a command; use forward or invert", operands[0]);
    }
    options->is_inversion = operands[0][0] == 'i';
    if (options->example_extent > 0) {
        return parse_example_operands(count, operands, options);
    }
    if (count != 2) {
        return set_usage_error("%s needs one input file or --example N, but got %d files",
                               operands[0], count - 1);
    }
    options->input_path = operands[1];
    if (options->depth == 0 || options->contrast == 0) {
        return set_usage_error("%s needs %s%s%s", operands[0],
                               options->depth == 0 ? "--depth KM" : "",
                               options->depth == 0 && options->contrast == 0 ? " and " : "",
                               options->contrast == 0 ? "--density-contrast X" : "");
    }
    return options->output_path != nullptr || options->image_path != nullptr
               ? PARSE_RUN
               : set_usage_error("%s needs -o FILE or --picture FILE.svg for its result",
                                 operands[0]);
}

static enum parse_result parse_arguments(int argc, char **argv, struct options *options)
{
    for (int code = 0, index = 0;
         (code = getopt_long(argc, argv, SHORT_OPTIONS, LONG_OPTIONS, &index)) != -1;) {
        if (code == 'h' || code == 'V') {
            return code == 'h' ? PARSE_HELP : PARSE_VERSION;
        }
        if (code == ':' || code == '?') {
            return set_getopt_error(code, argv, LONG_OPTIONS);
        }
        const char *expected = parse_option_value(code, optarg, options);
        if (expected != nullptr) {
            return set_usage_error("--%s '%.40s' is not valid; it must be %s",
                                   LONG_OPTIONS[index].name, optarg, expected);
        }
    }
    return parse_operands(argc - optind, argv + optind, options);
}

int parse_options(int argc, char **argv, struct options *options)
{
    *options =
        (struct options){.precision = TOROID_DOUBLE, .solver_options = DEFAULT_SOLVER_OPTIONS};
    const enum parse_result result = parse_arguments(argc, argv, options);
    if (!check_command_lines(&(struct command_line){argc, argv, LONG_OPTIONS})) {
        return EXIT_USAGE;
    }
    if (result == PARSE_HELP && is_root_rank()) {
        fputs(HELP, stdout);
    } else if (result == PARSE_VERSION && is_root_rank()) {
        printf("%s %s\n", program_name, toroid_version());
    }
    return result == PARSE_RUN ? CONTINUE_RUN : EXIT_SUCCESS;
}
