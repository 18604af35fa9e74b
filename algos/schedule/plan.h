/* A method's input: the problem, and the blocking parameters that the planner chose for it. */
#ifndef ALGOS_SCHEDULE_PLAN_H
#define ALGOS_SCHEDULE_PLAN_H

#include "algos/schedule/problem.h"

/* One operand is stationary, and is processed in partitions. In a product the other two are
 * communicated in panels of the dimension that it lacks. */
struct plan {
    struct problem problem;
    const struct method *method;
    int64_t partition[2]; /* the local rows and columns of the stationary operand in one step */
    int64_t panel;
    int64_t message;   /* the maximum element count of a message */
    int window_size;   /* the steps in flight, and so the slots in the ring */
    int workers;       /* the number of workers that share a GEMV */
    bool looks_ahead;  /* a solve updates its next panel separately, before the rest of C */
    bool shares_solve; /* the ranks of a ring each substitute in some of its vectors */
};

/* Why a method cannot run; with `nearest.dimensions` positive, a torus on which it could. */
struct unsupported_reason {
    const char *reason;
    struct torus nearest;
};

/* A method is a pure function from (plan, rank, step) to operations. */
struct method {
    const char *name;

    enum space stationary;
    /* An upper bound, over ranks and steps, on the elements of a slot. */
    double (*bound_slot_elements)(const struct plan *plan);
    void (*emit)(const struct plan *plan, const int64_t *partition, int64_t step_index,
                 struct step *out);

    /* The remaining fields are optional. */
    struct unsupported_reason (*check_supported)(const struct problem *problem);
    int64_t (*get_panel_width)(const struct problem *problem); /* the fastest, at any blocking */
    int (*count_shifts)(const struct problem *problem);        /* per step, if it shifts panels */
    int (*count_panel_steps)(const struct problem *problem);   /* one if NULL */
    bool only_for_networks;
    bool keeps_factor;          /* a structured A is not communicated */
    double saved_flop_fraction; /* of the arithmetic in the routine's terms */
    bool uses_submatrices;      /* each step sees only a window of the stationary operand */
    const struct method *single_step_variant; /* merges this method's rounds into one step */
    struct route (*make_route)(const struct plan *plan); /* see store_and_forward.h */
};

static inline const struct view *plan_get_stationary_view(const struct plan *plan)
{
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `stationary` is never WORKSPACE. */
    return &plan->problem.operand[plan->method->stationary].view;
}

/* The dimension that is cut into panels, and its size; 1 if the problem is not a product. */
enum dimension plan_get_panel_dimension(const struct plan *plan);
int64_t plan_get_panel_extent(const struct plan *plan);

/* The axis whose local ranges are cut into partitions. In GEADD it is the coarser of op(A)'s and
 * C's, so that every rank has work in every step. */
const struct axis *plan_get_partitioned_axis(const struct plan *plan, int dim);
bool plan_partitions_input(const struct plan *plan, int dim);

/* The maximum local length of that axis; at least 1. */
int64_t plan_get_max_local_length(const struct plan *plan, int dim);

/* Steps are numbered partition by partition. */
int64_t plan_count_partition_steps(const struct plan *plan);

/* Saturates at INT64_MAX. */
int64_t plan_count_steps(const struct plan *plan);
void plan_emit_step(const struct plan *plan, int rank, int64_t index, struct step *out);

/* The rank's local part of a partition of the stationary operand. */
struct region plan_get_partition(const struct plan *plan, int rank, const int64_t *partition);

/* The maximum number of indices of `axis` that one rank owns in one partition on `dim`. */
int64_t plan_get_max_local_extent(const struct plan *plan, const struct axis *axis, int dim);

/* Emits an `operation` that is no copy as one operation for each tile of C that it writes. */
void emit_by_tile(const struct plan *plan, const struct operation *operation, struct step *out);

#endif
