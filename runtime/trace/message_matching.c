/* Sends each receive event to the message's sender, which finds the matching send. */
#include "runtime/trace/message_matching.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/base/agreement.h"

static int compare_keys(const struct event *x, const struct event *y)
{
    const int64_t differences[] = {x->track - y->track, x->context - y->context,
                                   x->operation - y->operation, x->step - y->step,
                                   x->number - y->number};
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++) {
        if (differences[i] != 0) {
            return differences[i] < 0 ? -1 : 1;
        }
    }
    return 0;
}

static int compare_kind_and_key(const void *first, const void *second)
{
    const struct event *x = first;
    const struct event *y = second;
    return x->kind != y->kind ? x->kind - y->kind : compare_keys(x, y);
}

/* Both lists are sorted. Returns the number of events kept. */
static int merge_receives(struct event *events, int count, const struct event *receives,
                          int receive_count)
{
    int kept = 0;
    const struct event *end = receives + receive_count;
    for (struct event *event = events; event < events + count; event++) {
        while (event->kind == EVENT_SEND && receives < end && compare_keys(receives, event) < 0) {
            receives++;
        }
        if (event->kind == EVENT_TASK) {
            events[kept++] = *event;
        } else if (receives < end && compare_keys(receives, event) == 0) {
            event->end = receives->end;
            event->begin = fmin(fmax(event->begin, receives->begin), event->end);
            events[kept++] = *event;
        }
    }
    return kept;
}

/* The count and displacement arrays of MPI_Alltoallv. */
struct exchange {
    int *send_counts, *send_offsets, *counts, *offsets;
};

static toroid_status exchange_receives(MPI_Comm communicator, struct exchange arrays, int ranks,
                                       struct event *events, int *count)
{
    int rank = 0;
    MPI_Comm_rank(communicator, &rank);
    while (*count > 0 && events[*count - 1].kind == EVENT_RECEIVE) {
        struct event *receive = &events[--*count];
        arrays.send_counts[receive->track]++;
        arrays.send_offsets[receive->track] = *count;
        receive->track = rank;
    }
    MPI_Alltoall(arrays.send_counts, 1, MPI_INT, arrays.counts, 1, MPI_INT, communicator);
    int total = 0;
    for (int peer = 0; peer < ranks; total += arrays.counts[peer++]) {
        arrays.offsets[peer] = total;
    }
    struct event *receives = malloc(((size_t)total + 1) * sizeof *receives);
    const toroid_status status = agree(communicator, check_allocated(receives, "a trace"), 0);
    if (status == TOROID_SUCCESS) {
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_contiguous(sizeof *events, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        MPI_Alltoallv(events, arrays.send_counts, arrays.send_offsets, type, receives,
                      arrays.counts, arrays.offsets, type, communicator);
        MPI_Type_free(&type);
        *count = merge_receives(events, *count, receives, total);
    }
    free(receives);
    return status;
}

toroid_status match_messages(MPI_Comm communicator, struct event *events, int *count)
{
    int ranks = 0;
    MPI_Comm_size(communicator, &ranks);
    qsort(events, (size_t)*count, sizeof *events, compare_kind_and_key);
    int *memory = calloc((size_t)ranks * 4, sizeof *memory);
    toroid_status status = agree(communicator, check_allocated(memory, "a trace"), 0);
    if (status == TOROID_SUCCESS) {
        const int64_t n = ranks;
        const struct exchange arrays = {memory, memory + n, memory + 2 * n, memory + 3 * n};
        status = exchange_receives(communicator, arrays, ranks, events, count);
    }
    free(memory);
    return status;
}
