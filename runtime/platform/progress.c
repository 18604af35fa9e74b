/* Throttles StarPU's MPI thread with a heartbeat: a message that the rank sends to itself.
 *
 * That thread busy-polls while any transfer is pending, taking half of a core that a worker needs,
 * and has no hook. But it runs completion callbacks with no lock held. So each heartbeat's callback
 * advances the requests, sleeps, and sends the next heartbeat. */
#include "runtime/platform/progress.h"

#include <math.h>
#include <starpu_mpi.h>
#include <stdatomic.h>

#include "runtime/base/clock.h"
#include "runtime/platform/workers.h"

/* A transfer takes several passes of the MPI thread on both ranks before anything completes. */
enum { EAGER_HEARTBEATS = 3 };

static const double MIN_BUSY_SLEEP_SECONDS = 250e-6;
static const double MAX_BUSY_SLEEP_SECONDS = 4e-3;
static const double MAX_SLEEP_SECONDS = 1;

/* The program's transfers cannot interrupt a sleep, so this bounds their added latency. */
static const double MAX_SHARED_SLEEP_SECONDS = 100e-6;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t notified = PTHREAD_COND_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static struct progress_entry *head, **tail = &head;
static bool is_running, has_event;
static atomic_bool is_thread_shared;

/* The heartbeat's state. Only the MPI thread accesses it while the heartbeat runs. */
static struct {
    MPI_Comm communicator;
    int64_t tag;
    int rank;
    char sent, received;
    starpu_data_handle_t outgoing, incoming;
    int completion_count;
    int idle_count;
    double last_event_time, min_sleep_seconds;
} state;

static void on_heartbeat(void *);

/* The send is posted first: a receive alone would make the MPI thread spin, possibly on the core
 * that the caller needs to post the send. */
static void send_heartbeat(void)
{
    starpu_mpi_isend_detached(state.outgoing, state.rank, state.tag, state.communicator,
                              on_heartbeat, nullptr);
    starpu_mpi_irecv_detached(state.incoming, state.rank, state.tag, state.communicator,
                              on_heartbeat, nullptr);
}

static bool acquire_tag_range(struct progress_entry *entry)
{
    const struct progress_entry *earlier = entry->has_tag_range ? entry : head;
    while (earlier != entry && earlier->tag_range != entry->tag_range) {
        earlier = earlier->next;
    }
    return entry->has_tag_range = earlier == entry;
}

/* Called and returns with the lock held. Returns whether any entry waits for MPI. */
static bool advance_all(void)
{
    bool communicating = false;
    for (struct progress_entry **link = &head; *link != nullptr;) {
        struct progress_entry *entry = *link;
        if (!acquire_tag_range(entry)) {
            link = &entry->next;
            continue;
        }
        pthread_mutex_unlock(&lock);
        const enum progress_state result = entry->advance(entry);
        pthread_mutex_lock(&lock);
        communicating = communicating || result == PROGRESS_COMMUNICATING;
        if (result == PROGRESS_FINISHED) {
            *link = entry->next;
            tail = *link == nullptr ? link : tail;
            entry->finished = true;
            pthread_cond_broadcast(&finished);
        } else {
            link = &entry->next;
        }
    }
    return communicating;
}

static double get_sleep_seconds(bool communicating)
{
    const double idle_seconds = clock_get_seconds() - state.last_event_time;
    if (!communicating) {
        return MAX_SLEEP_SECONDS;
    }
    if (state.idle_count < EAGER_HEARTBEATS) {
        return 0;
    }
    if (workers_have_spare_core()) {
        return fmax(clock_get_backoff(idle_seconds), state.min_sleep_seconds);
    }
    return fmin(fmax(idle_seconds, MIN_BUSY_SLEEP_SECONDS), MAX_BUSY_SLEEP_SECONDS);
}

static void sleep_until_event(double seconds)
{
    if (seconds > 0) {
        pthread_mutex_lock(&lock);
        if (!has_event) {
            clock_wait_until(&notified, &lock, clock_get_seconds() + seconds);
        }
        pthread_mutex_unlock(&lock);
    } else if (state.idle_count >= EAGER_HEARTBEATS) {
        clock_sleep(0);
    }
}

static void on_heartbeat(void *)
{
    if (++state.completion_count < 2) {
        return;
    }
    state.completion_count = 0;
    pthread_mutex_lock(&lock);
    state.idle_count = has_event ? 0 : state.idle_count + (state.idle_count < EAGER_HEARTBEATS);
    state.last_event_time = has_event ? clock_get_seconds() : state.last_event_time;
    has_event = false;
    const bool communicating = advance_all();
    const bool has_entries = is_running = head != nullptr;
    pthread_mutex_unlock(&lock);
    if (has_entries) {
        const double limit = is_thread_shared ? MAX_SHARED_SLEEP_SECONDS : MAX_SLEEP_SECONDS;
        sleep_until_event(fmin(get_sleep_seconds(communicating), limit));
        send_heartbeat();
    }
}

void progress_start(MPI_Comm communicator, int64_t tag, bool one_host)
{
    state.tag = tag;
    is_thread_shared = false;
    /* Polling a network takes system calls, and its buffers cover a short sleep. */
    state.min_sleep_seconds = one_host ? 0 : MIN_BUSY_SLEEP_SECONDS;
    state.communicator = communicator;
    MPI_Comm_rank(communicator, &state.rank);
    starpu_variable_data_register(&state.outgoing, STARPU_MAIN_RAM, (uintptr_t)&state.sent, 1);
    starpu_variable_data_register(&state.incoming, STARPU_MAIN_RAM, (uintptr_t)&state.received, 1);
    /* Heartbeats are sequential anyway, and implicit ordering would cost four tasks each. */
    starpu_data_set_sequential_consistency_flag(state.outgoing, 0);
    starpu_data_set_sequential_consistency_flag(state.incoming, 0);
}

void progress_share_thread(void)
{
    is_thread_shared = true;
    progress_notify();
}

void progress_stop(void)
{
    starpu_data_unregister(state.outgoing);
    starpu_data_unregister(state.incoming);
}

void progress_add(struct progress_entry *entry)
{
    pthread_mutex_lock(&lock);
    entry->next = nullptr;
    *tail = entry;
    tail = &entry->next;
    const bool was_running = is_running;
    is_running = true;
    pthread_mutex_unlock(&lock);
    progress_notify();
    if (!was_running) {
        send_heartbeat();
    }
}

void progress_notify(void)
{
    pthread_mutex_lock(&lock);
    has_event = true;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&notified);
}

bool progress_wait(const struct progress_entry *entry, double seconds)
{
    const double deadline = clock_get_seconds() + seconds;
    pthread_mutex_lock(&lock);
    while (!entry->finished && seconds > 0 && clock_wait_until(&finished, &lock, deadline)) {
    }
    const bool done = entry->finished;
    pthread_mutex_unlock(&lock);
    return done;
}

void progress_wait_for_matching(entry_predicate *matches, const void *user_data, int max_count)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        int count = 0;
        for (const struct progress_entry *entry = head; entry != nullptr; entry = entry->next) {
            count += matches(entry, user_data);
        }
        if (count <= max_count) {
            break;
        }
        pthread_cond_wait(&finished, &lock);
    }
    pthread_mutex_unlock(&lock);
}

static bool is_in_group(const struct progress_entry *entry, const void *group)
{
    return group == nullptr || entry->group == group;
}

void progress_drain(const void *group, int max_count)
{
    progress_wait_for_matching(is_in_group, group, max_count);
}
