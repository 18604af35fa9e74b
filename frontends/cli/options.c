/* Parses the options, and checks them against one another. */
#include "frontends/cli/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/cli/option_table.h"
#include "frontends/cli/variant.h"
#include "frontends/common/values.h"

static bool parse_grid(const char *text, struct options *options)
{
    int64_t sizes[2] = {0, 0};
    const bool valid = parse_sizes(text, 1, INT_MAX, sizes, 2) == 2;
    options->context.grid_rows = (int)sizes[0];
    options->context.grid_columns = (int)sizes[1];
    return valid;
}

/* Returns the field that stores a string-valued option, or nullptr for other options. */
static const char **get_string_field(enum option_id id, struct options *options)
{
    const char **fields[OPTION_COUNT] = {
        [OUTPUT] = &options->output,       [ADD] = &options->addend,
        [PROCESSOR] = &options->processor, [METHOD] = &options->context.method,
        [DEVICES] = &options->devices,     [TRACE] = &options->trace};
    return fields[id];
}

static bool parse_value(enum option_id id, const char *text, struct options *options)
{
    if (get_string_field(id, options) != nullptr) {
        *get_string_field(id, options) = text;
        return id != TRACE || text[0] != '\0';
    }
    switch (id) {
    case OVERLAP:
        return parse_switch(text, &options->overlap);
    case TRANS_A:
    case TRANS_B:
    case TRANS:
        options->transpose[id == TRANS_B] = (toroid_transpose)parse_letter(text, "NTC");
        return options->transpose[id == TRANS_B] != 0;
    case SIDE:
        options->side = (toroid_side)parse_variant_letter(id, text);
        return options->side != 0;
    case UPLO:
        options->uplo = (toroid_uplo)parse_variant_letter(id, text);
        return options->uplo != 0;
    case DIAG:
        options->diag = (toroid_diag)parse_variant_letter(id, text);
        return options->diag != 0;
    case PRECISION:
        options->precision = (toroid_precision)parse_letter(text, "sdcz");
        return options->precision != 0;
    case ALPHA:
    case SHIFT:
    case BETA:
        return parse_scalar(text, id == BETA ? &options->beta : &options->alpha);
    case MEMORY_LIMIT:
        return parse_bytes(text, &options->context.memory_limit);
    case RANK_GFLOPS:
        return parse_positive(text, &options->context.rank_gflops);
    case LINK_GBYTES:
        return parse_positive(text, &options->context.link_gbytes);
    case MESSAGES:
        return parse_positive(text, &options->messages);
    case LATENCY_US:
        return parse_positive(text, &options->context.latency_us);
    case BLOCK:
    case TO_BLOCK:
        return parse_sizes(text, 1, INT_MAX, id == BLOCK ? &options->block : &options->to_block,
                           1) == 1;
    case TO_GRID:
        return parse_sizes(text, 1, INT_MAX, options->to_grid, 2) == 2;
    case REPEAT:
        return parse_sizes(text, 1, MAX_REPEATS, &options->repeat, 1) == 1;
    case SIZE:
        options->size_count = parse_sizes(text, 0, INT64_MAX, options->size, 3);
        return options->size_count > 0;
    case GRID:
        return parse_grid(text, options);
    case TORUS:
        return parse_torus(text, &options->context);
    default:
        return true;
    }
}

/* operands holds the arguments after the command's name. */
static enum parse_result parse_operands(int count, char **operands, struct options *options)
{
    const char *name = commands[options->command].name;
    const int declared = commands[options->command].operand_count;
    const int expected = declared != ONE_OR_MORE ? declared : count + (count == 0);
    if (count != expected) {
        return set_usage_error("too %s arguments for 'toroid%c%s%s': got %d, expected %d",
                               count < expected ? "few" : "many",
                               options->command == COMMAND_SIMULATE ? '-' : ' ', name,
                               commands[options->command].operands, count, expected);
    }
    options->operands = operands;
    const char *operation =
        SIZE_CMDS >> options->command & 1 ? operands[0] : commands[options->command].operation;
    return operation == nullptr || find_operation_spec(operation, &options->spec)
               ? PARSE_RUN
               : set_usage_error("'%.40s' is not an operation of %s; use one of %s", operation,
                                 name, list_operation_names(ANY));
}

