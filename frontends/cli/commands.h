/* The commands. Each is collective, and returns the same exit status on all ranks. */
#ifndef FRONTENDS_CLI_COMMANDS_H
#define FRONTENDS_CLI_COMMANDS_H

#include "frontends/cli/options.h"

int run_file_command(toroid_context *context, const struct options *options);
int run_bench(toroid_context *context, const struct options *options);
int run_info(toroid_context *context, const struct options *options);

/* These take no context, since --torus need not match the job's ranks. */
int run_plan(const struct options *options);
int run_report(const struct options *options);

#endif
