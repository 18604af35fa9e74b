/* Generates random options, layouts, views and scalars. */
#include "tests/mpi/random_arguments.h"

int draw_divisor(uint64_t *rng, int number)
{
    int divisor = random_int(rng, 1, number);
    while (number % divisor != 0) {
        divisor--;
    }
    return divisor;
}

toroid_options draw_options(uint64_t *rng, const char *const *methods, int method_count)
{
    toroid_options options = {.torus_dimensions = random_int(rng, 1, 4)};
    int remaining_ranks = ranks;
    for (int d = 0; d < options.torus_dimensions; d++) {
        options.torus[d] =
            d + 1 < options.torus_dimensions ? draw_divisor(rng, remaining_ranks) : remaining_ranks;
        remaining_ranks /= options.torus[d];
    }
    options.method = methods[random_int(rng, 0, method_count - 1)];
    if (random_int(rng, 0, 3) > 0) {
        options.panel = random_int(rng, 4, 40);
        options.message_bytes = random_int(rng, 300, 3000);
        options.lookahead = random_int(rng, 1, 4);
    }
    return options;
}

static const int *shuffle_ranks(uint64_t *rng)
{
    static int permutation[64];
    EXPECT(ranks <= 64);
    for (int i = 0; i < ranks; i++) {
        const int other = random_int(rng, 0, i);
        permutation[i] = permutation[other];
        permutation[other] = i;
    }
    return permutation;
}

struct submatrix_fixture create_random_operand(toroid_context *context, toroid_layout layout,
                                               bool transposed, bool allow_rank_map, uint64_t *rng)
{
    const int64_t rows = transposed ? layout.columns : layout.rows;
    const int64_t columns = transposed ? layout.rows : layout.columns;
    const int is_irregular = random_int(rng, 0, 1);
    const int first_row = is_irregular * random_int(rng, 0, 7);
    const int first_column = is_irregular * random_int(rng, 0, 7);
    layout.rows = first_row + rows + random_int(rng, 0, 2);
    layout.columns = first_column + columns + random_int(rng, 0, 2);
    if (is_irregular) {
        const bool has_rank_map = allow_rank_map && random_int(rng, 0, 1);
        const int grid_size = has_rank_map ? random_int(rng, 1, ranks) : ranks;
        layout.ranks = has_rank_map ? shuffle_ranks(rng) : nullptr;
        layout.grid_rows = draw_divisor(rng, grid_size);
        layout.grid_columns = grid_size / layout.grid_rows;
        layout.source_row = random_int(rng, 0, layout.grid_rows - 1);
        layout.source_column = random_int(rng, 0, layout.grid_columns - 1);
        layout.block_rows = random_size(rng, 1, 40);
        layout.block_columns = random_size(rng, 1, 40);
        layout.first_rows = random_int(rng, 0, 9);
        layout.first_columns = random_int(rng, 0, 9);
    }
    layout.tile_rows = random_int(rng, 0, 1) ? random_int(rng, 5, 30) : 0;
    layout.tile_columns = random_int(rng, 0, 1) ? random_int(rng, 5, 30) : 0;
    struct submatrix_fixture fixture = {
        .parent = reference_create(context, layout, random_int(rng, 0, 3), rng)};
    fixture.view = reference_create_view(&fixture.parent, first_row, first_column, rows, columns);
    return fixture;
}

double complex draw_scalar(uint64_t *rng, toroid_precision precision)
{
    const double complex scalars[] = {0, 1, 1, -2, 0.5, I, 1 - 2 * I};
    return scalars[random_int(rng, 0, precision == 's' || precision == 'd' ? 4 : 6)];
}

struct level3_call draw_level3_call(int trial, uint64_t *rng)
{
    struct level3_call call = {trial % LEVEL3_COUNT,
                               .precision = (toroid_precision) "sdcz"[trial / LEVEL3_COUNT % 4]};
    while (!level3_set_variant(&call, random_int(rng, 0, LEVEL3_VARIANT_COUNT - 1))) {
    }
    call.alpha = draw_scalar(rng, call.routine == HERK ? TOROID_DOUBLE : call.precision);
    call.beta = draw_scalar(rng, call.routine == HERK || call.routine == HER2K ? TOROID_DOUBLE
                                                                               : call.precision);
    level3_describe(&call, trial);
    return call;
}

void submatrix_destroy(struct submatrix_fixture *fixture)
{
    reference_check(&fixture->parent);
    reference_destroy(&fixture->view);
    reference_destroy(&fixture->parent);
}
