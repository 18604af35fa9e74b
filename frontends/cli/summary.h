/* Prints the result of an operation as one line or JSON object. */
#ifndef FRONTENDS_CLI_SUMMARY_H
#define FRONTENDS_CLI_SUMMARY_H

#include "frontends/cli/execution.h"

/* Collective. */
void print_summary(const struct operation *operation, const struct run_result *result);

#endif
