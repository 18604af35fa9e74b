/* Sends segments, or their offsets in shared memory, with plain MPI. Both ranks post their messages
 * in the same order, so one tag suffices for all segments. */
#include "runtime/executor/inline_transport.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/platform/shared_segment.h"

enum { SEGMENT_TAG, RELEASE_TAG };

constexpr int64_t IN_LOCAL_SLOT = -1;

/* Both arrays have an entry for each segment's receive, and then one for each other request. */
struct inline_transport {
    const struct call *call;
    const struct step *step;
    int64_t request_count;
    int64_t completed_count; /* the index of the first send that may be pending */
    MPI_Request *requests;
    int64_t offsets[];
};

struct inline_transport *transport_create(const struct call *call)
{
    const size_t capacity = call->usage.segments + call->usage.operations + call->usage.peers;
    struct inline_transport *transport =
        malloc(sizeof *transport + capacity * (sizeof(int64_t) + sizeof(MPI_Request)));
    if (transport != nullptr) {
        transport->call = call;
        transport->requests = (MPI_Request *)(transport->offsets + capacity);
    }
    return transport;
}

static int get_segment_bytes(const struct inline_transport *transport, int64_t segment)
{
    return (int)interval_length(step_get_segment(transport->step, segment)) *
           transport->call->plan.problem.element_size;
}

void transport_begin_step(struct inline_transport *transport, const struct step *step)
{
    const struct call *call = transport->call;
    transport->step = step;
    transport->request_count = transport->completed_count = step->segments.count;
    for (int64_t segment = 0; segment < step->segments.count; segment++) {
        transport->requests[segment] = MPI_REQUEST_NULL;
        transport->offsets[segment] = IN_LOCAL_SLOT;
    }
    for (int64_t i = 0; i < step->operations.count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        const int64_t segment = operation->message.segment;
        if (operation->kind == OPERATION_RECEIVE) {
            const bool is_shared = call->shared_slot != nullptr;
            MPI_Irecv(is_shared ? (char *)&transport->offsets[segment]
                                : call_get_segment_data(call, step, segment),
                      is_shared ? (int)sizeof(int64_t) : get_segment_bytes(transport, segment),
                      MPI_BYTE, operation->message.peer, SEGMENT_TAG, call->context->communicator,
                      &transport->requests[segment]);
        }
    }
}

void transport_send(struct inline_transport *transport, const struct operation *operation,
                    const char *data)
{
    const struct call *call = transport->call;
    const int64_t index = transport->request_count++;
    int bytes = get_segment_bytes(transport, operation->message.segment);
    if (call->shared_slot != nullptr) {
        transport->offsets[index] = data - shared_segment_get_base();
        data = (const char *)&transport->offsets[index];
        bytes = sizeof(int64_t);
    }
    call_record_inline(call, transport->step, operation, recorder_get_time());
    MPI_Isend(data, bytes, MPI_BYTE, operation->message.peer, SEGMENT_TAG,
              call->context->communicator, &transport->requests[index]);
}

/* A message progresses only while its receiver is inside MPI, so a trace records that time. */
static void wait_for_requests(struct inline_transport *transport, struct interval indices)
{
    const struct step *step = transport->step;
    for (int64_t i = 0; recorder_is_active() && i < step->operations.count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        const int64_t segment = operation->message.segment;
        if (operation->kind == OPERATION_RECEIVE && segment >= indices.begin &&
            segment < indices.end && transport->requests[segment] != MPI_REQUEST_NULL) {
            const double begin = clock_get_seconds();
            MPI_Wait(&transport->requests[segment], MPI_STATUS_IGNORE);
            call_record_inline(transport->call, step, operation, begin);
        }
    }
    if (interval_length(indices) > 0) {
        MPI_Waitall((int)interval_length(indices), transport->requests + indices.begin,
                    MPI_STATUSES_IGNORE);
    }
}

void transport_wait_for_sends(struct inline_transport *transport)
{
    wait_for_requests(transport,
                      (struct interval){transport->completed_count, transport->request_count});
    transport->completed_count = transport->request_count;
}

void transport_fetch_segments(struct inline_transport *transport, struct interval segments)
{
    wait_for_requests(transport, segments);
    for (int64_t segment = segments.begin; segment < segments.end; segment++) {
        if (transport->offsets[segment] != IN_LOCAL_SLOT) {
            memcpy(call_get_segment_data(transport->call, transport->step, segment),
                   shared_segment_get_base() + transport->offsets[segment],
                   (size_t)get_segment_bytes(transport, segment));
            transport->offsets[segment] = IN_LOCAL_SLOT;
        }
    }
}

char *transport_locate_segments(struct inline_transport *transport, struct interval segments)
{
    wait_for_requests(transport, segments);
    const int64_t *offsets = transport->offsets;
    bool is_contiguous = offsets[segments.begin] != IN_LOCAL_SLOT;
    for (int64_t i = segments.begin + 1; i < segments.end && is_contiguous; i++) {
        is_contiguous = offsets[i] == offsets[i - 1] + get_segment_bytes(transport, i - 1);
    }
    if (is_contiguous) {
        return shared_segment_get_base() + offsets[segments.begin];
    }
    transport_fetch_segments(transport, segments);
    return call_get_segment_data(transport->call, transport->step, segments.begin);
}

void transport_end_step(struct inline_transport *transport)
{
    const struct step *step = transport->step;
    const struct call *call = transport->call;
    MPI_Comm communicator = call->context->communicator;
    /* Each receiver tells its senders that it has finished reading their slots. */
    for (int64_t i = 0; call->shared_slot != nullptr && i < step->operations.count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        if (!operation_is_message(operation) || operation->message.number != 0) {
            continue;
        }
        MPI_Request *request = &transport->requests[transport->request_count++];
        const int peer = operation->message.peer;
        if (operation->kind == OPERATION_RECEIVE) {
            MPI_Isend(nullptr, 0, MPI_BYTE, peer, RELEASE_TAG, communicator, request);
        } else {
            MPI_Irecv(nullptr, 0, MPI_BYTE, peer, RELEASE_TAG, communicator, request);
        }
    }
    wait_for_requests(transport, (struct interval){0, transport->request_count});
}
