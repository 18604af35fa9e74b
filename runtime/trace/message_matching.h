/* Merges sends and receives, which were recorded on different ranks, into transfers. */
#ifndef RUNTIME_TRACE_MESSAGE_MATCHING_H
#define RUNTIME_TRACE_MESSAGE_MATCHING_H

#include "runtime/base/status.h"
#include "runtime/trace/event.h"

/* Collective; blocks. Extends each send from when both ranks were ready until its arrival. Removes
 * the receives, and the sends that have none. */
toroid_status match_messages(MPI_Comm communicator, struct event *events, int *count);

#endif
