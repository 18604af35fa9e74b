/* Sizes the ring of slots, and resolves a schedule's regions to addresses. */
#include "runtime/executor/call.h"

#include <complex.h>

#include "algos/layout/integers.h"
#include "algos/model/gemv.h"
#include "runtime/planning/plan_cache.h"
#include "runtime/platform/runtime_state.h"

/* A result larger than this multiple of the L2 cache is evicted before its next use. */
constexpr double MAX_CACHED_RESULT_RATIO = 8;

static int64_t get_slot_bytes(const struct call *call)
{
    return round_up(call->usage.slot_elements * call->plan.problem.element_size, 64);
}

static bool result_exceeds_cache(const struct problem *problem, int rank)
{
    const struct view *c = &problem->operand[OPERAND_C].view;
    const double elements = (double)interval_length(view_get_local_range(c, rank, ROWS)) *
                            (double)interval_length(view_get_local_range(c, rank, COLUMNS));
    return problem->routine->is_elementwise &&
           elements * problem->element_size >
               MAX_CACHED_RESULT_RATIO * 1024 * runtime.processor.l2.kibibytes;
}

toroid_status call_prepare(struct call *call, const struct arguments *arguments)
{
    struct candidate candidate;
    const toroid_status status =
        plan_cache_get(call->context, &arguments->problem, arguments->method, &candidate);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    call->plan = candidate.plan;
    call->seconds = candidate.estimate.seconds;
    call->overlaps = !call->context->without_overlap;
    call->alpha = arguments->alpha;
    call->beta = arguments->beta;
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        const toroid_matrix *matrix = arguments->matrix[operand];
        call->ld[operand] = matrix != nullptr ? matrix->storage->ld : 0;
    }
    call->exceeds_cache = result_exceeds_cache(&arguments->problem, call->context->rank);
    call->step_count = plan_count_steps(&call->plan);
    call->slot_count = (int)min64(call->overlaps ? call->plan.window_size : 1, call->step_count);
    /* A dry run grows each slot's lists to the maximum that its steps need. */
    bool out_of_memory = false;
    for (int64_t index = 0; index < call->step_count && !out_of_memory; index++) {
        const struct step *step = call_build_step(call, index);
        usage_add_step(&call->usage, step);
        out_of_memory = step->out_of_memory;
    }
    const int64_t bytes = call->slot_count * get_slot_bytes(call);
    if (out_of_memory || !pool_acquire(&call->slots, bytes)) {
        return fail_memory("rank %d cannot allocate %.1f MiB of workspace", call->context->rank,
                           (double)bytes / (1 << 20));
    }
    return TOROID_SUCCESS;
}

void call_release(struct call *call)
{
    for (int slot = 0; slot < call->slot_count; slot++) {
        step_free(&call->steps[slot]);
    }
    pool_release(&call->slots);
}

struct step *call_build_step(struct call *call, int64_t index)
{
    const int slot = (int)(index % call->slot_count);
    if (call->built[slot] != index + 1) {
        plan_emit_step(&call->plan, call->context->rank, index, &call->steps[slot]);
        call->built[slot] = index + 1;
    }
    return &call->steps[slot];
}

char *call_get_slot_data(const struct call *call, const struct step *step, int64_t element)
{
    char *slots = call->shared_slot != nullptr ? call->shared_slot : call->slots.data;
    return slots + (call->one_slot ? 0 : step - call->steps) * get_slot_bytes(call) +
           element * call->plan.problem.element_size;
}

char *call_get_segment_data(const struct call *call, const struct step *step, int64_t segment)
{
    return call_get_slot_data(call, step, step_get_segment(step, segment).begin);
}

/* A copy's runs count from the start of the array, and other kernels from the region's corner. */
static struct array make_array(const struct call *call, const struct input *input, bool is_copy)
{
    const struct region *region = &input->region;
    return (struct array){
        .ld = region->space == WORKSPACE ? region->ld : call->ld[region->space],
        .transposed = input->transposed,
        .conjugated = input->conjugated,
        .corner = {is_copy ? 0 : region->box[ROWS].begin, is_copy ? 0 : region->box[COLUMNS].begin},
    };
}

