/* Keeps the running trace from replacing a matrix file that the program reads or writes. */
#ifndef RUNTIME_IO_TRACE_PATH_H
#define RUNTIME_IO_TRACE_PATH_H

#include "runtime/base/status.h"

/* On the rank that writes the trace. `path` must stay valid until release_trace_path. */
void reserve_trace_path(const char *path);
void release_trace_path(void);

/* Local. Fails, and records the conflict, if `path` names the reserved file. */
toroid_status check_not_trace_path(const char *path);

/* If true, the trace must not be written. */
bool has_trace_path_conflict(void);

#endif
