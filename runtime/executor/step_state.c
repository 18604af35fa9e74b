/* Submits a step's operations, ordered by the handles of their segments and tiles.
 *
 * A rank sends to a peer only after the peer has granted credit for the step, which it does once
 * its receives are posted. Otherwise StarPU would buffer early messages without bound. */
#include "runtime/executor/step_state.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <starpu_mpi.h>
#include <stdlib.h>

#include "codelets/starpu/codelets.h"
#include "runtime/executor/offload.h"
#include "runtime/platform/progress.h"
#include "runtime/platform/runtime_state.h"

struct operation_state {
    struct step_state *state;
    struct task_argument argument;
    starpu_data_handle_t credit; /* on the first message to or from a peer */
    char credit_byte;
    int dependency_count; /* of a send: its credit, and possibly its segment's receive */
    struct operation_state *next_send; /* chains a receive to the sends of its segment */
    struct time_span span;             /* in a trace */
};

struct segment {
    starpu_data_handle_t handle;
    struct operation_state *receive; /* NULL if tasks fill the segment */
    bool on_device;                  /* it may be written on a device */
    double ready_time;               /* in a trace: when the last of them ended */
};

bool step_state_allocate(struct step_state *state, const struct call *call,
                         const struct reservations *reservations)
{
    state->call = call;
    state->reservations = reservations;
    state->segments = calloc((size_t)call->usage.segments + 1, sizeof *state->segments);
    state->items = calloc((size_t)call->usage.operations + 1, sizeof *state->items);
    return state->segments != nullptr && state->items != nullptr;
}

void step_state_free(struct step_state *state)
{
    free(state->segments);
    free(state->items);
}

static void decrement_unfinished(void *state)
{
    atomic_fetch_sub(&((struct step_state *)state)->unfinished, 1);
    progress_notify();
}

static void on_task_done(void *user_data)
{
    struct operation_state *item = user_data;
    if (recorder_is_active()) {
        item->span = recorder_get_task_span();
    }
    decrement_unfinished(item->state);
    /* The MPI thread may share this core, and would otherwise post the sends that are now ready
     * only when the next task's time slice ends, milliseconds later. */
    sched_yield();
}

/* A send is posted before the transfer that it waited for is decremented, so zero is final. */
static void release_barrier_if_transfers_done(struct step_state *state)
{
    if (state->barrier != nullptr && state->transfers == 0) {
        runtime_submit_task(state->barrier);
        state->barrier = nullptr;
    }
}

static void on_transfer_done(void *state)
{
    atomic_fetch_sub(&((struct step_state *)state)->transfers, 1);
    release_barrier_if_transfers_done(state);
    decrement_unfinished(state);
}

static void count_transfer(struct step_state *state)
{
    atomic_fetch_add(&state->transfers, 1);
    atomic_fetch_add(&state->unfinished, 1);
}

static void add_handle(struct starpu_task *task, starpu_data_handle_t handle,
                       enum starpu_data_access_mode mode, bool is_ordered)
{
    task->dyn_handles[task->nbuffers] = handle;
    task->dyn_modes[task->nbuffers] = mode;
    task->handles_sequential_consistency[task->nbuffers++] = is_ordered;
}

static void add_access(const struct step_state *state, const struct access *access,
                       struct starpu_task *task)
{
    const enum starpu_data_access_mode mode = access->mode == ACCESS_READ ? STARPU_R : STARPU_RW;
    /* The first writer acquires a tile in RW mode. Disjoint writers then share it in R mode, unless
     * they might work on copies in different memories. So do readers in place, and with lookahead
     * all writers, which their proxy orders. */
    for (int64_t i = 0; i < access_count_units(access); i++) {
        if (access->kind != UNIT_TILE) {
            const int64_t segment = access->units[ROWS].begin + i;
            const bool is_fence = access->kind == UNIT_FENCE;
            add_handle(task, is_fence ? state->fence : state->segments[segment].handle, mode, true);
            continue;
        }
        struct tile_reservation *entry = reservations_find(state->reservations, access, i);
        const bool is_acquired = entry->written && !state->call->on_device;
        const enum starpu_data_access_mode actual =
            is_acquired && access->mode != ACCESS_WRITE ? STARPU_R : mode;
        entry->written |= mode == STARPU_RW;
        add_handle(task, entry->tile, is_acquired && entry->has_lookahead_unit ? STARPU_R : actual,
                   false);
        add_handle(task, access->is_lookahead ? entry->lookahead_proxy : entry->proxy, actual,
                   true);
    }
}

static struct binding make_binding(const struct step_state *state, const struct access *access,
                                   const struct region *region, const struct array *array)
{
    struct binding binding = {.count = (int)access_count_units(access),
                              .corner = {array->corner[ROWS], array->corner[COLUMNS]}};
    if (access->kind == UNIT_TILE) {
        const struct view *view = &state->call->plan.problem.operand[access->operand].view;
        binding.tile_row_count = interval_length(access->units[ROWS]);
        binding.has_tile_layout = view->has_tile_layout;
        for (int dim = ROWS; dim <= COLUMNS; dim++) {
            binding.tile[dim] = view->tile[dim];
            binding.corner[dim] -= access->units[dim].begin * view->tile[dim];
        }
    } else if (binding.count > 0) {
        binding.corner[ROWS] +=
            region->offset - step_get_segment(state->step, region->segments.begin).begin;
    }
    return binding;
}