/* In place, the target has just been read and is in cache. For a packed buffer, normal stores would
 * first invalidate the lines in the core that last read them, which is slow across dies. */
static bool should_bypass_cache(const struct call *call, const struct step *step,
                                const struct operation *copy)
{
    return call->exceeds_cache && (copy->target.space == OPERAND_C ? !call->plan.problem.in_place
                                                                   : step_sends_result(step, copy));
}

void set_gemv_blocking(struct kernel_call *gemv)
{
    const int64_t extents[2] = {gemv->m, gemv->k};
    const struct gemv_shape shape = {extents[gemv->a.transposed], extents[!gemv->a.transposed],
                                     kernel_call_get_element_size(gemv),
                                     gemv->kind == KERNEL_NORMAL};
    gemv->blocking = gemv_get_blocking(&runtime.processor, shape);
}

struct kernel_call call_make_kernel(const struct call *call, const struct step *step,
                                    const struct operation *operation)
{
    const struct kernel *kernel = &kernels[operation->kernel];
    const struct kernel_shape shape =
        operation_get_shape(step, operation, problem_get_precision_index(&call->plan.problem));
    const double _Complex scalars[] = {[SCALAR_ONE] = 1,
                                       [SCALAR_MINUS_ONE] = -1,
                                       [SCALAR_ALPHA] = call->alpha,
                                       [SCALAR_CONJUGATE_ALPHA] = conj(call->alpha),
                                       [SCALAR_BETA] = call->beta};
    struct kernel_call result = {shape.id, shape.precision, shape.m, shape.n, .k = shape.k};
    result.a = make_array(call, &operation->a, kernel->is_copy);
    result.b = make_array(call, &operation->b, kernel->is_copy);
    result.target = make_array(call, &(struct input){.region = operation->target}, kernel->is_copy);
    result.alpha = scalars[update_factors[operation->update].value];
    result.beta = scalars[update_factors[operation->update].target];
    result.mask = step_get_mask(step, operation);
    result.masked = operation->masked;
    const struct array *masked =
        (struct array *[]){&result.target, &result.a, &result.b}[result.masked];
    result.origin[ROWS] = masked->corner[masked->transposed];
    result.origin[COLUMNS] = masked->corner[!masked->transposed];
    result.skipped = shape.skipped;
    if (kernel->is_copy) {
        result.a.packed = operation->packing == PACKED_SOURCE;
        result.target.packed = operation->packing == PACKED_TARGET;
        result.nontemporal = should_bypass_cache(call, step, operation);
        /* On a Xeon, reading from over 32 columns in turn nearly halves the bandwidth. Cores with
         * known `streams`, which are AMD's, keep the direct kernel that was tuned on them. */
        const bool is_staged = call->exceeds_cache && runtime.processor.streams == 0;
        result.stage_bytes = is_staged ? runtime.processor.l2.kibibytes / 8 * 1024 : 0;
        result.runs[ROWS] = step_get_run(step, operation->runs[ROWS].begin);
        result.runs[COLUMNS] = step_get_run(step, operation->runs[COLUMNS].begin);
    } else if (kernel->input_count == 2) {
        set_gemv_blocking(&result);
    }
    return result;
}

void call_record(const struct call *call, const struct step *step,
                 const struct operation *operation, struct time_span span)
{
    if (recorder_is_active()) {
        struct event event =
            make_event(&call->plan, step, call->built[step - call->steps] - 1, operation);
        event.begin = span.begin;
        event.end = span.end;
        event.is_inline = span.is_inline;
        event.operation = call->serial;
        event.context = call->context->serial;
        const bool is_task = event.kind == EVENT_TASK;
        event.track = is_task ? span.worker : call->context->parent_ranks[event.track];
        recorder_add(&event);
    }
}

void call_record_inline(const struct call *call, const struct step *step,
                        const struct operation *operation, double begin)
{
    if (recorder_is_active()) {
        const double end = clock_get_seconds();
        const struct time_span span = {begin, end, recorder_get_first_worker(), true};
        call_record(call, step, operation, span);
    }
}
