/* Runs a schedule on the simulated network, by the executor's rules. */
#ifndef SIMULATOR_REPLAY_H
#define SIMULATOR_REPLAY_H

#include "runtime/trace/chrome.h"
#include "simulator/config.h"

struct replay {
    double seconds;    /* for the replayed steps */
    double *step_ends; /* when each step had ended on all ranks; the caller frees these */
    double busiest_link_bytes;
    int64_t messages;
    struct rank_trace *traces; /* by rank, if config->traces is set */
    bool trace_is_full;
};

/* Can be called only once in a process. */
struct replay replay_run(const struct simulation_config *given);

#endif
