/* Timed sleeps and waits. */
#include "runtime/base/clock.h"

#include <math.h>
#include <sched.h>
#include <time.h>

static struct timespec make_timespec(double seconds)
{
    const double bounded = fmin(fmax(seconds, 0), 1e15);
    return (struct timespec){(time_t)bounded, (long)((bounded - floor(bounded)) * 1e9)};
}

double clock_get_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double clock_get_backoff(double idle_seconds)
{
    /* The shortest sleep takes about 60 us. After 500 us, sleeping lengthens a wait by 1/16. */
    return idle_seconds < 500e-6 ? 0 : fmin(idle_seconds / 16, 2e-3);
}

void clock_sleep(double seconds)
{
    if (seconds > 0) {
        const struct timespec duration = make_timespec(seconds);
        nanosleep(&duration, nullptr);
    } else {
        sched_yield();
    }
}

bool clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline)
{
    const struct timespec until = make_timespec(deadline);
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &until) == 0;
}
