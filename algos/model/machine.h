/* The machine as the planner sees it. Nothing here is timed, so that a call's method, and with it
 * the order of its sums, is the same on every rank and in every run. */
#ifndef ALGOS_MODEL_MACHINE_H
#define ALGOS_MODEL_MACHINE_H

/* Zero selects a nominal value. */
struct machine {
    bool one_host;
    int workers;
    double device_bytes; /* the minimum over the ranks' devices; zero if there are none */
    double cache_bytes;  /* of a core's second-level cache; the minimum over the ranks */
    double rank_flops;   /* per second, in double precision */
    double link_bytes;   /* per second, in each direction */
    double latency;      /* of a message, in seconds */
};

#endif
