/* Usage errors in command lines, which make all ranks of a job fail together. */
#ifndef FRONTENDS_COMMON_COMMAND_LINES_H
#define FRONTENDS_COMMON_COMMAND_LINES_H

#include <getopt.h>

/* getopt_long's optstring in every command: -o is --output, and -h is --help. */
#define SHORT_OPTIONS ":o:h"

enum parse_result { PARSE_RUN, PARSE_HELP, PARSE_VERSION, PARSE_USAGE_ERROR };

struct command_line {
    int argc;
    char **argv;
    const struct option *long_options;
};

/* Stores the message, since under mpirun only one rank should print. Returns PARSE_USAGE_ERROR. */
[[gnu::format(printf, 1, 2)]] enum parse_result set_usage_error(const char *format, ...);

/* The same for the `code` ':' or '?' that getopt_long has just returned. */
enum parse_result set_getopt_error(int code, char **argv, const struct option *long_options);

/* Collective if MPI is initialized. Returns true on all ranks if none has a usage error, and all
 * have the same program, operands and options, apart from --devices. Otherwise prints one error. */
bool check_command_lines(const struct command_line *line);

#endif