static void add_accesses(const struct step_state *state, const struct operation *operation,
                         struct task_argument *argument, struct starpu_task *task)
{
    struct access accesses[MAX_ACCESSES];
    const int access_count = list_accesses(&state->call->plan.problem, operation, accesses);
    size_t handle_count = 0;
    for (int i = 0; i < access_count; i++) {
        handle_count +=
            (accesses[i].kind == UNIT_TILE ? 2 : 1) * (size_t)access_count_units(&accesses[i]);
    }
    /* StarPU frees these with the task. As with its allocations, a failure aborts. */
    STARPU_ASSERT(handle_count > 0);
    task->dyn_handles = malloc(handle_count * (sizeof(starpu_data_handle_t) + 1));
    task->dyn_modes = malloc(handle_count * sizeof *task->dyn_modes);
    STARPU_ASSERT(task->dyn_handles != nullptr && task->dyn_modes != nullptr);
    task->handles_sequential_consistency = (unsigned char *)(task->dyn_handles + handle_count);
    task->nbuffers = 0;
    const struct array *arrays[MAX_ARGUMENTS] = {&argument->call.target, &argument->call.a,
                                                 &argument->call.b};
    for (int i = 0; i < access_count; i++) {
        if (i < MAX_ARGUMENTS && i <= kernels[operation->kernel].input_count) {
            argument->bindings[i] =
                make_binding(state, &accesses[i], operation_get_region(operation, i), arrays[i]);
            argument->bindings[i].first = task->nbuffers;
        }
        add_access(state, &accesses[i], task);
    }
}

static void add_task(struct operation_state *item, const struct operation *operation, int priority)
{
    struct step_state *state = item->state;
    struct starpu_task *task = starpu_task_create();
    const bool has_devices = runtime.devices.backend != nullptr;
    struct task_argument *argument = &item->argument;
    argument->call = call_make_kernel(state->call, state->step, operation);
    codelets_assign(task, argument, has_devices);
    add_accesses(state, operation, argument, task);
    if (has_devices) {
        offload_select_workers(state->call, operation, argument, task);
        for (int64_t i = operation->target.segments.begin; i < operation->target.segments.end;
             i++) {
            state->segments[i].on_device |= task->where != STARPU_CPU;
        }
    }
    task->priority = operation_is_critical(operation) ? 1 : priority;
    task->callback_func = on_task_done;
    task->callback_arg = item;
    if (state->barrier != nullptr && operation->target.space == OPERAND_C) {
        starpu_task_declare_deps_array(task, 1, &state->barrier);
    }
    atomic_fetch_add(&state->unfinished, 1);
    runtime_submit_task(task);
}

static int get_parent_rank(const struct step_state *state, const struct message *message)
{
    return state->call->context->parent_ranks[message->peer];
}

static void send_if_ready(struct operation_state *send)
{
    struct step_state *state = send->state;
    const struct message *message = &step_get_operation(state->step, send - state->items)->message;
    if (--send->dependency_count == 0) {
        send->span.begin = recorder_get_time();
        count_transfer(state);
        starpu_mpi_isend_detached(state->segments[message->segment].handle,
                                  get_parent_rank(state, message), state->tag + 1 + message->number,
                                  runtime.transport, on_transfer_done, state);
    }
}

static void on_credit_received(void *first_send)
{
    const struct operation_state *item = first_send;
    struct step_state *state = item->state;
    for (int64_t i = item - state->items; i >= 0;
         i = step_get_operation(state->step, i)->message.next) {
        send_if_ready(&state->items[i]);
    }
    on_transfer_done(state);
}

/* StarPU 1.3 leaks a list node for each send that queues on a handle behind a receive. */
static void on_segment_received(void *receive)
{
    struct operation_state *item = receive;
    item->span.end = recorder_get_time();
    for (struct operation_state *send = item->next_send; send != nullptr; send = send->next_send) {
        send_if_ready(send);
    }
    on_transfer_done(item->state);
}

static void submit_message(struct operation_state *item, const struct operation *operation)
{
    struct step_state *state = item->state;
    const struct message *message = &operation->message;
    struct segment *segment = &state->segments[message->segment];
    if (operation->kind == OPERATION_RECEIVE) {
        segment->receive = item;
        item->span.begin = recorder_get_time();
        count_transfer(state);
        starpu_mpi_irecv_detached(segment->handle, get_parent_rank(state, message),
                                  state->tag + 1 + message->number, runtime.transport,
                                  on_segment_received, item);
        return;
    }
    item->dependency_count = 1;
    if (segment->receive != nullptr) {
        item->dependency_count++;
        item->next_send = segment->receive->next_send;
        segment->receive->next_send = item;
    }
}

