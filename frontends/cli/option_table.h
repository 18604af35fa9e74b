/* The tables of commands and options, shared by the parser and the help. */
#ifndef FRONTENDS_CLI_OPTION_TABLE_H
#define FRONTENDS_CLI_OPTION_TABLE_H

#include <getopt.h>

#include "frontends/cli/command_id.h"
#include "frontends/cli/operation_table.h"

enum { ONE_OR_MORE = -1, ANY = 0 };

struct command_spec {
    const char *name, *operands, *summary;
    int operand_count;
    const char *operation; /* NULL if there is none, or the first operand selects it */
};

extern const struct command_spec commands[];

enum option_id {
    OUTPUT,
    SIZE,
    TRANS_A,
    TRANS_B,
    TRANS,
    SIDE,
    UPLO,
    DIAG,
    CONJUGATE,
    SHIFT,
    ALPHA,
    BETA,
    ADD,
    PRECISION,
    BLOCK,
    GRID,
    TO_BLOCK,
    TO_GRID,
    TORUS,
    METHOD,
    MEMORY_LIMIT,
    DEVICES,
    OVERLAP,
    TRACE,
    RANK_GFLOPS,
    LINK_GBYTES,
    LATENCY_US,
    SAME_ARRAY,
    IN_PLACE,
    REPEAT,
    MESSAGES,
    PROCESSOR,
    CHECK,
    JSON,
    HELP,
    SHOW_VERSION,
    OPTION_COUNT
};

/* Bit masks of the commands to which an option applies. */
enum {
    FILE_CMDS = 1 << COMMAND_MULTIPLY | 1 << COMMAND_TRANSPOSE | 1 << COMMAND_MATVEC,
    BENCH = 1 << COMMAND_BENCH,
    SIMULATE = 1 << COMMAND_SIMULATE,
    SIZE_CMDS = BENCH | 1 << COMMAND_PLAN | SIMULATE,
    RUN_CMDS = FILE_CMDS | BENCH,
    OP_CMDS = FILE_CMDS | SIZE_CMDS,
    INFO = 1 << COMMAND_INFO,
    GRID_CMDS = OP_CMDS | INFO,
    REPORT = 1 << COMMAND_REPORT,
    ALL_CMDS = GRID_CMDS | REPORT,

    FIRST_OPTION_CODE = 256, /* above the codes of short options */
};

struct option_spec {
    const char *name, *value, *help;
    unsigned commands;
    unsigned traits; /* that the operation must have */
};

extern const struct option_spec option_specs[OPTION_COUNT];

static inline bool option_applies(enum option_id id, const struct operation_spec *spec)
{
    return (option_specs[id].traits & ~spec->traits) == 0;
}

/* The table for getopt_long, which returns FIRST_OPTION_CODE + id for an option. */
const struct option *get_long_options(void);

#endif
