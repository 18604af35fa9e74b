/* Runs a schedule in list order from the calling thread, with plain MPI and the same kernels. */
#include "runtime/executor/inline_executor.h"

#include "algos/schedule/accesses.h"
#include "codelets/cpu/blas.h"
#include "codelets/cpu/dispatch.h"
#include "runtime/objects/footprint.h"
#include "runtime/platform/parallel_for.h"
#include "runtime/platform/runtime_state.h"
#include "runtime/platform/shared_segment.h"
#include "runtime/platform/workers.h"

/* Single-core times below which tasks cost more than they save: through overlap with one worker on
 * one host, or through more workers or overlap with a network. */
static const double MAX_SERIAL_SECONDS = 50e-3;
static const double MAX_PARALLEL_SECONDS = 0.3e-3;

enum { MAX_ITERATIONS = 64 };

/* Of C, per rank. An estimate, not a measurement, of the size below which the copy that shared
 * memory saves costs less than its extra messages. */
constexpr double MIN_SHARED_BYTES = 256 << 10;

/* The step that is running. */
struct execution {
    const struct call *call;
    const struct arguments *arguments;
    struct inline_transport *transport;
    const struct step *step;
};

bool should_run_inline(const struct call *call)
{
    const struct machine *machine = &call->context->planner_options.machine;
    if (runtime.fxt_enabled || call->on_device) {
        /* FxT sees only tasks, and only tasks run on devices. */
        return false;
    }
    if (!blas_is_thread_safe() && starpu_task_nsubmitted() > 0) {
        /* The program's tasks may be calling BLAS on the worker. */
        return false;
    }
    if (runtime.attached) {
        /* The program's workers spin on this core, and run no parallel_for iterations. */
        return call->seconds * machine->workers < MAX_PARALLEL_SECONDS;
    }
    const bool is_memory_bound = plan_get_panel_extent(&call->plan) == 1;
    if (machine->workers == 1 && machine->one_host) {
        /* With negligible arithmetic, one core makes every copy and nothing could overlap. */
        return is_memory_bound || call->seconds < MAX_SERIAL_SECONDS;
    }
    const bool is_split = is_memory_bound && call->plan.method->stationary != OPERAND_C;
    return call->seconds * machine->workers <
           (is_split && machine->one_host ? MAX_SERIAL_SECONDS : MAX_PARALLEL_SECONDS);
}

char *reserve_shared_slot(const struct call *call)
{
    const struct problem *problem = &call->plan.problem;
    const int size = problem->element_size;
    const double bytes = operand_count_elements(&problem->operand[OPERAND_C]) * size;
    const bool should_share =
        (problem->routine->is_elementwise || problem_is_compute_bound(problem)) &&
        call->context->planner_options.machine.one_host &&
        bytes >= MIN_SHARED_BYTES * call->context->size;
    return should_share ? shared_segment_reserve_slot(call->usage.slot_elements * size) : nullptr;
}

/* A packed buffer that is contiguous in its operand is sent from there. Large arrays are faster
 * when packed onto huge pages. */
static bool can_send_in_place(const struct call *call, const struct step *step,
                              const struct operation *operation, const struct kernel_call *pack)
{
    return step_sends_result(step, operation) && !call->exceeds_cache &&
           call->shared_slot == nullptr && !call->plan.problem.in_place &&
           pack->a.tiled == nullptr && !pack->a.transposed && !pack->a.conjugated &&
           pack->runs[ROWS]->length == pack->a.ld && pack->runs[COLUMNS]->length == pack->n;
}

/* Sets an array's address, once its segments have arrived. */
static void resolve_array(const struct execution *state, const struct access *access,
                          const struct region *region, struct array *array)
{
    const struct call *call = state->call;
    const struct interval segments = access->units[ROWS];
    char *data = nullptr;
    if (access->kind == UNIT_TILE) {
        const struct storage *storage = state->arguments->matrix[access->operand]->storage;
        array->tiled = storage->whole.has_tile_layout ? &storage->tiled : nullptr;
        data = storage->data;
    } else if (array->packed && interval_length(segments) > 0) {
        data = transport_locate_segments(state->transport, segments);
    } else {
        transport_fetch_segments(state->transport, segments);
        data = call_get_slot_data(call, state->step, region->offset);
    }
    if (data != nullptr && array->tiled == nullptr) {
        array_set_data(array, data, array->corner, call->plan.problem.element_size);
    }
}

