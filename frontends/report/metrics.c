/* Sweeps each rank's timeline, counting its busy workers and its incoming transfers in flight. */
#include "frontends/report/metrics.h"

#include <math.h>
#include <stdlib.h>

#include "frontends/report/links.h"

/* The fractions of the run time above which the workers, or the links, count as saturated. */
static const double COMPUTE_BOUND_FRACTION = 0.85;
static const double NETWORK_BOUND_FRACTION = 0.7;

struct times {
    double computing, communicating, overlapped, waiting;
    double received_bytes; /* bytes */
};

/* The start or end of a span, and the resulting changes in the two counts. */
struct edge {
    double time;
    int rank;
    signed char tasks, transfers;
};

static int compare_edges(const void *first, const void *second)
{
    const struct edge *x = first;
    const struct edge *y = second;
    return x->rank != y->rank ? x->rank - y->rank : (x->time > y->time) - (x->time < y->time);
}

static void accumulate_times(const struct timeline *timeline, struct times *times)
{
    struct edge *edges = resize_array(nullptr, 2 * timeline->count, sizeof *edges);
    for (size_t i = 0; i < timeline->count; i++) {
        const struct span *span = &timeline->spans[i];
        const bool is_task = span_is_task(span);
        edges[2 * i] =
            (struct edge){span->begin, span->rank, (signed char)is_task, (signed char)!is_task};
        edges[2 * i + 1] = (struct edge){span->end, span->rank, is_task ? -1 : 0, is_task ? 0 : -1};
        times[span->rank].received_bytes += (double)span->bytes;
    }
    qsort(edges, 2 * timeline->count, sizeof *edges, compare_edges);
    int64_t tasks = 0;
    int64_t transfers = 0;
    for (const struct edge *edge = edges; edge + 1 < edges + 2 * timeline->count; edge++) {
        tasks += edge->tasks;
        transfers += edge->transfers;
        const double duration = edge[1].rank == edge->rank ? edge[1].time - edge->time : 0;
        const size_t workers =
            json_object_size(json_array_get(timeline->workers, (size_t)edge->rank));
        const double busy = fmin(1, (double)tasks / fmax(1, (double)workers));
        struct times *rank_times = &times[edge->rank];
        rank_times->computing += duration * busy;
        if (transfers > 0) {
            rank_times->communicating += duration;
            rank_times->overlapped += tasks > 0 ? duration : 0;
            rank_times->waiting += duration * (1 - busy);
        }
    }
    free(edges);
}

static int compare_operations(const void *first, const void *second)
{
    const struct span *x = first;
    const struct span *y = second;
    return x->context != y->context ? (x->context > y->context) - (x->context < y->context)
                                    : (x->operation > y->operation) - (x->operation < y->operation);
}

static int compare_begin_times(const void *first, const void *second)
{
    const struct span *x = first;
    const struct span *y = second;
    return (x->begin > y->begin) - (x->begin < y->begin);
}

/* Excludes the time between operations, which belongs to the application. */
static double compute_run_seconds(struct timeline *timeline)
{
    qsort(timeline->spans, timeline->count, sizeof *timeline->spans, compare_operations);
    struct span *windows = resize_array(nullptr, timeline->count, sizeof *windows);
    size_t count = 0;
    for (const struct span *span = timeline->spans; span < timeline->spans + timeline->count;
         span++) {
        if (count > 0 && span->operation >= 0 &&
            compare_operations(span, &windows[count - 1]) == 0) {
            windows[count - 1].begin = fmin(windows[count - 1].begin, span->begin);
            windows[count - 1].end = fmax(windows[count - 1].end, span->end);
        } else {
            windows[count++] = *span;
        }
    }
    qsort(windows, count, sizeof *windows, compare_begin_times);
    double seconds = 0;
    double covered_until = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        seconds += fmax(0, windows[i].end - fmax(covered_until, windows[i].begin));
        covered_until = fmax(covered_until, windows[i].end);
    }
    free(windows);
    return seconds;
}

static json_t *times_to_json(const struct times *times, double seconds)
{
    return json_pack("{sf sf sf sf so sI}", "computing_seconds", times->computing,
                     "waiting_seconds", times->waiting, "other_idle_seconds",
                     fmax(0, round(1e9 * (seconds - times->computing - times->waiting)) / 1e9),
                     "communicating_seconds", times->communicating, "hidden_fraction",
                     times->communicating > 0 ? json_real(times->overlapped / times->communicating)
                                              : json_null(),
                     "received_bytes", (json_int_t)fmin(times->received_bytes, 0x1p62));
}

