/* Checks layouts and converts them to and from views. */
#include "runtime/objects/layout.h"

#include <inttypes.h>

#include "runtime/base/precision.h"
#include "runtime/objects/rank_maps.h"

enum { DEFAULT_BLOCK = 64, MAX_TILE = 1 << 30 };

/* No sum or small multiple of sizes below this overflows. */
#define MAX_EXTENT (INT64_C(1) << 48)

/* The row or column fields of a layout. */
struct dim_layout {
    int64_t size, block, first, tile;
    int source;
};

static toroid_status resolve_dim(const struct dim_layout *fields, int dim, struct view *view)
{
    static const char *const names[2][5] = {
        {"rows", "block_rows", "first_rows", "tile_rows", "source_row"},
        {"columns", "block_columns", "first_columns", "tile_columns", "source_column"}};
    const int ranks = view->grid.size[dim];
    if (check_range(names[dim][0], fields->size, 0, MAX_EXTENT) != TOROID_SUCCESS ||
        check_range(names[dim][1], fields->block, 0, MAX_EXTENT) != TOROID_SUCCESS ||
        check_range(names[dim][2], fields->first, 0, MAX_EXTENT) != TOROID_SUCCESS ||
        check_range(names[dim][3], fields->tile, 0, MAX_TILE) != TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    if (fields->source < 0 || fields->source >= ranks) {
        return fail_argument("%s is %d, but the grid is %dx%d", names[dim][4], fields->source,
                             view->grid.size[ROWS], view->grid.size[COLUMNS]);
    }
    const int64_t block = fields->block > 0 ? fields->block : DEFAULT_BLOCK;
    const int64_t first = fields->first > 0 ? fields->first : block;
    view->axis[dim] = (struct axis){0, fields->size, first, block, ranks, fields->source};
    return TOROID_SUCCESS;
}

toroid_status layout_resolve(toroid_context *context, const toroid_layout *layout,
                             toroid_precision *precision, struct view *view)
{
    if (layout == nullptr) {
        return fail_argument("layout is NULL");
    }
    *precision = layout->precision != 0 ? layout->precision : TOROID_DOUBLE;
    if (check_precision(*precision) != TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    const struct dim_layout dims[2] = {
        {layout->rows, layout->block_rows, layout->first_rows, layout->tile_rows,
         layout->source_row},
        {layout->columns, layout->block_columns, layout->first_columns, layout->tile_columns,
         layout->source_column},
    };
    toroid_status status =
        layout->ranks != nullptr
            ? rank_maps_make_grid(context, layout, &view->grid)
            : context_make_grid(context, layout->grid_rows, layout->grid_columns, &view->grid);
    status = status != TOROID_SUCCESS ? status : resolve_dim(&dims[ROWS], ROWS, view);
    status = status != TOROID_SUCCESS ? status : resolve_dim(&dims[COLUMNS], COLUMNS, view);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    view->has_tile_layout = false;
    const struct machine *machine = &context->planner_options.machine;
    if (machine->device_bytes > 0) {
        view_choose_device_tiles(view, machine->workers,
                                 machine->device_bytes / toroid_element_size(*precision));
    } else {
        view_choose_tiles(view, machine->workers);
    }
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        view->tile[dim] = dims[dim].tile > 0 ? dims[dim].tile : view->tile[dim];
    }
    return TOROID_SUCCESS;
}

toroid_status restrict_to_window(struct view *view, toroid_window window)
{
    struct axis *axis = view->axis;
    if (window.row < 0 || window.column < 0 || window.rows < 0 || window.columns < 0 ||
        window.rows > axis[ROWS].size - window.row ||
        window.columns > axis[COLUMNS].size - window.column) {
        return fail_argument("a %" PRId64 "x%" PRId64 " window at (%" PRId64 ", %" PRId64
                             ") is outside the %" PRId64 "x%" PRId64 " matrix",
                             window.rows, window.columns, window.row, window.column,
                             axis[ROWS].size, axis[COLUMNS].size);
    }
    axis[ROWS] = axis_make_window(&axis[ROWS], window.row, window.rows);
    axis[COLUMNS] = axis_make_window(&axis[COLUMNS], window.column, window.columns);
    return TOROID_SUCCESS;
}

/* Zero if it equals the block size, so that a copy of the layout can be given another one. */
static int64_t get_first_block(const struct axis *axis)
{
    const int64_t first = axis->offset < axis->first
                              ? axis->first - axis->offset
                              : axis->block - (axis->offset - axis->first) % axis->block;
    return first != axis->block ? first : 0;
}

toroid_layout make_public_layout(toroid_precision precision, const struct view *view)
{
    const struct axis *rows = &view->axis[ROWS];
    const struct axis *columns = &view->axis[COLUMNS];
    return (toroid_layout){
        .precision = precision,
        .rows = rows->size,
        .columns = columns->size,
        .block_rows = rows->block,
        .block_columns = columns->block,
        .first_rows = get_first_block(rows),
        .first_columns = get_first_block(columns),
        .source_row = axis_get_owner(rows, 0),
        .source_column = axis_get_owner(columns, 0),
        .grid_rows = rows->ranks,
        .grid_columns = columns->ranks,
        .ranks = view->grid.rank_map != nullptr ? view->grid.rank_map->rank_at : nullptr,
    };
}