/* List order satisfies every dependency but those on receives, which this waits for. */
static struct kernel_call prepare_kernel(const struct execution *state,
                                         const struct operation *operation)
{
    struct kernel_call kernel_call = call_make_kernel(state->call, state->step, operation);
    struct array *arrays[] = {&kernel_call.target, &kernel_call.a, &kernel_call.b};
    struct access accesses[MAX_ACCESSES];
    list_accesses(&state->call->plan.problem, operation, accesses);
    for (int i = 0; i < OPERAND_COUNT && i <= kernels[operation->kernel].input_count; i++) {
        resolve_array(state, &accesses[i], operation_get_region(operation, i), arrays[i]);
    }
    return kernel_call;
}

/* Returns the number of following operations, all sends, that it has also executed. */
static int64_t run_operation(const struct execution *state, const struct operation *operation)
{
    const struct call *call = state->call;
    const struct step *step = state->step;
    const struct kernel_call kernel_call = prepare_kernel(state, operation);
    if (!can_send_in_place(call, step, operation, &kernel_call)) {
        const double begin = recorder_get_time();
        cpu_run_kernel(&kernel_call);
        call_record_inline(call, step, operation, begin);
        return 0;
    }
    const struct interval segments = operation->target.segments;
    const int64_t offset = kernel_call.runs[COLUMNS]->from * kernel_call.a.ld;
    const char *source = (char *)kernel_call.a.data + offset * call->plan.problem.element_size;
    for (int64_t i = 0; i < interval_length(segments); i++) {
        const char *segment = call_get_segment_data(call, step, segments.begin + i);
        transport_send(state->transport, operation + 1 + i,
                       source + (segment - (char *)kernel_call.target.data));
    }
    return interval_length(segments);
}

/* Attributes the calling thread's iterations to a worker that ran none. */
static void record_iterations(const struct execution *state, const struct operation *operations,
                              struct time_span *spans, int count)
{
    bool is_busy[STARPU_NMAXWORKERS + 1] = {false};
    for (int i = 0; i < count; i++) {
        is_busy[spans[i].worker >= 0 ? spans[i].worker : STARPU_NMAXWORKERS] = true;
    }
    int idle_worker = recorder_get_first_worker();
    while (is_busy[idle_worker] && idle_worker + 1 < (int)starpu_worker_get_count()) {
        idle_worker++;
    }
    for (int i = 0; i < count; i++) {
        spans[i].worker = spans[i].worker >= 0 ? spans[i].worker : idle_worker;
        call_record(state->call, state->step, &operations[i], spans[i]);
    }
}

/* Runs the independent operations from index `first` in parallel. Returns their count. */
static int64_t run_independent(const struct execution *state, int64_t first)
{
    const struct step *step = state->step;
    struct kernel_call calls[MAX_ITERATIONS];
    int count = 0;
    const struct operation *operations = step_get_operation(step, first);
    for (; count < MAX_ITERATIONS && first + count < step->operations.count &&
           operations[count].is_independent;
         count++) {
        calls[count] = prepare_kernel(state, &operations[count]);
    }
    struct time_span spans[MAX_ITERATIONS];
    run_parallel_for(calls, spans, count, workers_wake);
    if (recorder_is_active()) {
        record_iterations(state, operations, spans, count);
    }
    return count;
}

static void run_step(const struct execution *state)
{
    const struct step *step = state->step;
    struct inline_transport *transport = state->transport;
    transport_begin_step(transport, step);
    for (int64_t i = 0; i < step->operations.count; i++) {
        const struct operation *operation = step_get_operation(step, i);
        if (!operation_is_message(operation) && !kernels[operation->kernel].is_copy) {
            transport_wait_for_sends(transport);
        }
        if (operation->kind == OPERATION_SEND) {
            const int64_t segment = operation->message.segment;
            transport_fetch_segments(transport, (struct interval){segment, segment + 1});
            transport_send(transport, operation, call_get_segment_data(state->call, step, segment));
        } else if (operation->is_independent) {
            i += run_independent(state, i) - 1;
        } else if (operation->kind != OPERATION_RECEIVE) {
            i += run_operation(state, operation);
        }
    }
    transport_end_step(transport);
}

void run_inline(struct call *call, const struct arguments *arguments,
                struct inline_transport *transport)
{
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        const toroid_matrix *matrix = arguments->matrix[operand];
        if (matrix != nullptr) {
            matrix_synchronize(matrix, operand == OPERAND_C ? STARPU_RW : STARPU_R);
        }
    }
    call->one_slot = true;
    workers_limit_blas();
    for (int64_t index = 0; index < call->step_count; index++) {
        run_step(&(struct execution){call, arguments, transport, call_build_step(call, index)});
    }
    workers_restore_blas();
}
