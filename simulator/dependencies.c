/* For each unit, keeps the latest two groups of accesses that may run concurrently. */
#include "simulator/dependencies.h"

#include <stdlib.h>

#include "algos/layout/integers.h"

/* Lists are chained through indices into `accessors`, plus one, so that zero is empty. */
struct accessor {
    struct operation_id id;
    int64_t next;
};

struct unit_state {
    enum access_mode mode; /* of the current group */
    int64_t current, previous;
};

static void *check_allocation(void *memory)
{
    if (memory == nullptr) {
        abort();
    }
    return memory;
}

struct edge_sink {
    edge_callback *add_edge;
    void *user_data;
    struct operation_id successor;
};

static void add_access(struct unit_table *table, struct unit_state *unit, enum access_mode mode,
                       const struct edge_sink *sink)
{
    if (mode != unit->mode || mode == ACCESS_WRITE) {
        *unit = (struct unit_state){mode, 0, unit->current};
    }
    for (int64_t i = unit->previous; i != 0; i = table->accessors[i - 1].next) {
        const struct operation_id id = table->accessors[i - 1].id;
        if (id.step != sink->successor.step || id.index != sink->successor.index) {
            sink->add_edge(sink->user_data, id, sink->successor.index);
        }
    }
    if (table->accessor_count == table->accessor_capacity) {
        table->accessor_capacity = 2 * table->accessor_capacity + 16;
        table->accessors = check_allocation(reallocarray(
            table->accessors, (size_t)table->accessor_capacity, sizeof *table->accessors));
    }
    table->accessors[table->accessor_count++] = (struct accessor){sink->successor, unit->current};
    unit->current = table->accessor_count;
}

static void free_table(struct unit_table *table)
{
    free(table->units);
    free(table->accessors);
    *table = (struct unit_table){};
}

void dependencies_add_step(struct dependency_tracker *tracker, const struct problem *problem,
                           const struct step *step, edge_callback *add_edge, void *user_data)
{
    const struct view *c = &problem->operand[OPERAND_C].view;
    const int64_t tile_rows =
        ceil_div(view_get_local_range(c, step->rank, ROWS).end, c->tile[ROWS]);
    const int64_t tile_columns =
        ceil_div(view_get_local_range(c, step->rank, COLUMNS).end, c->tile[COLUMNS]);
    struct unit_table *tiles = &tracker->tiles;
    if (tiles->units == nullptr) {
        tiles->units = check_allocation(
            calloc(2 * (size_t)(tile_rows * tile_columns) + 1, sizeof *tiles->units));
    }
    /* The segments, and then the fence. */
    struct unit_table local = {
        .units = check_allocation(calloc((size_t)step->segments.count + 1, sizeof *local.units))};
    for (int index = 0; index < step->operations.count; index++) {
        const struct edge_sink sink = {add_edge, user_data, {tracker->step_count, index}};
        struct access accesses[MAX_ACCESSES];
        const int count = list_accesses(problem, step_get_operation(step, index), accesses);
        for (const struct access *access = accesses; access < accesses + count; access++) {
            struct unit_table *table = access->kind == UNIT_TILE ? tiles : &local;
            const int64_t first = access->kind == UNIT_FENCE
                                      ? step->segments.count
                                      : access->is_lookahead * tile_rows * tile_columns;
            const bool is_input = access->kind == UNIT_TILE && access->operand != OPERAND_C;
            for (int64_t j = access->units[COLUMNS].begin;
                 j < access->units[COLUMNS].end && !is_input; j++) {
                for (int64_t i = access->units[ROWS].begin; i < access->units[ROWS].end; i++) {
                    add_access(table, &table->units[first + i + j * tile_rows], access->mode,
                               &sink);
                }
            }
        }
    }
    free_table(&local);
    tracker->step_count++;
}

void dependencies_free(struct dependency_tracker *tracker)
{
    free_table(&tracker->tiles);
}