static void exchange_credit(struct operation_state *item, const struct operation *operation)
{
    struct step_state *state = item->state;
    const int peer = get_parent_rank(state, &operation->message);
    starpu_variable_data_register(&item->credit, STARPU_MAIN_RAM, (uintptr_t)&item->credit_byte, 1);
    starpu_data_set_sequential_consistency_flag(item->credit, 0);
    count_transfer(state);
    if (operation->kind == OPERATION_RECEIVE) {
        starpu_mpi_isend_detached_prio(item->credit, peer, state->tag, 1, runtime.transport,
                                       on_transfer_done, state);
    } else {
        starpu_mpi_irecv_detached(item->credit, peer, state->tag, runtime.transport,
                                  on_credit_received, item);
    }
}

static void register_segments(struct step_state *state)
{
    const struct step *step = state->step;
    for (int64_t number = 0; number < step->segments.count; number++) {
        struct segment *segment = &state->segments[number];
        *segment = (struct segment){};
        starpu_vector_data_register(&segment->handle, STARPU_MAIN_RAM,
                                    (uintptr_t)call_get_segment_data(state->call, step, number),
                                    (uint32_t)interval_length(step_get_segment(step, number)),
                                    (size_t)state->call->plan.problem.element_size);
        starpu_data_set_name(segment->handle, "segment");
    }
}

/* A device that still held the only copy could write it back into the slot's next step. */
static void write_back_segments(struct step_state *state)
{
    for (int64_t i = 0; i < state->step->segments.count; i++) {
        if (state->segments[i].on_device) {
            struct starpu_task *fetch = create_fetch_task(state->segments[i].handle);
            fetch->callback_func = decrement_unfinished;
            fetch->callback_arg = state;
            atomic_fetch_add(&state->unfinished, 1);
            runtime_submit_task(fetch);
        }
    }
}

static void submit_operations(struct step_state *state, int64_t number)
{
    /* Oldest first. A task of priority zero that waits for a handle leaks in StarPU 1.3. */
    static int64_t steps_submitted;
    const int priority = -1 - (int)(steps_submitted++ % INT_MAX);
    /* FxT reads iterations from the scheduling context, which is the program's if attached. */
    const bool sets_iteration = runtime.fxt_enabled && !runtime.attached;
    if (sets_iteration) {
        starpu_iteration_push((unsigned long)state->call->serial);
        starpu_iteration_push((unsigned long)number);
    }
    for (int64_t i = 0; i < state->step->operations.count; i++) {
        const struct operation *operation = step_get_operation(state->step, i);
        state->items[i] = (struct operation_state){.state = state};
        if (operation_is_message(operation)) {
            submit_message(&state->items[i], operation);
        } else {
            add_task(&state->items[i], operation, priority);
        }
    }
    if (sets_iteration) {
        starpu_iteration_pop();
        starpu_iteration_pop();
    }
}

void step_state_submit(struct step_state *state, const struct step *step, int64_t number)
{
    const struct call *call = state->call;
    state->step = step;
    if (call->plan.problem.in_place) {
        starpu_void_data_register(&state->fence);
    }
    state->tag = tags_get_range_start(&runtime.tags, call->context->id, call->serial) +
                 number % call->slot_count * tags_count_per_slot(&runtime.tags, call->slot_count);
    state->barrier = call->overlaps ? nullptr : starpu_task_create();
    register_segments(state);
    submit_operations(state, number);
    write_back_segments(state);
    /* Credits come last, so that a send is ordered after every writer of its segment. */
    for (int64_t i = 0; i < step->operations.count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        if (operation_is_message(operation) && operation->message.number == 0) {
            exchange_credit(&state->items[i], operation);
        }
    }
    release_barrier_if_transfers_done(state);
}

/* Not in the callbacks: a send can complete before the callback of the task that produced it. */
static void record_step(struct step_state *state)
{
    for (int64_t i = 0; i < state->step->operations.count; i++) {
        const struct operation *operation = step_get_operation(state->step, i);
        struct time_span span = state->items[i].span;
        for (int64_t j = operation->target.segments.begin; j < operation->target.segments.end;
             j++) {
            state->segments[j].ready_time = fmax(state->segments[j].ready_time, span.end);
        }
        if (operation->kind == OPERATION_SEND) {
            span.end = span.begin =
                fmax(span.begin, state->segments[operation->message.segment].ready_time);
        }
        call_record(state->call, state->step, operation, span);
    }
}

void step_state_retire(struct step_state *state)
{
    if (recorder_is_active()) {
        record_step(state);
    }
    if (state->fence != nullptr) {
        starpu_data_unregister_submit(state->fence);
    }
    for (int64_t segment = 0; segment < state->step->segments.count; segment++) {
        starpu_data_unregister_submit(state->segments[segment].handle);
    }
    for (int64_t i = 0; i < state->step->operations.count; i++) {
        if (state->items[i].credit != nullptr) {
            starpu_data_unregister_submit(state->items[i].credit);
        }
    }
}
