/* Keeps events in one array of fixed size, from any thread. */
#include "runtime/trace/recorder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct recorder recorder;

bool recorder_start(int ranks)
{
    recorder = (struct recorder){.overflow_time = INFINITY, .ranks = ranks};
    recorder.events = malloc(MAX_EVENTS * sizeof *recorder.events);
    recorder.rank_at = malloc((size_t)ranks * sizeof *recorder.rank_at);
    return recorder.events != nullptr && recorder.rank_at != nullptr;
}

void recorder_free(void)
{
    free(recorder.events);
    free(recorder.rank_at);
    recorder = (struct recorder){};
}

void recorder_set_torus(const struct torus *torus, const int *parent_ranks)
{
    if (torus_get_size(torus) == recorder.ranks) {
        recorder.torus = *torus;
        memcpy(recorder.rank_at, parent_ranks, (size_t)recorder.ranks * sizeof(int));
    }
}

void recorder_add(const struct event *event)
{
    const long index = atomic_fetch_add(&recorder.event_count, 1);
    if (index < MAX_EVENTS) {
        recorder.events[index] = *event;
    } else if (event->end < recorder.overflow_time) {
        recorder.overflow_time = event->end;
    }
}

struct time_span recorder_get_task_span(void)
{
    struct starpu_profiling_task_info *info = starpu_task_get_current()->profiling_info;
    const double now = clock_get_seconds();
    if (info == nullptr) {
        /* The program has turned StarPU's profiling off again. */
        return (struct time_span){now, now, starpu_worker_get_id(), false};
    }
    const double origin = now - 1e-6 * starpu_timing_now();
    return (struct time_span){origin + 1e-6 * starpu_timing_timespec_to_us(&info->start_time),
                              origin + 1e-6 * starpu_timing_timespec_to_us(&info->end_time),
                              info->workerid, false};
}
