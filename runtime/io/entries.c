/* Sorts entries by owner and exchanges them in one MPI_Alltoallv. */
#include "runtime/io/entries.h"

#include <stdlib.h>
#include <string.h>

#include "algos/layout/integers.h"
#include "runtime/base/agreement.h"
#include "runtime/base/precision.h"

/* Precedes the values of a span that has one owner. The indices are local. */
struct span_header {
    int64_t column;
    int32_t row, length;
};

enum { HEADER_WORDS = sizeof(struct span_header) / sizeof(double), PREFETCHED_WORDS = 96 };

struct route {
    struct span_header header;
    int owner;
};

/* Does not preserve the list's contents. */
static bool reserve_list(struct list *list, int64_t bytes)
{
    if (bytes >= list->capacity) {
        free(list->items);
        list->items = malloc(2 * (size_t)bytes + 1);
        list->capacity = list->items != nullptr ? 2 * bytes + 1 : 0;
    }
    return list->items != nullptr;
}

static bool create_tables(struct alltoall_buffers *buffers, const toroid_matrix *matrix)
{
    const size_t ranks = (size_t)matrix->storage->context->size;
    const struct grid *grid = &matrix->view.grid;
    int *map = buffers->rank_map = calloc(5 * ranks, sizeof(int));
    if (map == nullptr) {
        return false;
    }
    buffers->send = (struct rank_buffer){.counts = map + ranks, .offsets = map + 2 * ranks};
    buffers->receive = (struct rank_buffer){.counts = map + 3 * ranks, .offsets = map + 4 * ranks};
    for (int i = 0; i < grid->size[ROWS] * grid->size[COLUMNS]; i++) {
        map[i] = grid_get_rank(grid, ROWS, i % grid->size[ROWS], i / grid->size[ROWS]);
    }
    return true;
}

/* Splits the spans where their owner changes, and sets the send counts. */
static void route_spans(struct alltoall_buffers *buffers, const struct entries *entries,
                        const toroid_matrix *matrix)
{
    const size_t ranks = (size_t)matrix->storage->context->size;
    const struct axis *axis = matrix->view.axis;
    const int *rank_map = buffers->rank_map;
    int *counts = memset(buffers->send.counts, 0, ranks * sizeof(int));
    struct route *route = buffers->routes.items;
    for (const struct column_span *span = entries->spans;
         span < entries->spans + entries->span_count; span++) {
        const struct local_index column = axis_global_to_local(&axis[COLUMNS], span->column);
        for (int64_t done = 0; done < span->length; done += route++->header.length) {
            const struct local_index row = axis_global_to_local(&axis[ROWS], span->row + done);
            const int32_t length = (int32_t)min64(span->length - done, row.run_length);
            *route = (struct route){{column.local, (int32_t)row.local, length},
                                    rank_map[row.owner + column.owner * axis[ROWS].ranks]};
            counts[route->owner] += HEADER_WORDS + length * entries->parts;
        }
    }
    buffers->routes.count = route - (struct route *)buffers->routes.items;
}

/* Sets the offsets to the exclusive prefix sums of the counts, and reserves their total. */
static bool allocate_buffer(struct rank_buffer *buffer, int ranks)
{
    buffer->data.count = 0;
    for (int rank = 0; rank < ranks; buffer->data.count += buffer->counts[rank++]) {
        buffer->offsets[rank] = (int)buffer->data.count;
    }
    return reserve_list(&buffer->data, buffer->data.count * (int64_t)sizeof(double));
}

static void pack_spans(const struct alltoall_buffers *buffers, const struct entries *entries,
                       int ranks)
{
    int *offsets = buffers->send.offsets;
    const double *values = entries->values;
    const struct route *routes = buffers->routes.items;
    for (const struct route *route = routes; route < routes + buffers->routes.count; route++) {
        const int words = route->header.length * entries->parts;
        double *target = (double *)buffers->send.data.items + offsets[route->owner];
        memcpy(target, &route->header, sizeof route->header);
        memcpy(target + HEADER_WORDS, values, (size_t)words * sizeof *values);
        values += words;
        offsets[route->owner] += HEADER_WORDS + words;
    }
    for (int rank = 0; rank < ranks; rank++) {
        offsets[rank] -= buffers->send.counts[rank];
    }
}

