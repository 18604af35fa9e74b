/* Maps an operation's regions to the units on which dependencies are tracked. */
#include "algos/schedule/accesses.h"

int list_accesses(const struct problem *problem, const struct operation *operation,
                  struct access *accesses)
{
    if (operation_is_message(operation)) {
        const int64_t index = operation->message.segment;
        auto mode = operation->kind == OPERATION_SEND ? ACCESS_READ : ACCESS_WRITE;
        *accesses =
            (struct access){UNIT_SEGMENT, mode, WORKSPACE, .units = {{index, index + 1}, {0, 1}}};
        return 1;
    }
    int count = 0;
    bool uses_tiles = false;
    for (; count <= kernels[operation->kernel].input_count; count++) {
        const struct region *region = operation_get_region(operation, count);
        struct access *access = &accesses[count];
        const enum access_mode mode = count == 0 ? ACCESS_WRITE : ACCESS_READ;
        *access =
            (struct access){UNIT_SEGMENT,
                            mode,
                            region->space,
                            operation->is_lookahead && count > 0 && region->space == OPERAND_C,
                            {region->segments, {0, 1}}};
        for (int dim = ROWS; dim <= COLUMNS && region->space != WORKSPACE; dim++) {
            access->kind = UNIT_TILE;
            access->units[dim] =
                view_get_tile_range(&problem->operand[region->space].view, dim, region->box[dim]);
            uses_tiles = true;
        }
    }
    const bool writes_tiles = accesses[0].kind == UNIT_TILE;
    if (writes_tiles && problem->routine->is_elementwise) {
        accesses[0].mode = ACCESS_WRITE_DISJOINT;
    }
    if (uses_tiles && problem->in_place) {
        accesses[count++] = (struct access){UNIT_FENCE, writes_tiles ? ACCESS_WRITE : ACCESS_READ,
                                            WORKSPACE, .units = {{0, 1}, {0, 1}}};
    } else if (writes_tiles && operation->is_lookahead) {
        accesses[count] = accesses[0];
        accesses[count++].is_lookahead = true;
    }
    return count;
}
