/* The executor for calls too small to amortize the cost of tasks. */
#ifndef RUNTIME_EXECUTOR_INLINE_EXECUTOR_H
#define RUNTIME_EXECUTOR_INLINE_EXECUTOR_H

#include "runtime/executor/inline_transport.h"

/* Local. The call runs inline only if this is true on all ranks. */
bool should_run_inline(const struct call *call);

/* A value for call->shared_slot, to be used only if it is not NULL on any rank. */
char *reserve_shared_slot(const struct call *call);

/* Collective; blocks. */
void run_inline(struct call *call, const struct arguments *arguments,
                struct inline_transport *transport);

#endif
