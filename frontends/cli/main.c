/* The toroid command: starts MPI and the library, and runs one command. */

#include <stdlib.h>

#include "frontends/cli/commands.h"
#include "frontends/cli/option_table.h"
#include "frontends/common/command_lines.h"
#include "frontends/common/console.h"
#include "frontends/common/saving.h"

static bool needs_context(const struct options *options)
{
    return options->command != COMMAND_PLAN && options->command != COMMAND_REPORT;
}

/* Collective. It must precede toroid_init, after which TOROID_TRACE is written even on failure. */
static bool check_trace_path(const struct options *options)
{
    const struct path_argument trace = get_trace_argument(options->trace);
    for (char *const *operand = options->operands; *operand != nullptr; operand++) {
        if (!check_distinct_files(trace, (struct path_argument){"the input", *operand})) {
            return false;
        }
    }
    return check_distinct_files(trace, (struct path_argument){"--add", options->addend}) &&
           check_distinct_files(trace, (struct path_argument){"-o", options->output});
}

static int run_command(const struct options *options)
{
    static int (*const handlers[])(toroid_context *, const struct options *) = {
        [COMMAND_MULTIPLY] = run_file_command,
        [COMMAND_TRANSPOSE] = run_file_command,
        [COMMAND_MATVEC] = run_file_command,
        [COMMAND_BENCH] = run_bench,
        [COMMAND_INFO] = run_info};
    if (!needs_context(options)) {
        return options->command == COMMAND_PLAN ? run_plan(options) : run_report(options);
    }
    if (FILE_CMDS >> options->command & 1 && !check_trace_path(options)) {
        return EXIT_FAILURE;
    }
    if (options->trace != nullptr) {
        unsetenv("TOROID_TRACE");
    }
    const toroid_status init_status = toroid_init_devices(MPI_COMM_WORLD, options->devices);
    if (get_exit_status(init_status) != EXIT_SUCCESS) {
        return init_status == TOROID_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
    }
    if (options->command != COMMAND_INFO) {
        warn_about_idle_cores(stderr);
    }
    toroid_context *context = nullptr;
    int status = EXIT_USAGE;
    if (toroid_context_create(MPI_COMM_WORLD, &options->context, &context) == TOROID_SUCCESS) {
        toroid_context_set_overlap(context, options->overlap);
        status = handlers[options->command](context, options);
    } else {
        /* The library's message starts with the option's name. */
        print_error("--%s", toroid_error_message());
    }
    toroid_context_destroy(context);
    return get_exit_status(toroid_finalize()) != EXIT_SUCCESS ? EXIT_FAILURE : status;
}

int main(int argc, char **argv)
{
    struct options options;
    const enum parse_result parse_result = parse_options(argc, argv, COMMAND_NONE, &options);
    /* MPI is slow to initialize, so the other commands use it only under mpirun. */
    const bool uses_mpi =
        (parse_result == PARSE_RUN && needs_context(&options)) || getenv("PMIX_RANK") != nullptr;
    if (uses_mpi) {
        start_mpi();
    }
    if (parse_result == PARSE_RUN && options.spec.traits & PREFERS_ONE_GRID_ROW &&
        options.context.grid_rows == 0 && options.context.torus_dimensions == 0) {
        options.context.grid_rows = 1;
        options.context.grid_columns = get_world_size();
    }
    install_cleanup_handlers();
    int status = EXIT_USAGE;
    if (check_command_lines(&(struct command_line){argc, argv, get_long_options()})) {
        status =
            flush_output(parse_result == PARSE_RUN ? run_command(&options)
                                                   : print_parse_result(parse_result, &options));
    }
    if (uses_mpi) {
        MPI_Finalize();
    }
    return status;
}
