/* Sends the elements that a rank has read from a file to the ranks that own them. */
#ifndef RUNTIME_IO_ENTRIES_H
#define RUNTIME_IO_ENTRIES_H

#include "runtime/objects/matrix.h"

/* Consecutive elements of one column. */
struct column_span {
    int64_t row, column, length;
};

struct entries {
    struct column_span *spans;
    double *values; /* concatenated in the order of `spans` */
    int64_t span_count, count;
    int parts; /* doubles per element: 2 if complex */
};

struct rank_buffer {
    struct list data;
    int *counts, *offsets; /* by rank, in doubles */
};

/* Reused between calls. Zero-initialize it, and free it with free_alltoall_buffers. */
struct alltoall_buffers {
    struct list routes;
    struct rank_buffer send, receive;
    int *rank_map; /* by grid position; its allocation also holds the counts and offsets */
};

/* Collective. Stores the entries, or with `accumulate` adds them, in rank order and then in list
 * order. `matrix` must not be a view. */
toroid_status scatter_entries(struct alltoall_buffers *buffers, const struct entries *entries,
                              bool accumulate, toroid_matrix *matrix);
void free_alltoall_buffers(struct alltoall_buffers *buffers);

#endif
