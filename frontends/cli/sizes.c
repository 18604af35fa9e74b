/* Converts the options into layouts, arguments and a plan query. */
#include "frontends/cli/sizes.h"

#include <math.h>
#include <string.h>

#include "frontends/common/console.h"

toroid_layout make_layout(const struct options *options, toroid_precision precision, int64_t rows,
                          int64_t columns)
{
    return (toroid_layout){.precision = precision,
                           .rows = rows,
                           .columns = columns,
                           .block_rows = options->block,
                           .block_columns = options->block};
}

toroid_precision resolve_precision(const struct options *options, toroid_precision fallback)
{
    if (options->precision != 0) {
        return options->precision;
    }
    const bool real = options->alpha.imaginary == 0 && options->beta.imaginary == 0;
    return real ? fallback : toroid_promote(fallback, TOROID_COMPLEX_FLOAT);
}

static int64_t get_extent(const struct options *options, char letter)
{
    const char *extents = options->spec.extents;
    return letter == '1' ? 1 : options->size[strchr(extents, letter) - extents];
}

void make_operand_layouts(const struct options *options, toroid_layout *layouts)
{
    for (int i = 0; i < MATRIX_COUNT; i++) {
        const char *shape = options->spec.shapes[i] != nullptr ? options->spec.shapes[i] : "11";
        shape = i == INDEX_A && options->side == TOROID_RIGHT ? "nn" : shape;
        const bool transposed = i != INDEX_C && options->transpose[i] != TOROID_NO_TRANSPOSE;
        layouts[i] = make_layout(options, resolve_precision(options, TOROID_DOUBLE),
                                 get_extent(options, shape[transposed]),
                                 get_extent(options, shape[!transposed]));
    }
    if (options->to_block > 0) {
        layouts[INDEX_C].block_rows = layouts[INDEX_C].block_columns = options->to_block;
    }
    layouts[INDEX_C].grid_rows = (int)options->to_grid[0];
    layouts[INDEX_C].grid_columns = (int)options->to_grid[1];
}

toroid_arguments make_arguments(const struct options *options)
{
    return (toroid_arguments){.size = sizeof(toroid_arguments),
                              .alpha = options->alpha,
                              .beta = options->beta,
                              .transpose_a = options->transpose[INDEX_A],
                              .transpose_b = options->transpose[INDEX_B],
                              .side = options->side,
                              .uplo = options->uplo,
                              .diag = options->diag};
}

toroid_question make_plan_query(const struct options *options)
{
    const toroid_options *context = &options->context;
    double ranks =
        context->torus_dimensions > 0 ? 1 : (double)context->grid_rows * context->grid_columns;
    for (int d = 0; d < context->torus_dimensions; d++) {
        ranks *= context->torus[d];
    }
    toroid_layout layouts[MATRIX_COUNT];
    make_operand_layouts(options, layouts);
    return (toroid_question){
        .ranks = ranks > 0 ? (int)fmin(ranks, INT32_MAX) : get_world_size(),
        .one_host = context->torus_dimensions == 0 && context->link_gbytes == 0,
        .options = *context,
        .transpose_a = options->transpose[0],
        .transpose_b = options->transpose[1],
        .a = layouts[INDEX_A],
        .b = layouts[INDEX_B],
        .c = layouts[INDEX_C],
        .b_is_a = options->same_array,
        .c_is_a = options->in_place,
    };
}
