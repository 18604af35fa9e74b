/* Starts traces, and gathers them into one file on the first rank. */
#include "runtime/api/trace.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "algos/layout/integers.h"
#include "runtime/base/agreement.h"
#include "runtime/io/output.h"
#include "runtime/io/trace_path.h"
#include "runtime/platform/progress.h"
#include "runtime/platform/runtime_state.h"
#include "runtime/trace/chrome.h"
#include "runtime/trace/clock_offset.h"
#include "runtime/trace/message_matching.h"
#include "runtime/trace/recorder.h"

static struct {
    MPI_Comm communicator; /* StarPU-MPI may be listening on the parent */
    int rank;
    char path[PATH_MAX]; /* on the first rank; absolute, since the program may change directory */
    struct clock_offset offsets[2];
    bool was_profiling;
} trace;

/* Collective over the parent. Waits for all requests; fails unless all ranks call `function`. */
static toroid_status enter_collective(const char *function)
{
    if (runtime_check_started() != TOROID_SUCCESS) {
        return TOROID_ERROR_STATE;
    }
    progress_drain(nullptr, 0);
    return agree_on(runtime.parent, (struct vote){.function = function});
}

/* Measures the clock offset, and marks that time in StarPU's FxT trace if there is one. */
static void synchronize_clocks(struct clock_offset *offset, const char *event_name)
{
    *offset = measure_clock_offset(trace.communicator);
    if (runtime.fxt_enabled) {
        starpu_fxt_trace_user_event_string(event_name);
    }
}

static toroid_status set_path(const char *path)
{
    if (path == nullptr || path[0] == '\0') {
        return fail_argument("the trace's path is NULL or empty");
    }
    struct output output;
    const toroid_status status = output_open(&output, MPI_COMM_SELF, path);
    output_close(&output);
    char directory[PATH_MAX] = "";
    const bool relative = path[0] != '/' && getcwd(directory, sizeof directory) != nullptr;
    const int length =
        snprintf(trace.path, sizeof trace.path, "%s%s%s", directory, relative ? "/" : "", path);
    reserve_trace_path(trace.path);
    return status != TOROID_SUCCESS || length < PATH_MAX ? status
                                                         : file_fail(path, 0, "is too long a path");
}

static toroid_status prepare_trace(const char *path)
{
    int ranks = 0;
    MPI_Comm_size(trace.communicator, &ranks);
    MPI_Comm_rank(trace.communicator, &trace.rank);
    if (!recorder_start(ranks)) {
        return check_allocated(nullptr, "a trace");
    }
    return trace.rank == 0 ? set_path(path) : TOROID_SUCCESS;
}

void trace_discard(void)
{
    if (recorder.ranks > 0) {
        MPI_Comm_free(&trace.communicator);
    }
    release_trace_path();
    recorder_free();
}

toroid_status toroid_trace_start(const char *path)
{
    toroid_status status = enter_collective(__func__);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    if (recorder_is_active()) {
        return fail_state("a trace is running already");
    }
    MPI_Comm_dup(runtime.parent, &trace.communicator);
    status = agree(trace.communicator, prepare_trace(path), 0);
    if (status != TOROID_SUCCESS) {
        trace_discard();
        return status;
    }
    /* Turning it on again would reset the program's counters. */
    trace.was_profiling = starpu_profiling_status_get() == STARPU_PROFILING_ENABLE;
    if (!trace.was_profiling) {
        starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
    }
    synchronize_clocks(&trace.offsets[0], "toroid_trace_start");
    return agree(trace.communicator, TOROID_SUCCESS, 0);
}

toroid_status trace_start_from_environment(void)
{
    /* mpirun does not pass every variable to every host. */
    const char *path = getenv("TOROID_TRACE");
    int is_requested = path != nullptr && path[0] != '\0';
    MPI_Bcast(&is_requested, 1, MPI_INT, 0, runtime.parent);
    return is_requested ? toroid_trace_start(path) : TOROID_SUCCESS;
}

/* Collective. Keeps the events that ended before any rank's buffer overflowed, with times relative
 * to the first event of all ranks. Returns their count. */
