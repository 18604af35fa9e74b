/* Estimates a plan's time and memory from a sample of its ranks and steps. */
#ifndef ALGOS_MODEL_ESTIMATE_H
#define ALGOS_MODEL_ESTIMATE_H

#include "algos/model/machine.h"
#include "algos/schedule/plan.h"

struct cost_estimate {
    double seconds;
    /* As `seconds`, but the geometric mean for a slow and a fast link if no speed is given. */
    double score;
    double switch_margin;       /* the relative gain needed to replace the default method */
    double busy_seconds;        /* of the busiest rank's cores */
    double link_bytes;          /* on the busiest link */
    double workspace_bytes;     /* the maximum over ranks, with a margin for sampling error */
    double operations;          /* of all ranks together */
    int64_t peers;              /* of a rank in a step, counted once for each direction */
    bool out_of_memory;         /* if set, the fields above are undefined */
    bool exceeds_segment_limit; /* the cause of `out_of_memory` is MAX_STEP_SEGMENTS */
};

/* Replaces zeroes with nominal values. */
struct machine machine_fill_defaults(const struct machine *machine);

/* The rank's busy time for `operation`, as if all its workers shared it. */
double estimate_operation_seconds(const struct problem *problem, const struct machine *machine,
                                  const struct step *step, const struct operation *operation);

struct cost_estimate estimate_plan_cost(const struct plan *plan, const struct machine *machine);

/* The time that one rank needs for the products in the routine's terms, at the shape's extents. */
double estimate_arithmetic_seconds(const struct routine *routine, struct kernel_shape shape,
                                   const struct machine *machine);

/* The same divided by the rank count, which only a method that saves flops can beat. */
double estimate_lower_bound(const struct problem *problem, const struct machine *machine);

#endif
