/* The progress engine: advances requests on StarPU's MPI thread, and keeps it from spinning. */
#ifndef RUNTIME_PLATFORM_PROGRESS_H
#define RUNTIME_PLATFORM_PROGRESS_H

#include <mpi.h>
#include <stdint.h>

enum progress_state {
    PROGRESS_COMPUTING,     /* nothing changes until a progress_notify */
    PROGRESS_COMMUNICATING, /* MPI has to be polled */
    PROGRESS_FINISHED,
};

/* A request that the MPI thread advances until it is finished. */
struct progress_entry {
    enum progress_state (*advance)(struct progress_entry *entry);
    const void *group;
    int64_t tag_range; /* it advances only once all earlier entries in this range are finished */
    const struct footprint *footprints; /* one for each operand */
    struct progress_entry *next;
    bool has_tag_range, finished;
};

void progress_start(MPI_Comm communicator, int64_t tag, bool one_host);
void progress_stop(void);

/* From now on the program has transfers of its own on the MPI thread. */
void progress_share_thread(void);

void progress_add(struct progress_entry *entry);

/* From any thread: something has completed, or a core has become idle. */
void progress_notify(void);

/* Waits at most `seconds`. Once nothing is left unfinished, the MPI thread makes no MPI call. */
bool progress_wait(const struct progress_entry *entry, double seconds);

typedef bool entry_predicate(const struct progress_entry *entry, const void *user_data);

/* Waits until at most `max_count` unfinished entries satisfy `matches`. */
void progress_wait_for_matching(entry_predicate *matches, const void *user_data, int max_count);

/* Waits until at most `max_count` entries of `group`, or of all if it is NULL, are unfinished. */
void progress_drain(const void *group, int max_count);

#endif
