/* One operation on one rank: its plan, bound to memory. Both executors use it. */
#ifndef RUNTIME_EXECUTOR_CALL_H
#define RUNTIME_EXECUTOR_CALL_H

#include "algos/model/resource_usage.h"
#include "codelets/kernel/kernel_call.h"
#include "runtime/objects/matrix.h"
#include "runtime/trace/recorder.h"

/* The user's arguments, once checked. Operands that the problem does not use are NULL. */
struct arguments {
    struct problem problem;
    const struct method *method; /* NULL for the context's */
    const toroid_matrix *matrix[OPERAND_COUNT];
    double _Complex alpha, beta;
};

/* Holds no matrix, so the user may destroy views while the call runs. */
struct call {
    toroid_context *context;
    int64_t serial;
    struct plan plan;
    double seconds; /* the planner's estimate */
    bool overlaps, on_device;
    bool one_slot; /* steps run one at a time and share slot 0's memory, which stays in cache */
    double _Complex alpha, beta;
    int64_t ld[OPERAND_COUNT];
    bool exceeds_cache; /* the data is too large for the caches */

    int64_t step_count;
    int slot_count;
    struct step steps[MAX_WINDOW_SIZE];
    int64_t built[MAX_WINDOW_SIZE]; /* 1 + the index of the step in each slot */
    struct resource_usage usage;
    struct host_buffer slots;
    char *shared_slot; /* if set, replaces `slots`; the host's other ranks can read it */
};

/* Plans a zeroed call and allocates all that its steps will need, so that none of them can fail. */
toroid_status call_prepare(struct call *call, const struct arguments *arguments);
void call_release(struct call *call);

/* Builds a step in its slot, whose previous step must be finished. */
struct step *call_build_step(struct call *call, int64_t index);

char *call_get_slot_data(const struct call *call, const struct step *step, int64_t element);
char *call_get_segment_data(const struct call *call, const struct step *step, int64_t segment);

/* Sets the blocking of a GEMV or normal kernel, by the model. */
void set_gemv_blocking(struct kernel_call *gemv);

/* The kernel call of an operation. Each array has no address yet, and its `corner` is in the
 * operand's local storage, or in the region's array in the slot. */
struct kernel_call call_make_kernel(const struct call *call, const struct step *step,
                                    const struct operation *operation);

/* These do nothing unless a trace is active. An inline operation ends now, on the first worker. */
void call_record(const struct call *call, const struct step *step,
                 const struct operation *operation, struct time_span span);
void call_record_inline(const struct call *call, const struct step *step,
                        const struct operation *operation, double begin);

#endif
