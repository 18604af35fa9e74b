/* Checks a context's options, and embeds its grid in its torus. */
#include "runtime/objects/options.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "algos/routines/table.h"
#include "runtime/objects/settings.h"

static_assert((int64_t)TOROID_MAX_DIMENSIONS == (int64_t)TORUS_MAX_DIMENSIONS);

/* Returns the node count: 0 if a length is below 1, or -1 if torus_dimensions is out of range. */
static double parse_torus(const toroid_options *options, struct torus *torus)
{
    *torus = (struct torus){options->torus_dimensions, {0}};
    double size = torus->dimensions >= 0 && torus->dimensions <= TORUS_MAX_DIMENSIONS ? 1 : -1;
    for (int d = 0; d < torus->dimensions && size > 0; d++) {
        torus->length[d] = options->torus[d];
        size *= torus->length[d] > 0 ? torus->length[d] : 0;
    }
    return size;
}

int toroid_next_hop(const toroid_options *options, int from, int to)
{
    struct torus torus;
    const double size = options != nullptr ? parse_torus(options, &torus) : 0;
    return from >= 0 && to >= 0 && from < size && to < size && size <= INT_MAX
               ? torus_get_next_hop(&torus, from, to)
               : -1;
}

/* Writes the lengths as in "3x3x4". */
static void format_torus(const struct torus *torus, char *text, size_t size)
{
    for (int d = 0, length = 0; d < torus->dimensions; d++) {
        length += snprintf(text + length, size - length, d > 0 ? "x%d" : "%d", torus->length[d]);
    }
}

static toroid_status embed_grid(toroid_context *context, const toroid_options *options)
{
    struct torus torus;
    const double size = parse_torus(options, &torus);
    if (size < 0) {
        return check_range("torus_dimensions", torus.dimensions, 0, TORUS_MAX_DIMENSIONS);
    }
    for (int d = 0; d < torus.dimensions; d++) {
        if (options->torus[d] < 1) {
            return fail_argument("torus[%d] is %d; it must be 1 or more", d, options->torus[d]);
        }
    }
    char shape[TORUS_MAX_DIMENSIONS * sizeof "x2147483647"] = "";
    format_torus(&torus, shape, sizeof shape);
    if (size != context->size) {
        return fail_argument("torus of %.0f nodes (%s) does not fit %d rank%s", size, shape,
                             context->size, context->size == 1 ? "" : "s");
    }
    if (!grid_embed_in_torus(&torus, options->grid_rows, &context->grid)) {
        return fail_argument(
            "grid %dx%d does not fold onto torus %s: no subset of its lengths has the product %d",
            options->grid_rows, options->grid_columns, shape, options->grid_rows);
    }
    return TOROID_SUCCESS;
}

/* Within this range no estimate overflows. */
static toroid_status check_rate(const char *name, double value)
{
    return value == 0 || (value >= 1e-30 && value <= 1e30)
               ? TOROID_SUCCESS
               : fail_argument("%s is %g; it must be positive, from 1e-30 to 1e30, "
                               "or 0 for the default",
                               name, value);
}

/* Only the methods of routines that have several can be selected. */
static toroid_status parse_method(const char *name, const struct method **method)
{
    char names[400] = "auto";
    for (const struct routine *const *routine = routines; *routine != nullptr; routine++) {
        const struct method *const *methods = (*routine)->methods;
        for (int i = 0; methods[i] != nullptr && methods[1] != nullptr; i++) {
            if (strstr(names, methods[i]->name) == nullptr) {
                snprintf(names + strlen(names), sizeof names - strlen(names), ", %s",
                         methods[i]->name);
            }
            *method = strcmp(methods[i]->name, name) == 0 ? methods[i] : *method;
        }
    }
    return strcmp(name, "auto") == 0 || *method != nullptr
               ? TOROID_SUCCESS
               : fail_argument("method '%.40s' is unknown; use one of %s", name, names);
}

static toroid_status apply_options(toroid_context *context, const struct settings *settings)
{
    const toroid_options *options = &settings->options;
    context->planner_options = (struct planner_options){
        .panel = options->panel,
        .message_bytes = options->message_bytes,
        .memory_limit = options->memory_limit,
        .window_size = options->lookahead,
        .machine = {.cache_bytes = (double)settings->cache_bytes,
                    .rank_flops = options->rank_gflops * 1e9,
                    .link_bytes = options->link_gbytes * 1e9,
                    .latency = options->latency_us * 1e-6},
    };
    if (check_rate("rank_gflops", options->rank_gflops) != TOROID_SUCCESS ||
        check_rate("link_gbytes", options->link_gbytes) != TOROID_SUCCESS ||
        check_rate("latency_us", options->latency_us) != TOROID_SUCCESS ||
        parse_method(options->method != nullptr ? options->method : "auto",
                     &context->planner_options.method) != TOROID_SUCCESS ||
        check_range("memory_limit", options->memory_limit, 0, INT64_MAX) != TOROID_SUCCESS ||
        check_range("cache_bytes", settings->cache_bytes, 0, INT_MAX) != TOROID_SUCCESS ||
        check_range("panel", options->panel, 0, MAX_PANEL_WIDTH) != TOROID_SUCCESS ||
        check_range("message_bytes", options->message_bytes, 0, INT_MAX) != TOROID_SUCCESS ||
        check_range("lookahead", options->lookahead, 0, MAX_WINDOW_SIZE) != TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    context->grid = grid_make_near_square(context->size);
    const toroid_status status =
        context_make_grid(context, options->grid_rows, options->grid_columns, &context->grid);
    return status == TOROID_SUCCESS && options->torus_dimensions != 0 ? embed_grid(context, options)
                                                                      : status;
}

toroid_status options_parse(toroid_context *context, const toroid_options *options,
                            const char *settings)
{
    struct settings parsed = {.options = options != nullptr ? *options : (toroid_options){}};
    const toroid_status status = settings_parse(settings != nullptr ? settings : "", &parsed);
    return status != TOROID_SUCCESS ? status : apply_options(context, &parsed);
}

uint64_t options_compute_digest(const toroid_context *context)
{
    const struct planner_options *options = &context->planner_options;
    const struct machine *machine = &options->machine;
    const int64_t sizes[] = {options->panel, options->message_bytes, options->memory_limit,
                             options->window_size, (int64_t)machine->cache_bytes};
    const double rates[] = {machine->rank_flops, machine->link_bytes, machine->latency};
    const char *method = options->method != nullptr ? options->method->name : "";
    uint64_t digest = digest_add(0, &context->grid, sizeof context->grid);
    digest = digest_add(digest_add(digest, sizes, sizeof sizes), rates, sizeof rates);
    return digest_add(digest, method, strlen(method));
}
