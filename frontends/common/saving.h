/* Atomic output files that never overwrite an input. */
#ifndef FRONTENDS_COMMON_SAVING_H
#define FRONTENDS_COMMON_SAVING_H

#include <stdio.h>

typedef void writer(FILE *file, const void *content);

struct path_argument {
    const char *name; /* for messages, such as "--trace" or "input" */
    const char *path; /* nullptr if the argument was not given */
};

/* The trace that will be written: `trace_option` if it is set, and otherwise TOROID_TRACE. */
struct path_argument get_trace_argument(const char *trace_option);

/* Collective. Prints an error and returns false if `output` is the same file as `other`. */
[[nodiscard]] bool check_distinct_files(struct path_argument output, struct path_argument other);

/* Makes the signals that end a job remove the temporary files of the command and the library, and
 * makes a file size limit a write error. Idempotent; call it after MPI_Init. */
void install_cleanup_handlers(void);

/* Collective. Rank 0 writes `path` atomically; if `content` is nullptr, it only checks writability.
 * Does nothing if `path` is nullptr. Prints an error and returns false on failure. */
bool save_file(const char *path, writer *write, const void *content);

#endif
