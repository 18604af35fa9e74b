/* The command line. */
#ifndef FRONTENDS_CLI_OPTIONS_H
#define FRONTENDS_CLI_OPTIONS_H

#include <toroid.h>

#include "frontends/cli/command_id.h"
#include "frontends/cli/operation_table.h"
#include "frontends/common/command_lines.h"

enum { MAX_REPEATS = 1000000 };

struct options {
    enum command command;
    struct operation_spec spec; /* zero for a command without an operation */
    char *const *operands;      /* NULL-terminated */
    const char *output, *addend, *processor, *trace, *devices;
    toroid_transpose transpose[2];
    toroid_side side;
    toroid_uplo uplo;
    toroid_diag diag;
    toroid_scalar alpha, beta;
    double messages;
    toroid_precision precision; /* zero unless given */
    int64_t block, to_block, to_grid[2], repeat;
    int64_t size[3]; /* by spec.extents */
    int size_count;  /* the number of values in --size */
    toroid_options context;
    bool same_array, in_place, overlap, check, json;
};

/* Prints nothing, since under mpirun only one rank should. If implied is COMMAND_NONE, the first
 * operand selects the command. */
enum parse_result parse_options(int argc, char **argv, enum command implied,
                                struct options *options);

/* Prints the help for PARSE_HELP, and otherwise the version. Returns an exit status. */
int print_parse_result(enum parse_result parse_result, const struct options *options);

#endif