static json_t *find_bottleneck(const struct times *mean, double max_computing, double seconds)
{
    const double total = fmax(seconds, 1e-12);
    const double busy = mean->computing / total;
    const double waiting = mean->waiting / total;
    const double imbalance = (max_computing - mean->computing) / total;
    const double other = 1 - busy - waiting - imbalance;
    const char *bottleneck = "computation";
    char summary[200];
    if (busy >= COMPUTE_BOUND_FRACTION) {
        snprintf(summary, sizeof summary,
                 "Computation limited the run: the workers were busy for %.0f%% of it.",
                 100 * busy);
    } else if (waiting >= imbalance && waiting >= other) {
        bottleneck = "communication";
        snprintf(summary, sizeof summary,
                 "%s limited the run: data was on its way for %.0f%% of it, and the workers waited "
                 "for %.0f%%.",
                 mean->communicating >= NETWORK_BOUND_FRACTION * total
                     ? "The network"
                     : "Communication that was not hidden",
                 100 * mean->communicating / total, 100 * waiting);
    } else if (imbalance >= other) {
        bottleneck = "imbalance";
        snprintf(summary, sizeof summary,
                 "Load imbalance limited the run: the busiest rank computed for %.0f%% of it, and "
                 "the average one for %.0f%%.",
                 100 * max_computing / total, 100 * busy);
    } else {
        bottleneck = "latency";
        snprintf(summary, sizeof summary,
                 "Latency limited the run: for %.0f%% of it, workers were idle with no data on its "
                 "way to them.",
                 100 * (1 - busy - waiting));
    }
    return json_pack("{ss ss}", "limit", bottleneck, "verdict", summary);
}

static json_t *describe_trace(const struct timeline *timeline, double seconds)
{
    json_t *torus = timeline->network.torus_dimensions > 0 ? json_array() : json_null();
    for (int d = 0; d < timeline->network.torus_dimensions; d++) {
        json_array_append_new(torus, json_integer(timeline->network.torus[d]));
    }
    return json_pack("{so si so so sb sb sI sf}", "trace", make_printable(timeline->path), "ranks",
                     timeline->ranks, "torus", torus, "methods", list_names(timeline->methods),
                     "simulated", timeline->simulated, "cut_short", timeline->truncated, "events",
                     (json_int_t)timeline->count, "seconds", seconds);
}

static void add_links(json_t *metrics, const struct timeline *timeline)
{
    json_t *links = compute_link_loads(timeline);
    json_int_t max_link_bytes = 0;
    for (size_t i = 0; i < json_array_size(links); i++) {
        const json_int_t bytes =
            json_integer_value(json_object_get(json_array_get(links, i), "bytes"));
        max_link_bytes = bytes > max_link_bytes ? bytes : max_link_bytes;
    }
    json_object_set_new(metrics, "busiest_link_bytes", json_integer(max_link_bytes));
    json_object_set_new(metrics, "links", links);
}

json_t *compute_metrics(struct timeline *timeline)
{
    const int ranks = timeline->ranks;
    struct times *times = allocate_zeroed((size_t)ranks, sizeof *times);
    accumulate_times(timeline, times);
    const double seconds = compute_run_seconds(timeline);
    struct times mean = {};
    double max_computing = 0;
    json_t *by_rank = json_array();
    for (const struct times *rank_times = times; rank_times < times + ranks; rank_times++) {
        mean.computing += rank_times->computing / ranks;
        mean.communicating += rank_times->communicating / ranks;
        mean.overlapped += rank_times->overlapped / ranks;
        mean.waiting += rank_times->waiting / ranks;
        mean.received_bytes += rank_times->received_bytes;
        max_computing = fmax(max_computing, rank_times->computing);
        json_array_append_new(by_rank, times_to_json(rank_times, seconds));
    }
    free(times);
    json_t *metrics = describe_trace(timeline, seconds);
    json_object_update_new(metrics, times_to_json(&mean, seconds));
    json_object_set_new(
        metrics, "imbalance",
        json_real(mean.computing > 0 ? fmax(0, max_computing / mean.computing - 1) : 0));
    json_object_update_new(metrics, find_bottleneck(&mean, max_computing, seconds));
    json_object_set_new(metrics, "by_rank", by_rank);
    add_links(metrics, timeline);
    return metrics;
}
