/* A rank is a process, with a thread for each worker, one for each peer that it sends to, and one
 * on which its peers' flow events end. Times are printed from integer nanoseconds, so that adjacent
 * slices do not overlap and the program's locale cannot change the decimal point. */
#include "runtime/trace/chrome.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "algos/routines/table.h"

enum { FORMAT_VERSION = 1, ARRIVALS_THREAD = 1000, PEER_THREADS = ARRIVALS_THREAD + 1 };

static void print_list(FILE *stream, const char *name, const int *values, int count)
{
    fprintf(stream, ",\"%s\":[", name);
    for (int i = 0; i < count; i++) {
        fprintf(stream, "%s%d", i > 0 ? "," : "", values != nullptr ? values[i] : i);
    }
    fputc(']', stream);
}

void chrome_begin(struct chrome *chrome, const struct trace_header *header)
{
    fprintf(chrome->stream,
            "{\"otherData\":{\"writer\":\"toroid\",\"format\":%d,\"ranks\":%d,\"simulated\":%s,"
            "\"cut_short\":%s",
            FORMAT_VERSION, header->ranks, header->simulated ? "true" : "false",
            header->truncated ? "true" : "false");
    if (header->torus.dimensions > 0) {
        print_list(chrome->stream, "torus", header->torus.length, header->torus.dimensions);
        print_list(chrome->stream, "rank_at", header->rank_at, header->ranks);
    }
    fputs("},\n\"traceEvents\":[", chrome->stream);
}

void chrome_end(struct chrome *chrome)
{
    fputs("\n]}\n", chrome->stream);
}

static void open_event(struct chrome *chrome, char phase, int rank, int thread)
{
    fprintf(chrome->stream, "%s\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d",
            chrome->has_events ? "," : "", phase, rank, thread);
    chrome->has_events = true;
}

static int64_t to_nanoseconds(double seconds)
{
    return llround(fmax(seconds, 0) * 1e9);
}

static void print_time(FILE *stream, const char *name, int64_t time)
{
    fprintf(stream, ",\"%s\":%" PRId64 ".%03d", name, time / 1000, (int)(time % 1000));
}

static void write_track_name(struct chrome *chrome, int rank, int thread, const char *kind,
                             const char *name)
{
    open_event(chrome, 'M', rank, thread);
    fprintf(chrome->stream, ",\"name\":\"%s_name\",\"cat\":\"%s\",\"args\":{\"name\":\"%s\"}}",
            thread < 0 ? "process" : "thread", kind, name);
}

/* Leaves the "args" object open. */
static void open_slice(struct chrome *chrome, int rank, int thread, const char *kind,
                       const char *name, const struct event *event)
{
    open_event(chrome, 'X', rank, thread);
    print_time(chrome->stream, "ts", to_nanoseconds(event->begin));
    print_time(chrome->stream, "dur", to_nanoseconds(event->end) - to_nanoseconds(event->begin));
    const struct method *method = get_method(event->method);
    fprintf(chrome->stream,
            ",\"cat\":\"%s\",\"name\":\"%s\",\"args\":{\"context\":%d,\"operation\":%" PRId64
            ",\"method\":\"%s\",\"step\":%" PRId64,
            kind, name, event->context, event->operation, method != nullptr ? method->name : "",
            event->step);
}

struct name {
    char text[24];
};

static struct name get_worker_name(const struct rank_trace *trace, int worker)
{
    static const char *const kinds[WORKER_KIND_COUNT] = {"cpu", "cuda", "opencl"};
    int kind = 0;
    for (; kind < WORKER_KIND_COUNT - 1 && worker >= trace->workers[kind]; kind++) {
        worker -= trace->workers[kind];
    }
    struct name name;
    snprintf(name.text, sizeof name.text, "%s%d", kinds[kind], worker);
    return name;
}