static int align_events(bool *truncated)
{
    struct event *events = recorder.events;
    const int count = (int)min64(recorder.event_count, MAX_EVENTS);
    struct {
        double first, last;
    } bounds = {INFINITY, INFINITY};
    for (int i = 0; i < count; i++) {
        events[i].begin = apply_clock_offset(trace.offsets, events[i].begin);
        events[i].end = apply_clock_offset(trace.offsets, events[i].end);
        bounds.first = fmin(bounds.first, events[i].begin);
    }
    if (recorder.event_count > MAX_EVENTS) {
        bounds.last = apply_clock_offset(trace.offsets, recorder.overflow_time);
    }
    MPI_Allreduce(MPI_IN_PLACE, &bounds, 2, MPI_DOUBLE, MPI_MIN, trace.communicator);
    *truncated = isfinite(bounds.last);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (events[i].end < bounds.last) {
            events[kept] = events[i];
            events[kept].begin -= bounds.first;
            events[kept++].end -= bounds.first;
        }
    }
    return kept;
}

/* StarPU numbers its workers in another order. */
static void renumber_workers(struct rank_trace *local)
{
    static const enum starpu_worker_archtype types[WORKER_KIND_COUNT] = {
        STARPU_CPU_WORKER, STARPU_CUDA_WORKER, STARPU_OPENCL_WORKER};
    int tracks[STARPU_NMAXWORKERS] = {};
    int track = 0;
    for (int kind = 0; kind < WORKER_KIND_COUNT; kind++) {
        local->workers[kind] = starpu_worker_get_count_by_type(types[kind]);
        for (int i = 0; i < local->workers[kind]; i++) {
            tracks[starpu_worker_get_by_type(types[kind], i)] = track++;
        }
    }
    for (struct event *event = local->events; event < local->events + local->count; event++) {
        event->track = event->kind == EVENT_TASK ? tracks[event->track] : event->track;
    }
}

/* Receives each rank's events in turn into the first rank's event buffer. */
static void write_ranks(FILE *stream, const struct trace_header *header, struct rank_trace part)
{
    struct chrome chrome = {.stream = stream};
    chrome_begin(&chrome, header);
    chrome_add_rank(&chrome, &part);
    for (int rank = 1; rank < header->ranks; rank++) {
        MPI_Recv(&part, sizeof part, MPI_BYTE, rank, 0, trace.communicator, MPI_STATUS_IGNORE);
        part.events = recorder.events;
        MPI_Recv(part.events, part.count * (int)sizeof *part.events, MPI_BYTE, rank, 0,
                 trace.communicator, MPI_STATUS_IGNORE);
        chrome_add_rank(&chrome, &part);
    }
    chrome_end(&chrome);
}

static toroid_status write_trace(const struct trace_header *header, const struct rank_trace *local)
{
    if (trace.rank != 0) {
        const toroid_status status = agree(trace.communicator, TOROID_SUCCESS, 0);
        if (status == TOROID_SUCCESS) {
            MPI_Ssend(local, sizeof *local, MPI_BYTE, 0, 0, trace.communicator);
            MPI_Send(local->events, local->count * (int)sizeof *local->events, MPI_BYTE, 0, 0,
                     trace.communicator);
        }
        return status;
    }
    struct output output;
    toroid_status status =
        agree(trace.communicator, output_open(&output, MPI_COMM_SELF, trace.path), 0);
    if (status == TOROID_SUCCESS) {
        write_ranks(output.file.stream, header, *local);
        status = output_commit(&output);
    }
    output_close(&output);
    return status;
}

toroid_status trace_finish(void)
{
    if (!recorder_is_active()) {
        return TOROID_SUCCESS;
    }
    progress_drain(nullptr, 0);
    if (!trace.was_profiling) {
        starpu_profiling_status_set(STARPU_PROFILING_DISABLE);
    }
    synchronize_clocks(&trace.offsets[1], "toroid_trace_stop");
    struct trace_header header = {recorder.ranks, recorder.torus, .rank_at = recorder.rank_at};
    struct rank_trace local = {trace.rank, align_events(&header.truncated), {}, recorder.events};
    renumber_workers(&local);
    toroid_status status = match_messages(trace.communicator, local.events, &local.count);
    /* The call that found the conflict has reported it. */
    bool is_discarded = has_trace_path_conflict();
    MPI_Bcast(&is_discarded, 1, MPI_C_BOOL, 0, trace.communicator);
    if (status == TOROID_SUCCESS && !is_discarded) {
        status = agree(trace.communicator, write_trace(&header, &local), 0);
    }
    trace_discard();
    return status;
}

toroid_status toroid_trace_stop(void)
{
    const toroid_status status = enter_collective(__func__);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    return recorder_is_active() ? trace_finish() : fail_state("no trace is running");
}
