/* Converts between a variant's BLAS letters and their names. */
#include "frontends/cli/variant.h"

#include <stdio.h>
#include <strings.h>

#include "frontends/common/values.h"

/* In the order of the BLAS parameters. */
static const struct variant_value {
    enum option_id id;
    const char *letter, *name;
} VALUES[] = {
    {SIDE, "L", "left"},     {SIDE, "R", "right"},
    {UPLO, "L", "lower"},    {UPLO, "U", "upper"},
    {TRANS, "N", "N"},       {TRANS, "T", "T"},
    {TRANS, "C", "C"},       {DIAG, "U", "unit"},
    {DIAG, "N", "non-unit"}, {},
};

char parse_variant_letter(enum option_id id, const char *text)
{
    for (auto value = VALUES; value->name != nullptr; value++) {
        if (value->id == id &&
            (parse_letter(text, value->letter) != 0 || strcasecmp(text, value->name) == 0)) {
            return value->letter[0];
        }
    }
    return 0;
}

static bool is_selected(const struct variant_value *value, const struct operation_spec *spec,
                        toroid_arguments arguments)
{
    const int letters[OPTION_COUNT] = {[SIDE] = arguments.side,
                                       [UPLO] = arguments.uplo,
                                       [TRANS] = arguments.transpose_a,
                                       [DIAG] = arguments.diag};
    return option_applies(UPLO, spec) && option_applies(value->id, spec) &&
           letters[value->id] == value->letter[0];
}

void print_variant(const struct operation_spec *spec, toroid_arguments arguments)
{
    int count = 0;
    for (auto value = VALUES; value->name != nullptr; value++) {
        if (is_selected(value, spec, arguments)) {
            printf("%s%s%s", count++ == 0 ? " (" : ", ", value->id == TRANS ? "trans " : "",
                   value->name);
        }
    }
    fputs(count > 0 ? ")" : "", stdout);
}

json_t *add_variant_json(json_t *object, const struct operation_spec *spec,
                         toroid_arguments arguments)
{
    for (auto value = VALUES; value->name != nullptr; value++) {
        if (is_selected(value, spec, arguments)) {
            json_object_set_new(object, option_specs[value->id].name, json_string(value->name));
        }
    }
    return object;
}
