/* Stores the trace's path, and whether it conflicts with the path of a matrix file. */
#include "runtime/io/trace_path.h"

#include "runtime/io/file_error.h"
#include "support/paths.h"

static const char *trace_path;
static _Atomic bool has_conflict;

void reserve_trace_path(const char *path)
{
    trace_path = path;
}

void release_trace_path(void)
{
    trace_path = nullptr;
    has_conflict = false;
}

toroid_status check_not_trace_path(const char *path)
{
    if (trace_path == nullptr || !is_same_file(path, trace_path)) {
        return TOROID_SUCCESS;
    }
    has_conflict = true;
    return file_fail(path, 0,
                     "is the same file as the trace '%s' of TOROID_TRACE or toroid_trace_start; "
                     "the trace is discarded",
                     trace_path);
}

bool has_trace_path_conflict(void)
{
    return has_conflict;
}
