/* Timed and verified execution of an operation. */
#ifndef FRONTENDS_CLI_EXECUTION_H
#define FRONTENDS_CLI_EXECUTION_H

#include "frontends/cli/operation.h"

struct run_result {
    double seconds; /* the maximum over the ranks */
    toroid_plan plan;
    bool checked;
    double error;
};

/* If `check` is set, fails if the error exceeds the tolerance. Returns an exit status. */
int execute_operation(const struct operation *operation, bool check, struct run_result *result);

/* These delimit what --trace records. If `status` is a failure, stop_trace just returns it. */
int start_trace(const struct operation *operation);
int stop_trace(const struct operation *operation, int status);

#endif
