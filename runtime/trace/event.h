/* A task or message of one rank in a trace. */
#ifndef RUNTIME_TRACE_EVENT_H
#define RUNTIME_TRACE_EVENT_H

#include "algos/schedule/plan.h"

/* A send begins when its data is ready. Once matched with its receive, it spans the transfer. */
enum event_kind { EVENT_TASK, EVENT_SEND, EVENT_RECEIVE };

/* Holds no pointer, since it is sent between ranks. */
struct event {
    double begin, end; /* seconds */
    int64_t operation, step;
    int64_t amount; /* bytes, or a task's flops */
    int32_t context;
    int32_t track;  /* the worker, or the peer */
    int32_t number; /* of a message */
    int32_t tile[2];
    uint8_t kind, method, kernel, precision;
    uint8_t space; /* that the tile is in; WORKSPACE if the task touches none */
    bool is_inline;
};

/* Sets the fields that the schedule determines. A message's track is a rank of the context. */
struct event make_event(const struct plan *plan, const struct step *step, int64_t step_index,
                        const struct operation *operation);

#endif
