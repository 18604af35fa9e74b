/* This rank's events while a trace runs. */
#ifndef RUNTIME_TRACE_RECORDER_H
#define RUNTIME_TRACE_RECORDER_H

#include <starpu.h>
#include <stdatomic.h>

#include "runtime/base/clock.h"
#include "runtime/trace/event.h"

enum { MAX_EVENTS = 1 << 19 };

struct recorder {
    struct event *events;    /* NULL unless a trace runs; changes only while no call does */
    atomic_long event_count; /* of which the first MAX_EVENTS are kept */
    _Atomic double overflow_time;
    /* Of the latest call that included all ranks; zero dimensions before there is one. */
    struct torus torus;
    int ranks, *rank_at;
};

extern struct recorder recorder;

/* An interval on clock_get_seconds's clock and, for a kernel, the worker that ran it. */
struct time_span {
    double begin, end;
    int worker;
    bool is_inline;
};

static inline bool recorder_is_active(void)
{
    return recorder.events != nullptr;
}

static inline double recorder_get_time(void)
{
    return recorder_is_active() ? clock_get_seconds() : 0;
}

static inline int recorder_get_first_worker(void)
{
    return starpu_worker_get_by_type(STARPU_CPU_WORKER, 0);
}

/* False if memory runs out. */
bool recorder_start(int ranks);
void recorder_free(void);

/* These require an active trace. The torus is kept only if all the parent's ranks are on it. */
void recorder_set_torus(const struct torus *torus, const int *parent_ranks);
void recorder_add(const struct event *event);

/* In a task's callback, while a trace runs: when and where StarPU ran it. */
struct time_span recorder_get_task_span(void);

#endif
