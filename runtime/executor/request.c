/* Submits a call's steps to StarPU, a bounded number at a time, once all ranks have agreed. */
#include "runtime/executor/request.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "codelets/cpu/blas.h"
#include "runtime/executor/inline_executor.h"
#include "runtime/executor/offload.h"
#include "runtime/executor/step_state.h"
#include "runtime/objects/footprint.h"
#include "runtime/planning/operands.h"
#include "runtime/platform/progress.h"
#include "runtime/platform/runtime_state.h"
#include "runtime/platform/workers.h"

/* Per context. Each request holds a workspace, and is polled on every heartbeat. */
enum { MAX_REQUESTS_IN_FLIGHT = 256 };

struct toroid_request {
    struct progress_entry entry; /* first, so that it can be cast to its request */
    struct agreement agreement;
    bool agreed, released;
    struct call call;
    struct footprint footprints[OPERAND_COUNT];
    struct reservations reservations;
    struct step_state step_states[MAX_WINDOW_SIZE];
    struct inline_transport *transport; /* NULL unless this rank would run the call inline */
    int64_t submitted;
    atomic_long retired;
};

/* Handles operands that share memory through separately wrapped storage, with different handles. */
static toroid_status resolve_aliases(toroid_request *request, const struct arguments *arguments)
{
    struct footprint *footprints = request->footprints;
    const int rank = request->call.context->rank;
    for (int i = OPERAND_C; i >= OPERAND_A; i--) {
        if (!footprint_init(&footprints[i], arguments->matrix[i], i == OPERAND_C)) {
            return fail_memory("rank %d is out of memory for tasks", rank);
        }
        if (footprints_conflict(&footprints[i], &footprints[OPERAND_C])) {
            return fail_argument("%s overlaps %s in the memory of rank %d",
                                 operand_get_name(&arguments->problem, i),
                                 operand_get_name(&arguments->problem, OPERAND_C), rank);
        }
        footprint_wait_for_aliases(&footprints[i]);
    }
    return TOROID_SUCCESS;
}

static toroid_status prepare_request(toroid_request *request, const struct arguments *arguments,
                                     bool blocking)
{
    struct call *call = &request->call;
    const int rank = call->context->rank;
    toroid_status status = resolve_aliases(request, arguments);
    status = status != TOROID_SUCCESS ? status : call_prepare(call, arguments);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    const int threads = runtime.machine.workers + 1;
    if (problem_is_compute_bound(&arguments->problem) && !blas_reserve_buffers(threads)) {
        return fail_memory(
            "rank %d cannot allocate OpenBLAS's workspace of %d MiB for each of %d threads", rank,
            (int)(BLAS_BUFFER_BYTES >> 20), threads);
    }
    if (call->usage.messages + 1 > tags_count_per_slot(&runtime.tags, call->slot_count)) {
        return fail_state("the tag range is exhausted: the call needs %" PRId64
                          " tags at once and has %" PRId64 "; grant Toroid more",
                          (call->usage.messages + 1) * call->slot_count, runtime.tags.range_size);
    }
    call->on_device = should_offload(call, arguments);
    bool allocated = reservations_allocate(&request->reservations, call, arguments, blocking);
    for (int slot = 0; slot < call->slot_count; slot++) {
        allocated &= step_state_allocate(&request->step_states[slot], call, &request->reservations);
    }
    if (allocated && blocking && should_run_inline(call)) {
        request->transport = transport_create(call);
    }
    if (!allocated) {
        reservations_free(&request->reservations);
        return fail_memory("rank %d is out of memory for tasks", rank);
    }
    if (recorder_is_active()) {
        recorder_set_torus(&call->context->grid.torus, call->context->parent_ranks);
    }
    call->context->latest_plan = (toroid_plan){
        .method = call->plan.method->name,
        .steps = call->step_count,
        .panel = call->plan.panel,
        .lookahead = call->slot_count,
        .workspace_bytes =
            (int64_t)usage_get_workspace_bytes(&call->usage, &call->plan, call->slot_count),
        .sent_bytes = call->usage.sent_elements * call->plan.problem.element_size,
    };
    return TOROID_SUCCESS;
}

/* Frees all but the agreed status, without waiting for toroid_wait. */
static void release_request(toroid_request *request)
{
    for (int slot = 0; slot < request->call.slot_count; slot++) {
        step_state_free(&request->step_states[slot]);
    }
    reservations_free(&request->reservations);
    call_release(&request->call);
    free(request->transport);
}

static struct step_state *get_state(toroid_request *request, int64_t step)
{
    return &request->step_states[step % request->call.slot_count];
}

static void slide_window(toroid_request *request, int64_t step_count)
{
    while (request->retired < request->submitted &&
           get_state(request, request->retired)->unfinished == 0) {
        step_state_retire(get_state(request, request->retired));
        request->retired++;
    }
    while (request->submitted < step_count &&
           request->submitted < request->retired + request->call.slot_count) {
        const int64_t index = request->submitted++;
        step_state_submit(get_state(request, index), call_build_step(&request->call, index), index);
        progress_notify();
    }
}

