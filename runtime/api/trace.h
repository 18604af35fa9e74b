/* The trace that TOROID_TRACE requests, or that the program leaves running. */
#ifndef RUNTIME_API_TRACE_H
#define RUNTIME_API_TRACE_H

#include "runtime/base/status.h"

/* Collective over the parent. Starts a trace if the first rank's environment names a file. */
toroid_status trace_start_from_environment(void);

/* Collective over the parent. Writes the trace, if one runs. */
toroid_status trace_finish(void);

/* Frees the trace without writing it. */
void trace_discard(void);

#endif
