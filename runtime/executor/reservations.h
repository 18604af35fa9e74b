/* Orders a call among the tasks on the user's tiles, although its tasks are submitted later.
 *
 * At submission each tile gets two empty tasks. The first waits for earlier work on the tile; the
 * second blocks later work until it is released. In between, the call's tasks bypass the tile's
 * sequential consistency and are ordered through a proxy handle that is private to the call. */
#ifndef RUNTIME_EXECUTOR_RESERVATIONS_H
#define RUNTIME_EXECUTOR_RESERVATIONS_H

#include <stdatomic.h>

#include "algos/schedule/accesses.h"
#include "runtime/executor/call.h"

struct tile_reservation {
    starpu_data_handle_t tile, proxy;     /* NULL for a tile outside the call's views */
    starpu_data_handle_t lookahead_proxy; /* if `has_lookahead_unit` */
    enum starpu_data_access_mode mode;
    bool has_lookahead_unit;
    bool written;         /* by a task submitted so far */
    bool is_early_input;  /* counted in pending_inputs */
    bool forgets_readers; /* first frees StarPU's list of the tile's readers, if it is idle */
    /* After an offloaded call, the tile is fetched to the host with or without invalidation. */
    bool invalidates, prefetches;
    int64_t steps_needed; /* 1 + the last step that accesses the tile */
    struct starpu_task *release;
};

struct reservations {
    struct tile_reservation *all;
    int64_t count;
    /* The entered reservations sorted by `steps_needed`. */
    struct tile_reservation **release_order;
    int64_t entered_count, released_count;
    /* Each operand's offset and leading dimension in `all`; views of one storage share theirs. */
    int64_t first[OPERAND_COUNT], ld[OPERAND_COUNT];
    atomic_long held;
    /* Between hosts, the input tiles of the first steps that earlier work still holds. The call
     * waits for them, or its other input's transfers would compete with that work for the links. */
    atomic_long pending_inputs;
};

/* If `blocking` and call->on_device are set, the output tiles are prefetched to host memory. */
bool reservations_allocate(struct reservations *set, const struct call *call,
                           const struct arguments *arguments, bool blocking);
void reservations_free(struct reservations *set);

void reservations_enter(struct reservations *set);

/* An empty task, not yet submitted, that fetches the handle to main memory. */
struct starpu_task *create_fetch_task(starpu_data_handle_t handle);

/* For one of an access's tiles, counted column by column. */
struct tile_reservation *reservations_find(const struct reservations *set,
                                           const struct access *access, int64_t index);

/* Sets each tile's `steps_needed` from the call's steps. */
void reservations_compute_last_use(struct reservations *set, struct call *call);

/* Releases each tile that no later step accesses, as soon as the call's tasks on it are done. */
void reservations_release(struct reservations *set, int64_t submitted);

#endif
