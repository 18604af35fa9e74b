/* Emits the packs, messages and unpacks of a direct exchange. */
#include "algos/patterns/exchange.h"

#include "algos/layout/integers.h"

typedef void buffer_callback(const struct exchange *exchange, const struct interval *runs);

static void for_each_buffer(const struct exchange *exchange, const struct interval *lists,
                            buffer_callback *callback)
{
    struct interval runs[2];
    for (auto rows = lists[ROWS]; rows.begin < rows.end; rows.begin = runs[ROWS].end) {
        runs[ROWS] = runs_with_first_peer(exchange->step, rows);
        for (auto rest = lists[COLUMNS]; rest.begin < rest.end; rest.begin = runs[COLUMNS].end) {
            runs[COLUMNS] = runs_with_first_peer(exchange->step, rest);
            callback(exchange, runs);
        }
    }
}

static void extend_bounds(struct interval *bounds, int64_t begin, int64_t length)
{
    *bounds = (struct interval){min64(bounds->begin, begin), max64(bounds->end, begin + length)};
}

/* The copy that would move the runs if both endpoints were on this rank. */
static struct operation make_copy(const struct exchange *exchange, const struct interval *runs)
{
    struct operation copy = {
        .kernel = KERNEL_ADD,
        .a = {exchange->source.region, exchange->transposed, exchange->conjugated},
        .target = exchange->target.region,
        .update = exchange->update,
        .runs = {runs[ROWS], runs[COLUMNS]},
        .is_lookahead = exchange->is_lookahead};
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        struct interval from = {INT64_MAX, 0};
        struct interval to = from;
        for (int64_t i = runs[dim].begin; i < runs[dim].end; i++) {
            const struct run *run = step_get_run(exchange->step, i);
            extend_bounds(&from, run->from, run->length + run->repeats * run->from_stride);
            extend_bounds(&to, run->to, run->length + run->repeats * run->to_stride);
        }
        copy.a.region.box[dim ^ exchange->transposed] = from;
        copy.target.box[dim] = to;
    }
    return copy;
}

struct region allocate_packed_buffer(const struct exchange *exchange, int64_t m, int64_t n)
{
    struct region buffer = {WORKSPACE, {{0, m}, {0, n}}, exchange->step->elements, m, {0, 0}};
    buffer.segments = step_add_segments(exchange->step, m * n, ceil_div(m * n, exchange->message));
    return buffer;
}

static struct region allocate_for_runs(const struct exchange *exchange, const struct interval *runs)
{
    return allocate_packed_buffer(exchange, step_count_run_indices(exchange->step, runs[ROWS]),
                                  step_count_run_indices(exchange->step, runs[COLUMNS]));
}

struct region emit_pack(const struct exchange *exchange, const struct interval *runs)
{
    struct operation pack = make_copy(exchange, runs);
    pack.target = allocate_for_runs(exchange, runs);
    pack.update = UPDATE_OVERWRITE;
    pack.packing = PACKED_TARGET;
    step_add(exchange->step, &pack);
    return pack.target;
}

void emit_unpack(const struct exchange *exchange, const struct interval *runs,
                 const struct region *buffer)
{
    struct operation copy = make_copy(exchange, runs);
    copy.mask = exchange->mask;
    if (buffer != nullptr) {
        copy.a = (struct input){.region = *buffer};
        copy.packing = PACKED_SOURCE;
    }
    step_add(exchange->step, &copy);
}

/* The rank that has the runs at `endpoint`, or -1 if the exchange excludes it. */
static int find_rank(const struct exchange *exchange, const struct endpoint *endpoint,
                     const struct interval *runs)
{
    const int row = step_get_run(exchange->step, runs[ROWS].begin)->peer;
    const int column = step_get_run(exchange->step, runs[COLUMNS].begin)->peer;
    const int rank = grid_get_rank(endpoint->grid, endpoint->row_dim, row, column);
    return exchange->partner == nullptr || *exchange->partner == rank ? rank : -1;
}

static void pack_and_send(const struct exchange *exchange, const struct interval *runs)
{
    struct step *step = exchange->step;
    const int receiver = find_rank(exchange, &exchange->target, runs);
    if (receiver == step->rank && exchange->local_buffer != nullptr) {
        *exchange->local_buffer = emit_pack(exchange, runs);
    } else if (receiver != step->rank && receiver >= 0) {
        step_add_messages(step, OPERATION_SEND, receiver, emit_pack(exchange, runs).segments);
    }
}

static void copy_local(const struct exchange *exchange, const struct interval *runs)
{
    if (find_rank(exchange, &exchange->source, runs) == exchange->step->rank) {
        emit_unpack(exchange, runs, exchange->local_buffer);
    }
}

static void receive_and_unpack(const struct exchange *exchange, const struct interval *runs)
{
    const int owner = find_rank(exchange, &exchange->source, runs);
    if (owner != exchange->step->rank && owner >= 0) {
        const struct region buffer = allocate_for_runs(exchange, runs);
        step_add_messages(exchange->step, OPERATION_RECEIVE, owner, buffer.segments);
        emit_unpack(exchange, runs, &buffer);
    }
}

void emit_sends(const struct exchange *exchange, const struct interval *lists)
{
    for_each_buffer(exchange, lists, pack_and_send);
}

void emit_receives(const struct exchange *exchange, const struct interval *lists)
{
    /* The local copy comes first, and overlaps the messages. */
    for_each_buffer(exchange, lists, copy_local);
    for_each_buffer(exchange, lists, receive_and_unpack);
}

void emit_exchange(const struct exchange *exchange, struct index_lists rows,
                   struct index_lists columns)
{
    emit_sends(exchange, (struct interval[]){rows.outgoing, columns.outgoing});
    emit_receives(exchange, (struct interval[]){rows.incoming, columns.incoming});
}