/* Advances `word` to the span's values. */
static struct span_header read_span_header(const double **word)
{
    struct span_header header;
    memcpy(&header, *word, sizeof header);
    *word += HEADER_WORDS;
    return header;
}

static void convert_values(const double *word, int parts, bool accumulate,
                           const struct storage *storage, struct interval range)
{
    for (int64_t i = range.begin; i < range.end; i++, word += parts) {
        toroid_scalar value = {word[0], parts == 2 ? word[1] : 0};
        if (accumulate) {
            const toroid_scalar old = toroid_element_get(storage->precision, storage->data, i);
            value = (toroid_scalar){old.real + value.real, old.imaginary + value.imaginary};
        }
        toroid_element_set(storage->precision, storage->data, i, value);
    }
}

static void unpack_spans(const struct list *received, int parts, bool accumulate,
                         const struct storage *storage)
{
    const toroid_precision precision = storage->precision;
    const int size = toroid_element_size(precision);
    const bool is_copy = !accumulate && precision == make_precision(false, parts == 2);
    const double *word = received->items;
    const double *prefetched = word;
    for (const double *end = word + received->count; word < end;) {
        /* Prefetches the targets, since a coordinate file's entries may be in any order. */
        while (prefetched < end && prefetched - word < PREFETCHED_WORDS) {
            const struct span_header next = read_span_header(&prefetched);
            __builtin_prefetch(storage->data + (next.row + next.column * storage->ld) * size, 1);
            prefetched += (int64_t)next.length * parts;
        }
        const struct span_header header = read_span_header(&word);
        const int64_t first = header.row + header.column * storage->ld;
        if (is_copy) {
            memcpy(storage->data + first * size, word, (size_t)header.length * (size_t)size);
        } else {
            convert_values(word, parts, accumulate, storage,
                           (struct interval){first, first + header.length});
        }
        word += (int64_t)header.length * parts;
    }
}

static toroid_status agree_on_memory(const toroid_context *context, bool allocated)
{
    return agree(context->communicator,
                 allocated ? TOROID_SUCCESS : fail_memory("out of memory for file entries"), 0);
}

toroid_status scatter_entries(struct alltoall_buffers *buffers, const struct entries *entries,
                              bool accumulate, toroid_matrix *matrix)
{
    const toroid_context *context = matrix->storage->context;
    toroid_status status =
        agree_on_memory(context, (buffers->rank_map != nullptr || create_tables(buffers, matrix)) &&
                                     reserve_list(&buffers->routes,
                                                  entries->count * (int64_t)sizeof(struct route)));
    if (status != TOROID_SUCCESS) {
        return status;
    }
    struct rank_buffer *send = &buffers->send;
    struct rank_buffer *receive = &buffers->receive;
    route_spans(buffers, entries, matrix);
    MPI_Alltoall(send->counts, 1, MPI_INT, receive->counts, 1, MPI_INT, context->communicator);
    status = agree_on_memory(context, allocate_buffer(send, context->size) &&
                                          allocate_buffer(receive, context->size));
    if (status == TOROID_SUCCESS) {
        pack_spans(buffers, entries, context->size);
        MPI_Alltoallv(send->data.items, send->counts, send->offsets, MPI_UINT64_T,
                      receive->data.items, receive->counts, receive->offsets, MPI_UINT64_T,
                      context->communicator);
        unpack_spans(&receive->data, entries->parts, accumulate, matrix->storage);
    }
    return status;
}

void free_alltoall_buffers(struct alltoall_buffers *buffers)
{
    free(buffers->routes.items);
    free(buffers->send.data.items);
    free(buffers->receive.data.items);
    free(buffers->rank_map);
}
