/* Collective agreement on a status, so that all ranks fail together. */
#ifndef RUNTIME_BASE_AGREEMENT_H
#define RUNTIME_BASE_AGREEMENT_H

#include <stddef.h>

#include "runtime/base/status.h"

enum { FUNCTION_NAME_SIZE = 32 };

/* One rank's input to the reduction, and its result on all ranks. */
struct agreed_status {
    /* The first and last, in alphabetical order, of the public functions that the ranks are in. */
    char functions[2][FUNCTION_NAME_SIZE];
    uint64_t digest; /* of the arguments that must be the same everywhere */
    int status;      /* of the lowest rank that failed */
    int rank;
    bool differs;
    bool needs_tasks, needs_messages, is_operation; /* on any rank */
    char message[MESSAGE_SIZE];
};

/* One rank's contribution to an agreement. */
struct vote {
    const char *function; /* in the first agreement of a public function; otherwise NULL */
    toroid_status status;
    uint64_t digest;
    bool needs_tasks;
    bool needs_messages; /* it has no slot in shared memory */
    bool is_operation;   /* the call has consumed a serial number and its tag range */
};

struct agreement {
    struct agreed_status result;
    MPI_Request request;
};

[[nodiscard]] toroid_status agreement_start(void);
void agreement_stop(void);

uint64_t digest_add(uint64_t digest, const void *bytes, size_t size);

/* Collective and nonblocking. If vote.status is a failure, this thread's message is sent too. */
void agreement_begin(struct agreement *agreement, MPI_Comm communicator, struct vote vote);
bool agreement_test(struct agreement *agreement);

/* Backs off, since this rank's workers may need the core. Calls `poll` meanwhile unless NULL. */
void agreement_wait(struct agreement *agreement, bool (*poll)(void));

/* For a finished agreement: its status, setting this thread's message if that is a failure. */
toroid_status agreement_get_status(const struct agreement *agreement);

/* Collective; blocks. Returns the lowest rank's failure, or one if functions or digests differ. */
toroid_status agree_on(MPI_Comm communicator, struct vote vote);

/* As agree_on. Inline, so that static analysis sees that a local failure is returned as one. */
static inline toroid_status agree(MPI_Comm communicator, toroid_status status, uint64_t digest)
{
    const struct vote vote = {.status = status, .digest = digest};
    const toroid_status agreed = agree_on(communicator, vote);
    return agreed != TOROID_SUCCESS ? agreed : status;
}

#endif
