/* A SimGrid torus and its clock. There can be one in a process. */
#ifndef SIMULATOR_NETWORK_H
#define SIMULATOR_NETWORK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "algos/layout/torus.h"

/* Runs when the simulated clock reaches its event. */
struct event_callback {
    void (*run)(void *user_data);
    void *user_data;
};

/* SimGrid recomputes bandwidth shares whenever a transfer starts or ends. With `tick` above zero,
 * those times are rounded to multiples of `tick` seconds, so there are fewer. */
void network_open(const struct torus *torus, double link_bytes, double latency, double tick);

/* Before the first transfer between two ranks. Returns the latency of the route. */
double network_connect(int from, int to);

/* Runs the callback when the last byte has been sent, one route latency before it arrives. */
void network_transfer(int from, int to, int64_t bytes, struct event_callback callback);

/* Callbacks with equal times run in the order of scheduling. */
void network_schedule(double seconds, struct event_callback callback);
double network_get_time(void);

/* Runs until no event is pending. */
void network_run(void);

/* Adds `bytes` to each link of the route, and returns the maximum on any link so far. */
double network_add_load(int from, int to, double bytes);

#ifdef __cplusplus
}
#endif

#endif
