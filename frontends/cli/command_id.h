/* The identifiers of the commands. */
#ifndef FRONTENDS_CLI_COMMAND_ID_H
#define FRONTENDS_CLI_COMMAND_ID_H

enum command {
    COMMAND_MULTIPLY,
    COMMAND_TRANSPOSE,
    COMMAND_MATVEC,
    COMMAND_BENCH,
    COMMAND_PLAN,
    COMMAND_REPORT,
    COMMAND_INFO,
    COMMAND_NONE,
    COMMAND_SIMULATE /* the separate program toroid-simulate */
};

#endif
