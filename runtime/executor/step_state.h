/* One step in flight as StarPU tasks and transfers. */
#ifndef RUNTIME_EXECUTOR_STEP_STATE_H
#define RUNTIME_EXECUTOR_STEP_STATE_H

#include "runtime/executor/reservations.h"

struct step_state {
    const struct call *call;
    const struct reservations *reservations;
    const struct step *step;
    int64_t tag;
    starpu_data_handle_t fence;  /* in place, orders the step's writes after its reads */
    struct starpu_task *barrier; /* without overlap, delays writes of C until transfers end */
    struct segment *segments;
    struct operation_state *items;     /* one for each operation */
    atomic_long unfinished, transfers; /* `unfinished` includes the transfers */
};

bool step_state_allocate(struct step_state *state, const struct call *call,
                         const struct reservations *reservations);
void step_state_free(struct step_state *state);

/* On the MPI thread. progress_notify is called whenever `unfinished` decreases. */
void step_state_submit(struct step_state *state, const struct step *step, int64_t number);

/* Call once `unfinished` is zero. */
void step_state_retire(struct step_state *state);

#endif
