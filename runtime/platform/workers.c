/* Puts idle workers to sleep and wakes them when a task is ready.
 *
 * Packaged StarPU workers only spin. Its idle hook can block them, but nothing reports new work,
 * so the scheduling policy is wrapped to count the tasks pushed, whoever submitted them. */
#include "runtime/platform/workers.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "algos/layout/integers.h"
#include "codelets/cpu/blas.h"
#include "runtime/base/clock.h"
#include "runtime/platform/parallel_for.h"

/* A worker that has popped a task passes through the hook while it fetches the task's data. */
enum { PASSES_BEFORE_SLEEP = 4 };

/* Tasks pinned to a worker bypass the policy, and are noticed after this many seconds. */
static const double MAX_SLEEP_SECONDS = 0.1;

/* A worker is not notified when its task's data arrives from a device. */
static const double FETCH_SLEEP_SECONDS = 50e-6;

/* For a device's worker during a call, indexed by on_cpus. Its next kernel is already queued, and a
 * device that the CPU emulates needs the core. */
static const double MAX_BUSY_SLEEP_SECONDS[2] = {20e-6, 500e-6};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t pushed = PTHREAD_COND_INITIALIZER;
static uint64_t push_count;
static bool stopping;
static int blas_limit_depth, saved_blas_threads;

static const struct starpu_sched_policy *policy;
static struct starpu_sched_policy waking_policy;
static int idle_hook, device_hook;
static void (*idle_callback)(void);
static double last_push_time, max_busy_sleep; /* for devices */

static thread_local uint64_t seen_push_count;
static thread_local int idle_passes;
static thread_local bool is_fetching, has_worked;

void workers_wake(void)
{
    pthread_mutex_lock(&lock);
    push_count++;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&pushed);
}

static int push_and_wake(struct starpu_task *task)
{
    const int result = policy->push_task(task);
    workers_wake();
    return result;
}

static struct starpu_task *pop_and_record(unsigned context)
{
    struct starpu_task *task = policy->pop_task(context);
    is_fetching = task != nullptr;
    if (task != nullptr) {
        idle_passes = 0;
        has_worked = true;
    }
    return task;
}

static unsigned run_idle_hook(void *)
{
    if (parallel_for_try_iteration()) {
        return 1;
    }
    if (has_worked && !is_fetching) {
        has_worked = false;
        idle_callback();
    }
    pthread_mutex_lock(&lock);
    if (seen_push_count == push_count && ++idle_passes >= PASSES_BEFORE_SLEEP && !stopping) {
        const double seconds = is_fetching ? FETCH_SLEEP_SECONDS : MAX_SLEEP_SECONDS;
        clock_wait_until(&pushed, &lock, clock_get_seconds() + seconds);
        idle_passes = 0;
    }
    seen_push_count = push_count;
    pthread_mutex_unlock(&lock);
    return 1;
}

/* A device's worker polls its kernels, its transfers and requests for its data, with no
 * notification. So it backs off increasingly while no call runs. */
static unsigned run_device_hook(void *)
{
    const int worker = starpu_worker_get_id();
    if (worker < 0 || starpu_worker_get_type(worker) == STARPU_CPU_WORKER) {
        return 1;
    }
    pthread_mutex_lock(&lock);
    const double now = clock_get_seconds();
    last_push_time = seen_push_count != push_count ? now : last_push_time;
    seen_push_count = push_count;
    const double seconds = fmin(clock_get_backoff(now - last_push_time),
                                blas_limit_depth > 0 ? max_busy_sleep : INFINITY);
    if (seconds > 0 && !stopping) {
        clock_wait_until(&pushed, &lock, now + seconds);
    }
    pthread_mutex_unlock(&lock);
    clock_sleep(0);
    return 1;
}

void workers_expect_transfer(void)
{
    if (starpu_worker_get_count() > starpu_cpu_worker_get_count()) {
        workers_wake();
    }
}

static const struct starpu_sched_policy *find_policy(const char *name)
{
    struct starpu_sched_policy **entry = starpu_sched_get_predefined_policies();
    while (*entry != nullptr && strcmp((*entry)->policy_name, name) != 0) {
        entry++;
    }
    return *entry != nullptr && (*entry)->pop_task != nullptr ? *entry : nullptr;
}

int workers_get_limit(void)
{
    return blas_is_thread_safe() ? STARPU_MAXCPUS : 1;
}

void workers_configure(struct starpu_conf *conf, const struct affinity *affinity,
                       const struct devices *devices)
{
    /* One priority queue runs the oldest step first, which frees a slot soonest. With devices, each
     * task goes to the worker that would finish it first, transfers included. */
    const char *fallback = devices->backend != nullptr ? "dmdas" : "prio";
    const char *name = getenv("STARPU_SCHED");
    policy = find_policy(name != nullptr && find_policy(name) != nullptr ? name : fallback);
    STARPU_ASSERT(policy != nullptr);
    waking_policy = *policy;
    waking_policy.push_task = push_and_wake;
    waking_policy.pop_task = pop_and_record;
    starpu_conf_init(conf);
    conf->sched_policy_name = nullptr;
    conf->sched_policy = &waking_policy;
    /* Each device's worker needs a core to submit its kernels. */
    const int cores = affinity->cores - devices->chosen.count;
    conf->ncpus = (int)max64(1, min64(cores, workers_get_limit()));
    conf->ncuda = 0;
    conf->nopencl = 0;
    conf->catch_signals = 0;
    max_busy_sleep = MAX_BUSY_SLEEP_SECONDS[devices->chosen.on_cpus];
    if (devices->backend != nullptr) {
        devices->backend->configure(conf, &devices->chosen);
    }
}

static void bind_worker(void *affinity)
{
    affinity_bind_worker(affinity, starpu_worker_get_id());
}

void workers_start(struct affinity *affinity, void (*on_idle)(void))
{
    idle_callback = on_idle;
    starpu_execute_on_each_worker(bind_worker, affinity, STARPU_CPU);
    stopping = false;
    parallel_for_reset();
    idle_hook = starpu_idle_hook_register(run_idle_hook, nullptr);
    const bool has_devices = starpu_worker_get_count() > starpu_cpu_worker_get_count();
    device_hook = has_devices ? starpu_progression_hook_register(run_device_hook, nullptr) : -1;
}

void workers_stop(void)
{
    pthread_mutex_lock(&lock);
    stopping = true;
    pthread_cond_broadcast(&pushed);
    pthread_mutex_unlock(&lock);
    starpu_idle_hook_deregister(idle_hook);
    if (device_hook >= 0) {
        starpu_progression_hook_deregister(device_hook);
    }
}

int workers_count_cpus(unsigned scheduling_context)
{
    int count = 0;
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
        count += starpu_worker_get_type(worker) == STARPU_CPU_WORKER &&
                 starpu_sched_ctx_contains_worker(worker, scheduling_context);
    }
    return count;
}

bool workers_have_spare_core(void)
{
    return starpu_task_nready() < (int)starpu_cpu_worker_get_count();
}

void workers_limit_blas(void)
{
    pthread_mutex_lock(&lock);
    if (blas_limit_depth++ == 0 && openblas_get_parallel() == OPENBLAS_THREAD) {
        saved_blas_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    pthread_mutex_unlock(&lock);
}

void workers_restore_blas(void)
{
    pthread_mutex_lock(&lock);
    if (--blas_limit_depth == 0 && openblas_get_parallel() == OPENBLAS_THREAD) {
        openblas_set_num_threads(saved_blas_threads);
    }
    pthread_mutex_unlock(&lock);
}
