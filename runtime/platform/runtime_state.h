/* The state that lasts from toroid_init to toroid_finalize. */
#ifndef RUNTIME_PLATFORM_RUNTIME_STATE_H
#define RUNTIME_PLATFORM_RUNTIME_STATE_H

#include <starpu.h>

#include "runtime/base/tags.h"
#include "runtime/platform/devices.h"
#include "runtime/platform/processor.h"

struct runtime_state {
    int init_count;     /* toroid_init calls without a matching toroid_finalize */
    bool may_overlap;   /* the caller may use MPI and BLAS while StarPU's threads do */
    bool attached;      /* StarPU is the program's */
    MPI_Comm parent;    /* a private copy */
    MPI_Comm transport; /* for StarPU's transfers: `parent`, or the program's if attached */
    struct tags tags;
    int priority; /* of every task, if attached */
    unsigned scheduling_context;
    int host; /* the parent rank of this host's first rank */
    struct affinity affinity;
    struct devices devices;
    toroid_machine machine;
    struct processor processor;
    bool fxt_enabled; /* StarPU is writing a trace of its own */
    int next_context_serial;
    int contexts, matrices;              /* live objects */
    double host_bytes;                   /* estimated memory of all matrices on this host */
    uint64_t context_ids[CONTEXT_WORDS]; /* a bit for each one in use */
};

extern struct runtime_state runtime;

bool is_mpi_finalized(void);

/* False once the program has shut down the StarPU or MPI under Toroid. */
bool runtime_is_running(void);

toroid_status runtime_check_started(void);

/* Submits the task, with the priority and scheduling context of toroid_attach if attached. */
void runtime_submit_task(struct starpu_task *task);

#endif
