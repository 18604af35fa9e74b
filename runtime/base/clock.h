/* Sleeps and timed waits. Times are in seconds, on the monotonic clock. */
#ifndef RUNTIME_BASE_CLOCK_H
#define RUNTIME_BASE_CLOCK_H

#include <pthread.h>

double clock_get_seconds(void);

/* The sleep time between polls, after `idle_seconds` without an event. */
double clock_get_backoff(double idle_seconds);

/* Zero only yields the core. */
void clock_sleep(double seconds);

/* False once the deadline has passed. */
bool clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline);

#endif
