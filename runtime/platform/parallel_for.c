/* Distributes iterations through an atomic counter. A worker that has run one spins briefly, since
 * an iterative solver's next call comes sooner than a sleeping worker can be woken. */
#include "runtime/platform/parallel_for.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "codelets/cpu/dispatch.h"

static const double SPIN_SECONDS = 300e-6;

static pthread_mutex_t caller_lock = PTHREAD_MUTEX_INITIALIZER;
static const struct kernel_call *_Atomic iterations;
static struct time_span *_Atomic spans;
static atomic_int unclaimed, unfinished, spinner_count, caller_cpu;
static thread_local double spin_deadline; /* zero unless this worker is spinning */

static void run_iteration(int index)
{
    const double begin = recorder_get_time();
    cpu_run_kernel(&iterations[index]);
    spans[index] = (struct time_span){begin, recorder_get_time(), starpu_worker_get_id(), true};
}

static bool run_unclaimed(void)
{
    bool has_run = false;
    for (int remaining = unclaimed; remaining > 0; remaining = unclaimed) {
        if (atomic_compare_exchange_weak(&unclaimed, &remaining, remaining - 1)) {
            run_iteration(remaining);
            unfinished--;
            has_run = true;
        }
    }
    return has_run;
}

void run_parallel_for(const struct kernel_call *calls, struct time_span *results, int count,
                      void (*wake)(void))
{
    pthread_mutex_lock(&caller_lock);
    caller_cpu = sched_getcpu();
    unfinished = count;
    /* The caller always runs iteration 0, so that its data stays in that core's cache. */
    iterations = calls;
    spans = results;
    unclaimed = count - 1;
    if (spinner_count < count - 1) {
        wake();
    }
    run_iteration(0);
    run_unclaimed();
    while (unfinished > 1) {
        sched_yield();
    }
    pthread_mutex_unlock(&caller_lock);
}

void parallel_for_reset(void)
{
    spinner_count = 0;
}

bool parallel_for_try_iteration(void)
{
    const bool was_spinning = spin_deadline > 0;
    const bool is_other_cpu = sched_getcpu() != caller_cpu;
    if (is_other_cpu && run_unclaimed()) {
        spin_deadline = clock_get_seconds() + SPIN_SECONDS;
    } else if (was_spinning && (!is_other_cpu || clock_get_seconds() > spin_deadline)) {
        spin_deadline = 0;
    }
    if (was_spinning != (spin_deadline > 0)) {
        spinner_count += was_spinning ? -1 : 1;
    }
    return spin_deadline > 0;
}
