/* The lifecycle of an operation: agreement, execution and completion. */
#ifndef RUNTIME_EXECUTOR_REQUEST_H
#define RUNTIME_EXECUTOR_REQUEST_H

#include "runtime/executor/call.h"

/* The result of validating the arguments on this rank. */
struct submission {
    toroid_context *context;
    toroid_status status;
    uint64_t digest;
    struct arguments arguments; /* meaningless after a failure */
};

/* Collective. With `result` NULL it blocks. */
toroid_status request_submit(const struct submission *submission, toroid_request **result);

#endif