static enum progress_state advance_request(struct progress_entry *entry)
{
    toroid_request *request = (toroid_request *)entry;
    struct reservations *tiles = &request->reservations;
    request->agreed = request->agreed || agreement_test(&request->agreement);
    if (!request->agreed) {
        return PROGRESS_COMMUNICATING;
    }
    const bool failed = request->agreement.result.status != TOROID_SUCCESS;
    const int64_t step_count = failed ? 0 : request->call.step_count;
    if (tiles->pending_inputs > 0 && !failed) {
        return PROGRESS_COMPUTING;
    }
    const int64_t was_submitted = request->submitted;
    slide_window(request, step_count);
    if (!request->released || request->submitted > was_submitted) {
        reservations_release(tiles, failed ? INT64_MAX : request->submitted);
        request->released = true;
    }
    if (request->retired == step_count && tiles->held == 0 && tiles->pending_inputs == 0) {
        release_request(request);
        workers_restore_blas();
        return PROGRESS_FINISHED;
    }
    for (int64_t step = request->retired; step < request->submitted; step++) {
        if (get_state(request, step)->transfers > 0) {
            return PROGRESS_COMMUNICATING;
        }
    }
    return PROGRESS_COMPUTING;
}

/* Returns true if the request has finished. Either all ranks run inline or none does. */
static bool try_run_inline(toroid_request *request, const struct arguments *arguments,
                           char *shared_slot)
{
    agreement_wait(&request->agreement, nullptr);
    request->agreed = true;
    const struct agreed_status *result = &request->agreement.result;
    if (result->needs_tasks || result->status != TOROID_SUCCESS) {
        return false;
    }
    request->call.shared_slot = result->needs_messages ? nullptr : shared_slot;
    run_inline(&request->call, arguments, request->transport);
    release_request(request);
    request->entry.finished = true;
    return true;
}

toroid_status request_submit(const struct submission *submission, toroid_request **result)
{
    toroid_context *context = submission->context;
    const struct arguments *arguments = &submission->arguments;
    const bool blocking = result == nullptr;
    const int64_t serial = context->calls++;
    progress_drain(context, MAX_REQUESTS_IN_FLIGHT - 1);
    toroid_request *request = calloc(1, sizeof *request);
    if (request == nullptr) {
        const toroid_status status = check_allocated(request, "a request");
        return agree_on(context->communicator,
                        (struct vote){context->function, status, .is_operation = true});
    }
    request->entry = (struct progress_entry){
        advance_request, context, tags_get_range_start(&runtime.tags, context->id, serial),
        .footprints = request->footprints};
    struct call *call = &request->call;
    call->context = context;
    call->serial = serial;
    toroid_status status = submission->status;
    status = status != TOROID_SUCCESS ? status : prepare_request(request, arguments, blocking);
    char *shared_slot = request->transport != nullptr ? reserve_shared_slot(call) : nullptr;
    agreement_begin(&request->agreement, context->communicator,
                    (struct vote){context->function, status, submission->digest,
                                  .needs_tasks = request->transport == nullptr,
                                  .needs_messages = shared_slot == nullptr, .is_operation = true});
    if (request->transport == nullptr || !try_run_inline(request, arguments, shared_slot)) {
        if (status == TOROID_SUCCESS) {
            reservations_compute_last_use(&request->reservations, call);
        }
        if (status == TOROID_SUCCESS && call->on_device) {
            offload_begin(call, arguments);
        }
        workers_limit_blas();
        reservations_enter(&request->reservations);
        progress_add(&request->entry);
    }
    if (blocking) {
        return toroid_wait(request);
    }
    if (!runtime.may_overlap) {
        progress_wait(&request->entry, INFINITY);
    }
    *result = request;
    return TOROID_SUCCESS;
}

toroid_status toroid_wait(toroid_request *request)
{
    if (request == nullptr) {
        return fail_argument("request is NULL");
    }
    progress_wait(&request->entry, INFINITY);
    const toroid_status status = agreement_get_status(&request->agreement);
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        footprint_free(&request->footprints[operand]);
    }
    free(request);
    return status;
}

toroid_status toroid_wait_all(int count, toroid_request **requests)
{
    if (count < 0 || (count > 0 && requests == nullptr)) {
        return count < 0 ? check_range("count", count, 0, INT_MAX)
                         : fail_argument("requests is NULL");
    }
    toroid_status result = TOROID_SUCCESS;
    /* In reverse, so that the first failure's message is the latest. */
    for (int i = count - 1; i >= 0; i--) {
        const toroid_status status =
            requests[i] != nullptr ? toroid_wait(requests[i]) : TOROID_SUCCESS;
        result = status != TOROID_SUCCESS ? status : result;
        requests[i] = nullptr;
    }
    return result;
}

bool toroid_test(toroid_request *request, double seconds, double *progress)
{
    const bool done = request == nullptr || progress_wait(&request->entry, seconds);
    if (progress != nullptr) {
        *progress = done ? 1 : (double)request->retired / fmax(1, (double)request->call.step_count);
    }
    return done;
}
