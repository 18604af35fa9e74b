/* Checks lists of ranks, and keeps one copy of each. */
#include "runtime/objects/rank_maps.h"

#include <stdlib.h>
#include <string.h>

static toroid_status init_rank_map(struct rank_map_entry *entry, const int *ranks, int size)
{
    int *rank_at = entry->tables;
    int *positions = entry->tables + entry->rank_count;
    memset(positions, -1, (size_t)size * sizeof(int));
    for (int i = 0; i < entry->rank_count; i++) {
        const int rank = rank_at[i] = ranks[i];
        if (rank < 0 || rank >= size) {
            return fail_argument("ranks[%d] is %d; it must be from 0 to %d", i, rank, size - 1);
        }
        if (positions[rank] >= 0) {
            return fail_argument("ranks[%d] and ranks[%d] are both %d", positions[rank], i, rank);
        }
        positions[rank] = i;
    }
    entry->rank_map = (struct rank_map){rank_at, positions};
    return TOROID_SUCCESS;
}

static toroid_status find_or_add_map(toroid_context *context, const int *ranks, int rank_count,
                                     const struct rank_map **rank_map)
{
    struct rank_map_entry *entry = context->rank_maps;
    while (entry != nullptr && (entry->rank_count != rank_count ||
                                memcmp(entry->tables, ranks, rank_count * sizeof(int)) != 0)) {
        entry = entry->next;
    }
    if (entry == nullptr) {
        entry = malloc(sizeof *entry + ((size_t)rank_count + context->size) * sizeof(int));
        if (entry == nullptr) {
            return fail_memory("out of memory for a copy of layout->ranks, which has %d entries",
                               rank_count);
        }
        entry->rank_count = rank_count;
        if (init_rank_map(entry, ranks, context->size) != TOROID_SUCCESS) {
            free(entry);
            return TOROID_ERROR_ARGUMENT;
        }
        entry->next = context->rank_maps;
        context->rank_maps = entry;
    }
    *rank_map = &entry->rank_map;
    return TOROID_SUCCESS;
}

toroid_status rank_maps_make_grid(toroid_context *context, const toroid_layout *layout,
                                  struct grid *grid)
{
    const int rows = layout->grid_rows;
    const int columns = layout->grid_columns;
    if (rows < 1 || columns < 1 || (int64_t)rows * columns > context->size) {
        return fail_argument(
            "grid_rows is %d and grid_columns is %d; with ranks set, both must be positive "
            "and their product at most %d",
            rows, columns, context->size);
    }
    *grid = grid_make_2d(rows, columns);
    int identity_count = 0;
    while (identity_count < rows * columns && layout->ranks[identity_count] == identity_count) {
        identity_count++;
    }
    /* Without its list, a layout of the context's shape would get the context's torus embedding. */
    const bool differs = rows == context->grid.size[ROWS] && !grids_are_equal(grid, &context->grid);
    return identity_count == context->size && !differs
               ? TOROID_SUCCESS
               : find_or_add_map(context, layout->ranks, rows * columns, &grid->rank_map);
}
