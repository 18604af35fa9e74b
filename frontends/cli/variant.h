/* The variant of a routine with a structured operand: its side, triangle, op and diagonal. */
#ifndef FRONTENDS_CLI_VARIANT_H
#define FRONTENDS_CLI_VARIANT_H

#include <jansson.h>
#include <toroid.h>

#include "frontends/cli/option_table.h"

/* `id` is SIDE, UPLO or DIAG. `text` is a value's name or its BLAS letter, in either case.
 * Returns the letter, or 0 if `text` is invalid. */
char parse_variant_letter(enum option_id id, const char *text);

/* Prints text such as " (left, lower, trans N, unit)", or nothing without a structured operand. */
void print_variant(const struct operation_spec *spec, toroid_arguments arguments);

/* Adds the same values to `object` under the options' names, and returns it. */
json_t *add_variant_json(json_t *object, const struct operation_spec *spec,
                         toroid_arguments arguments);

#endif
