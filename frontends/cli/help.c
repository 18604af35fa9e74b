/* Prints the help and the version. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/cli/option_table.h"
#include "frontends/cli/options.h"
#include "frontends/common/console.h"

/* Lists the operation called `name`, or all of them if it is NULL. */
static void print_operations(const char *name)
{
    printf("\n  %-14s%-8s%s\n", "OP", "SIZE", "Methods");
    struct operation_spec spec;
    for (int i = 0; get_operation_spec(i, &spec); i++) {
        if (name == nullptr || strcmp(name, spec.name) == 0) {
            printf("  %-12s  %-8s%s\n", spec.name, spec.size_format, spec.methods);
        }
    }
}

static void print_size_and_variant_help(void)
{
    puts(
        "\nIn MxNxK, op(A) is MxK and op(B) is KxN. In NxK, op(A) is NxK and the result is NxN.\n"
        "MxN is the size of the result if the operation has --side or no A, and otherwise of A.\n");
    for (int id = TRANS; id <= DIAG; id++) {
        printf("The option --%s applies to %s.\n", option_specs[id].name,
               list_operation_names(option_specs[id].traits));
    }
    puts("The values of --side, --uplo and --diag may be abbreviated to their BLAS letters.");
}

/* For COMMAND_NONE, lists the commands. */
static void print_help(enum command command)
{
    if (command == COMMAND_NONE) {
        puts("Usage: toroid COMMAND [OPTION...]\n"
             "Distributed dense linear algebra on StarPU and MPI, with or without mpirun.\n");
        for (int i = 0; i < COMMAND_NONE; i++) {
            printf("  %-9s%-18s%s\n", commands[i].name, commands[i].operands, commands[i].summary);
        }
        puts("\nSee 'toroid COMMAND --help' for its options, and 'toroid --version'.");
        return;
    }
    printf("Usage: toroid%c%s%s [OPTION...]\n%s.\n\n", command == COMMAND_SIMULATE ? '-' : ' ',
           commands[command].name, commands[command].operands, commands[command].summary);
    struct operation_spec spec = {.traits = ~0U};
    if (commands[command].operation != nullptr) {
        find_operation_spec(commands[command].operation, &spec);
    }
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (option_specs[id].commands >> command & 1 && option_applies(id, &spec)) {
            printf("  --%s %-*s%s\n", option_specs[id].name,
                   19 - (int)strlen(option_specs[id].name),
                   option_specs[id].value != nullptr ? option_specs[id].value : "",
                   option_specs[id].help);
        }
    }
    if (OP_CMDS >> command & 1) {
        print_operations(commands[command].operation);
    }
    if (SIZE_CMDS >> command & 1) {
        print_size_and_variant_help();
    }
    puts("\nThe exit status is 0 on success, 1 on failure, and 2 on a usage error.");
}

int print_parse_result(enum parse_result parse_result, const struct options *options)
{
    if (is_root_rank() && parse_result == PARSE_HELP) {
        print_help(options->command);
    } else if (is_root_rank()) {
        printf("%s %s\n", program_name, toroid_version());
    }
    return EXIT_SUCCESS;
}
