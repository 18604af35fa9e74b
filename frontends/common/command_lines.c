/* Reports invalid command lines. Those that differ between ranks are invalid too, since ranks that
 * make different collective calls hang. */
#include "frontends/common/command_lines.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/common/console.h"

static char usage_error[400]; /* empty if this rank's arguments are valid */

enum parse_result set_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(usage_error, sizeof usage_error, format, arguments);
    va_end(arguments);
    return PARSE_USAGE_ERROR;
}

enum parse_result set_getopt_error(int code, char **argv, const struct option *long_options)
{
    const char *argument = argv[optind - 1];
    if (code == ':') {
        return set_usage_error("%.40s needs a value", argument);
    }
    if (optopt == 0) {
        return set_usage_error("%.40s is not an option, or is an ambiguous abbreviation", argument);
    }
    /* Within a group such as -xy, `argument` is still the previous one, so its name must match. */
    const size_t length = strcspn(argument, "=");
    const bool has_value = strncmp(argument, "--", 2) == 0 && argument[length] == '=';
    for (const struct option *option = long_options; has_value && option->name != nullptr;
         option++) {
        if (option->val == optopt && strncmp(option->name, argument + 2, length - 2) == 0 &&
            option->has_arg == no_argument) {
            return set_usage_error("%.40s takes no value", argument);
        }
    }
    return set_usage_error("-%c is not an option", optopt);
}

/* Collective. Returns the lowest rank on which condition holds, or -1. */
static int find_first_rank(bool condition)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    rank = condition ? rank : get_world_size();
    MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return rank < get_world_size() ? rank : -1;
}

/* Collective. Returns an allocated copy of root's text. */
static char *broadcast_string(const char *text, int root)
{
    int size = (int)strlen(text) + 1;
    MPI_Bcast(&size, 1, MPI_INT, root, MPI_COMM_WORLD);
    char *copy = allocate_zeroed(size, 1);
    snprintf(copy, size, "%s", text);
    MPI_Bcast(copy, size, MPI_CHAR, root, MPI_COMM_WORLD);
    return copy;
}

static void append_word(char **text, const char *prefix, const char *word)
{
    const size_t length = strlen(*text);
    *text = resize_array(*text, length + strlen(prefix) + strlen(word) + 1, 1);
    stpcpy(stpcpy(*text + length, prefix), word);
}

/* Sets values[i] to the last value of long_options[i]; to "" for a flag. Leaves optind at the first
 * operand. */
static void collect_values(const struct command_line *line, int option_count, const char **values)
{
    optind = 0;
    for (int code = 0; (code = getopt_long(line->argc, line->argv, SHORT_OPTIONS,
                                           line->long_options, nullptr)) != -1;) {
        const char *long_name = code == 'o' ? "output" : (code == 'h' ? "help" : "");
        for (int i = 0; i < option_count; i++) {
            const struct option *option = &line->long_options[i];
            if (option->val == code || strcmp(option->name, long_name) == 0) {
                values[i] = option->has_arg != no_argument ? optarg : "";
            }
        }
    }
}

/* Returns an allocated string that does not depend on the options' order or abbreviation. */
static char *format_command_line(const struct command_line *line)
{
    int option_count = 0;
    while (line->long_options[option_count].name != nullptr) {
        option_count++;
    }
    const char **values = allocate_zeroed(option_count, sizeof *values);
    collect_values(line, option_count, values);
    char *text = allocate_zeroed(1, 1);
    append_word(&text, "", program_name);
    for (int i = optind; i < line->argc; i++) {
        append_word(&text, " ", line->argv[i]);
    }
    for (int i = 0; i < option_count; i++) {
        if (values[i] != nullptr && strcmp(line->long_options[i].name, "devices") != 0) {
            append_word(&text, " --", line->long_options[i].name);
            append_word(&text, values[i][0] != '\0' ? " " : "", values[i]);
        }
    }
    free(values);
    return text;
}

static bool check_usage_errors(void)
{
    const int failed_rank = find_first_rank(usage_error[0] != '\0');
    if (failed_rank < 0) {
        return true;
    }
    char *message = broadcast_string(usage_error, failed_rank);
    if (find_first_rank(usage_error[0] == '\0') < 0) {
        print_usage_error(message);
    } else {
        print_error("rank %d: %s", failed_rank, message);
    }
    free(message);
    return false;
}

static bool check_equality(const struct command_line *line)
{
    char *local = format_command_line(line);
    char *expected = broadcast_string(local, 0);
    const int differing_rank = find_first_rank(strcmp(local, expected) != 0);
    if (differing_rank >= 0) {
        char *actual = broadcast_string(local, differing_rank);
        print_error(
            "the ranks' command lines may differ only in --devices, but rank 0 has '%.1000s' "
            "and rank %d has '%.1000s'",
            expected, differing_rank, actual);
        free(actual);
    }
    free(expected);
    free(local);
    return differing_rank < 0;
}

bool check_command_lines(const struct command_line *line)
{
    if (get_world_size() > 1) {
        return check_usage_errors() && check_equality(line);
    }
    if (usage_error[0] != '\0') {
        print_usage_error(usage_error);
    }
    return usage_error[0] == '\0';
}