static enum parse_result check_applicable(const char *const *values, struct options *options)
{
    const char *command = commands[options->command].name;
    const struct operation_spec *spec = &options->spec;
    const char *subject = SIZE_CMDS >> options->command & 1 ? spec->name : command;
    for (int id = 0; id < OPTION_COUNT; id++) {
        const bool for_command = option_specs[id].commands >> options->command & 1;
        if (values[id] && (!for_command || !option_applies(id, spec))) {
            return set_usage_error("--%s does not apply to %s", option_specs[id].name,
                                   for_command ? subject : command);
        }
    }
    if (values[METHOD] && operation_lacks_method(spec, options->context.method)) {
        return set_usage_error("--method %s does not apply to %s; use one of auto, %s",
                               options->context.method, subject, spec->methods);
    }
    return PARSE_RUN;
}

/* Unless the operation is compute-bound, two values give the stored shape of the main operand, and
 * not that of op(operand). */
static void order_extents(struct options *options)
{
    const struct operation_spec *spec = &options->spec;
    const int index = spec->main_operand;
    const bool transposed = index != INDEX_C && options->transpose[index] != TOROID_NO_TRANSPOSE;
    if ((spec->traits & IS_COMPUTE_BOUND) == 0 && strlen(spec->extents) == 2 &&
        spec->shapes[index][transposed] != spec->extents[0]) {
        const int64_t rows = options->size[0];
        options->size[0] = options->size[1];
        options->size[1] = rows;
    }
}

static enum parse_result resolve_size(const char *const *values, struct options *options)
{
    int64_t *size = options->size;
    const char *size_format = options->spec.size_format;
    const int count = options->size_count;
    if (count != 1 && count != (int)(strlen(size_format) + 1) / 2) {
        return set_usage_error("%s %s needs --size %s%s%.60s", commands[options->command].name,
                               options->spec.name, size_format, count > 0 ? ", not " : "",
                               count > 0 ? values[SIZE] : "");
    }
    for (int i = count; i < 3; i++) {
        size[i] = size[i - 1];
    }
    if (values[IN_PLACE] && size[0] != size[1]) {
        return set_usage_error("--in-place needs a square --size, not %.60s", values[SIZE]);
    }
    const enum option_id layout_id = values[TO_BLOCK] ? TO_BLOCK : TO_GRID;
    if (values[IN_PLACE] && values[layout_id]) {
        return set_usage_error("--in-place keeps the layout, so --%s %.40s does not apply",
                               option_specs[layout_id].name, values[layout_id]);
    }
    order_extents(options);
    if (options->spec.traits & DOUBLES_BLOCK && !values[TO_BLOCK] && !values[TO_GRID]) {
        options->to_block = 2 * (values[BLOCK] ? options->block : 64);
    }
    return PARSE_RUN;
}

static enum parse_result check_scalars(const char *const *values, struct options *options)
{
    if (FILE_CMDS >> options->command & 1 && !values[ADD] &&
        (options->beta.real != 0 || options->beta.imaginary != 0)) {
        return set_usage_error("--beta %.40s needs --add FILE, the matrix that it scales",
                               values[BETA]);
    }
    const enum option_id alpha_id = values[SHIFT] ? SHIFT : ALPHA;
    const enum option_id complex_id = options->alpha.imaginary != 0 ? alpha_id : BETA;
    if ((options->alpha.imaginary != 0 || options->beta.imaginary != 0) &&
        (options->precision == TOROID_FLOAT || options->precision == TOROID_DOUBLE)) {
        return set_usage_error("--%s %.40s is complex, but --precision %c is real",
                               option_specs[complex_id].name, values[complex_id],
                               options->precision);
    }
    return PARSE_RUN;
}

