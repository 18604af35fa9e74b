/* A kernel call whose arrays are in the buffers of its StarPU task. */
#ifndef CODELETS_STARPU_BUFFERS_H
#define CODELETS_STARPU_BUFFERS_H

#include "codelets/devices/backend.h"

/* Which of a task's buffers hold one argument. */
struct binding {
    int first, count;
    /* An operand's tiles, listed column by column, alternate with their proxy handles. Zero for
     * workspace segments, which are consecutive. */
    int64_t tile[2], tile_row_count;
    bool has_tile_layout; /* in main memory too */
    int64_t corner[2];    /* of the array, relative to the first buffer */
};

enum { MAX_ARGUMENTS = 3 };

struct task_argument {
    struct kernel_call call;                /* without addresses */
    struct binding bindings[MAX_ARGUMENTS]; /* the target, a and b */
};

/* Runs the call on the CPU if `backend` is NULL, and otherwise queues it on the device. */
void run_with_buffers(const struct backend *backend, const struct task_argument *argument,
                      void *const *buffers);

#endif
