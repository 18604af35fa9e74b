/* One rank's operations for one step of a schedule.
 *
 * A step owns one workspace slot, cut into segments. A segment is what one message carries and what
 * dependencies are tracked on; nothing in a slot outlives its step. Every reader may rely on this:
 *  - The nth message that a rank sends to a peer in a step is the nth that the peer receives from
 *    it in the same step.
 *  - A segment is not written again once it has been read.
 *  - No message waits for an operation of its own step that writes C, even if an input shares C's
 *    tiles.
 *  - Running the operations in list order cannot deadlock if sends and receives are nonblocking.
 */
#ifndef ALGOS_SCHEDULE_STEP_H
#define ALGOS_SCHEDULE_STEP_H

#include <stddef.h>

#include "algos/layout/mask.h"
#include "algos/layout/run.h"
#include "algos/schedule/kernel.h"

enum space { OPERAND_A, OPERAND_B, OPERAND_C, WORKSPACE };
enum { OPERAND_COUNT = WORKSPACE };

/* Part of a column-major array: an operand's local storage, or an array in the slot. */
struct region {
    enum space space;
    struct interval box[2];   /* bounds the rows and columns touched */
    int64_t offset, ld;       /* in the workspace, in elements */
    struct interval segments; /* in the workspace: the segments touched */
};

/* An input, with the op that the operation applies to it. */
struct input {
    struct region region;
    bool transposed, conjugated;
};

/* How a value x is combined with the target t. */
enum update_mode {
    UPDATE_OVERWRITE,      /* x */
    UPDATE_ADD,            /* x + t */
    UPDATE_AXPBY,          /* alpha x + beta t */
    UPDATE_AXPY,           /* alpha x + t */
    UPDATE_CONJUGATE_AXPY, /* conj(alpha) x + t */
    UPDATE_ALPHA,          /* alpha x */
    UPDATE_BETA,           /* beta x */
    UPDATE_SUBTRACT,       /* t - x */
    UPDATE_SCALE_SUBTRACT, /* alpha t - x */
};

enum scalar {
    SCALAR_ZERO,
    SCALAR_ONE,
    SCALAR_MINUS_ONE,
    SCALAR_ALPHA,
    SCALAR_CONJUGATE_ALPHA,
    SCALAR_BETA
};

/* The factors of x and of t, by update mode. */
extern const struct update_factors {
    enum scalar value, target;
} update_factors[];

/* A packed array holds a copy's runs contiguously, ignoring their `from` or `to`. */
enum packing { PACKED_NEITHER, PACKED_TARGET, PACKED_SOURCE };

enum operation_kind { OPERATION_KERNEL, OPERATION_SEND, OPERATION_RECEIVE };

struct message {
    int peer;
    int number; /* among this step's messages to, or from, the peer */
    int64_t segment;
    int64_t next; /* the operation with the following number, or -1 */
};

struct operation {
    enum operation_kind kind;
    struct message message;
    enum kernel_id kernel; /* step_add specializes GEMM to GEMV or GEMMT, and ADD to PACK */
    struct input a, b;
    struct region target;
    enum update_mode update;
    enum packing packing;
    struct interval runs[2]; /* of a copy, by dim of the target */
    bool is_independent;     /* of adjacent operations that also have this flag */
    /* It writes the next panel of C, or reads a panel that only such writes precede. See
     * accesses.h. */
    bool is_lookahead;
    int mask; /* from step_add_mask, or zero */
    enum masked_argument masked;
};

struct list {
    void *items;
    int64_t count;
    int64_t capacity; /* in bytes */
};

/* Bounds the time and memory of building a step, whatever the problem's size. */
constexpr int64_t MAX_STEP_SEGMENTS = 1 << 18;

/* Zero-initialize it. Lists keep their capacity, so a step built twice allocates only once. */
struct step {
    struct list operations, segments, runs, masks;
    struct list index_groups, scratch; /* used only while the step is built */
    struct list last_message;          /* by peer and direction */
    int64_t elements;                  /* of the slot that are in use */
    int rank;
    bool out_of_memory;         /* an allocation failed, and the step is incomplete */
    bool exceeds_segment_limit; /* the cause of `out_of_memory` is MAX_STEP_SEGMENTS */
};

static inline struct operation *step_get_operation(const struct step *step, int64_t index)
{
    return (struct operation *)step->operations.items + index;
}

/* The elements of the slot that a segment covers. */
static inline struct interval step_get_segment(const struct step *step, int64_t index)
{
    return ((const struct interval *)step->segments.items)[index];
}

static inline struct run *step_get_run(const struct step *step, int64_t index)
{
    return (struct run *)step->runs.items + index;
}

/* NULL if the operation has none. */
static inline const struct mask *step_get_mask(const struct step *step,
                                               const struct operation *operation)
{
    return operation->mask > 0 ? (const struct mask *)step->masks.items + operation->mask - 1
                               : nullptr;
}

static inline bool operation_is_message(const struct operation *operation)
{
    return operation->kind != OPERATION_KERNEL;
}

/* The region of argument `i`. A kernel's arguments are its target and then its inputs. */
static inline const struct region *operation_get_region(const struct operation *operation, int i)
{
    const struct input *input = i == 1 ? &operation->a : &operation->b;
    return i == 0 ? &operation->target : &input->region;
}

/* Critical operations run before all others: peers wait for them, and they are short. */
static inline bool operation_is_critical(const struct operation *operation)
{
    return kernels[operation->kernel].is_copy || operation->kernel == KERNEL_SOLVE;
}

struct kernel_shape operation_get_shape(const struct step *step, const struct operation *operation,
                                        enum precision precision);

/* Whether `operation` packs a buffer that the following ones send, segment by segment. */
bool step_sends_result(const struct step *step, const struct operation *operation);

void step_begin(struct step *step, int rank, int ranks);
void step_free(struct step *step);

/* The heap memory that the step's lists hold. */
int64_t step_get_heap_bytes(const struct step *step);

/* Grows a full list of items of `size` bytes. False if memory runs out. */
bool step_grow(struct step *step, struct list *list, size_t size);

void step_append(struct step *step, struct list *list, const void *item, size_t size);
/* Returns the value for an operation's `mask`. */
int step_add_mask(struct step *step, struct mask mask);

/* Omits a mask that selects the whole target, and an operation whose mask selects none of it. */
void step_add(struct step *step, const struct operation *operation);
void step_add_message(struct step *step, enum operation_kind kind, int peer, int64_t segment);
void step_add_messages(struct step *step, enum operation_kind kind, int peer,
                       struct interval range);

/* Allocates the slot's next `elements` as `count` segments of nearly equal size. */
struct interval step_add_segments(struct step *step, int64_t elements, int64_t count);

/* Appends `run` to the list that begins at `first`, merging it with the last run if possible. */
static inline void step_add_run(struct step *step, int64_t first, struct run run)
{
    struct list *runs = &step->runs;
    if (runs->count > first) {
        struct run *last = step_get_run(step, runs->count - 1);
        if (last->repeats == 0 && run.repeats == 0 && last->peer == run.peer &&
            last->from + last->length == run.from && last->to + last->length == run.to) {
            last->length += run.length;
            return;
        }
    }
    if ((runs->count + 1) * (int64_t)sizeof run <= runs->capacity ||
        step_grow(step, runs, sizeof run)) {
        *step_get_run(step, runs->count++) = run;
    }
}

/* The number of indices in a list of runs. */
int64_t step_count_run_indices(const struct step *step, struct interval runs);

#endif