static enum parse_result resolve_options(const char *const *values, struct options *options)
{
    const enum command command = options->command;
    if (check_applicable(values, options) != PARSE_RUN) {
        return PARSE_USAGE_ERROR;
    }
    if (command == COMMAND_SIMULATE && !values[TORUS] && !values[GRID]) {
        return set_usage_error("simulate needs --torus SHAPE, such as 4x4x4x4");
    }
    if (command == COMMAND_REPORT && values[OUTPUT] && !has_suffix(options->output, ".html")) {
        return set_usage_error("-o '%.200s' must end in .html", options->output);
    }
    if (FILE_CMDS >> command & 1 && !values[OUTPUT] && !values[CHECK]) {
        return set_usage_error("%s needs -o FILE for its result", commands[command].name);
    }
    if (check_scalars(values, options) != PARSE_RUN) {
        return PARSE_USAGE_ERROR;
    }
    if (options->spec.traits & ALWAYS_TRANSPOSES) {
        options->transpose[0] = values[CONJUGATE] ? TOROID_CONJUGATE_TRANSPOSE : TOROID_TRANSPOSE;
    }
    if (options->spec.traits & SHARES_TRANS) {
        options->transpose[INDEX_B] = options->transpose[INDEX_A];
    }
    if (values[METHOD] && strcmp(options->context.method, options->spec.methods) == 0) {
        /* It is the only method, and the library accepts a name only where there is a choice. */
        options->context.method = nullptr;
    }
    options->beta = values[ADD] && !values[BETA] ? toroid_real(1) : options->beta;
    options->same_array = values[SAME_ARRAY];
    options->in_place = values[IN_PLACE];
    options->check = values[CHECK];
    options->json = values[JSON];
    return SIZE_CMDS >> command & 1 ? resolve_size(values, options) : PARSE_RUN;
}

static enum parse_result scan_options(int argc, char **argv, const char **values,
                                      struct options *options)
{
    const struct option *long_options = get_long_options();
    for (int code = 0;
         (code = getopt_long(argc, argv, SHORT_OPTIONS, long_options, nullptr)) != -1;) {
        if (code == ':' || code == '?') {
            return set_getopt_error(code, argv, long_options);
        }
        const enum option_id id =
            code == 'o' ? OUTPUT : (code == 'h' ? HELP : code - FIRST_OPTION_CODE);
        values[id] = optarg != nullptr ? optarg : "";
        if (!parse_value(id, values[id], options)) {
            return set_usage_error("--%s '%.40s' is not valid; expected %s: %s",
                                   option_specs[id].name, values[id], option_specs[id].value,
                                   option_specs[id].help);
        }
    }
    return PARSE_RUN;
}

enum parse_result parse_options(int argc, char **argv, enum command implied,
                                struct options *options)
{
    *options = (struct options){
        .command = implied,
        .transpose = {TOROID_NO_TRANSPOSE, TOROID_NO_TRANSPOSE},
        .side = TOROID_LEFT,
        .uplo = TOROID_LOWER,
        .diag = TOROID_NON_UNIT,
        .alpha = {1, 0},
        .repeat = 3,
        .overlap = true,
    };
    /* Each option's value as typed: "" for a flag, and nullptr if the option is absent. */
    const char *values[OPTION_COUNT] = {};
    if (scan_options(argc, argv, values, options) != PARSE_RUN) {
        return PARSE_USAGE_ERROR;
    }
    for (int i = 0; i < COMMAND_NONE && optind < argc && implied == COMMAND_NONE; i++) {
        options->command =
            strcmp(argv[optind], commands[i].name) == 0 ? (enum command)i : options->command;
    }
    if (values[HELP] || values[SHOW_VERSION]) {
        return values[HELP] ? PARSE_HELP : PARSE_VERSION;
    }
    if (options->command == COMMAND_NONE) {
        return optind == argc ? set_usage_error("no command given")
                              : set_usage_error("'%.40s' is not a command", argv[optind]);
    }
    optind += implied == COMMAND_NONE;
    const enum parse_result parse_result = parse_operands(argc - optind, argv + optind, options);
    return parse_result != PARSE_RUN ? parse_result : resolve_options(values, options);
}