static void add_task(struct chrome *chrome, const struct rank_trace *trace,
                     const struct event *task)
{
    const char *kernel = kernels[task->kernel].names[task->precision];
    open_slice(chrome, trace->rank, 1 + task->track, "task", kernel, task);
    fprintf(chrome->stream, ",\"worker\":\"%s\",\"kernel\":\"%s\",\"flops\":%" PRId64 "%s",
            get_worker_name(trace, task->track).text, kernel, task->amount,
            task->is_inline ? ",\"inline\":true" : "");
    if (task->space != WORKSPACE) {
        fprintf(chrome->stream, ",\"operand\":\"%c\"", "ABC"[task->space]);
        print_list(chrome->stream, "tile", task->tile, 2);
    }
    fputs("}}", chrome->stream);
}

/* The sender gets the slice, and the receiver an empty one on which the flow event ends. */
static void add_transfer(struct chrome *chrome, int sender, struct event transfer)
{
    chrome->flow_count++;
    for (int is_arrival = 0; is_arrival < 2; is_arrival++) {
        const int rank = is_arrival ? transfer.track : sender;
        const int thread = is_arrival ? ARRIVALS_THREAD : PEER_THREADS + transfer.track;
        transfer.begin = is_arrival ? transfer.end : transfer.begin;
        open_slice(chrome, rank, thread, is_arrival ? "arrival" : "transfer",
                   is_arrival ? "receive" : "send", &transfer);
        fprintf(chrome->stream, ",\"from\":%d,\"to\":%d,\"bytes\":%" PRId64 "}}", sender,
                transfer.track, transfer.amount);
        open_event(chrome, is_arrival ? 'f' : 's', rank, thread);
        print_time(chrome->stream, "ts", to_nanoseconds(transfer.begin));
        fprintf(chrome->stream, ",\"cat\":\"flow\",\"name\":\"message\",\"id\":%" PRId64 "%s}",
                chrome->flow_count, is_arrival ? ",\"bp\":\"e\"" : "");
    }
}

static bool have_same_track(const struct event *x, const struct event *y)
{
    return x->kind == y->kind && x->track == y->track;
}

static int compare_track_and_end(const void *first, const void *second)
{
    const struct event *x = first;
    const struct event *y = second;
    if (have_same_track(x, y)) {
        return (x->end > y->end) - (x->end < y->end);
    }
    return x->kind != y->kind ? x->kind - y->kind : x->track - y->track;
}

/* Slices on a track must not overlap, so this trims them, keeping their union unchanged. */
static void remove_overlaps(struct event *events, int count)
{
    qsort(events, (size_t)count, sizeof *events, compare_track_and_end);
    for (int i = count - 1; i > 0; i--) {
        if (have_same_track(&events[i - 1], &events[i]) && events[i].begin < events[i - 1].end) {
            events[i - 1].begin = fmin(events[i - 1].begin, events[i].begin);
            events[i].begin = events[i - 1].end;
        }
    }
}

void chrome_add_rank(struct chrome *chrome, const struct rank_trace *trace)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "rank %d", trace->rank);
    write_track_name(chrome, trace->rank, -1, "rank", name.text);
    write_track_name(chrome, trace->rank, ARRIVALS_THREAD, "arrival", "arrivals");
    const int *workers = trace->workers;
    for (int i = 0; i < workers[WORKER_CPU] + workers[WORKER_CUDA] + workers[WORKER_OPENCL]; i++) {
        write_track_name(chrome, trace->rank, 1 + i, "worker", get_worker_name(trace, i).text);
    }
    remove_overlaps(trace->events, trace->count);
    for (const struct event *event = trace->events; event < trace->events + trace->count; event++) {
        if (event->kind == EVENT_TASK) {
            add_task(chrome, trace, event);
            continue;
        }
        if (event == trace->events || !have_same_track(event - 1, event)) {
            snprintf(name.text, sizeof name.text, "to rank %d", event->track);
            write_track_name(chrome, trace->rank, PEER_THREADS + event->track, "link", name.text);
        }
        add_transfer(chrome, trace->rank, *event);
    }
}
