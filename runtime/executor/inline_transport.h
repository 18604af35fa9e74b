/* Transfers a step's segments for the inline executor.
 *
 * If call->shared_slot is set, a message carries only its segment's offset in the host's shared
 * segment, and the receiver reads the data from there. */
#ifndef RUNTIME_EXECUTOR_INLINE_TRANSPORT_H
#define RUNTIME_EXECUTOR_INLINE_TRANSPORT_H

#include "runtime/executor/call.h"

struct inline_transport;

/* NULL if memory runs out. Release it with free. */
struct inline_transport *transport_create(const struct call *call);

/* Posts the step's receives. */
void transport_begin_step(struct inline_transport *transport, const struct step *step);

/* Sends the operation's segment from `data`. */
void transport_send(struct inline_transport *transport, const struct operation *operation,
                    const char *data);

/* Waits until the segments are in this rank's slot. */
void transport_fetch_segments(struct inline_transport *transport, struct interval segments);

/* Waits until the segments can be read. Returns their address, possibly in the sender's slot. */
char *transport_locate_segments(struct inline_transport *transport, struct interval segments);

/* Waits until the slot may be reused. */
void transport_end_step(struct inline_transport *transport);

/* Call it before a long computation. Unless the kernel lets a receiver read the sender's memory, a
 * long message progresses only while its sender is inside MPI. */
void transport_wait_for_sends(struct inline_transport *transport);

#endif
