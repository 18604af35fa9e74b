/* Estimates the cost of each method for a problem and selects one, alike on all ranks. */
#ifndef ALGOS_PLANNER_PLANNER_H
#define ALGOS_PLANNER_PLANNER_H

#include "algos/model/blocking_policy.h"
#include "algos/model/estimate.h"

struct candidate {
    struct plan plan;
    struct cost_estimate estimate;
    struct unsupported_reason unsupported; /* if set, the plan has only its method */
    bool exceeds_user_limit;               /* the estimate then has the minimum workspace */
    bool exceeds_default_limit;            /* no limit was given, and the default is unreachable */
};

/* The user's limit in bytes, or else the blocking policy's. */
double get_workspace_limit(const struct problem *problem, const struct planner_options *options);

/* The method's fastest plan within the workspace limit. */
struct candidate plan_method(const struct problem *problem, const struct method *method,
                             const struct planner_options *options);

/* Whether `x` is preferable to `y`. */
bool is_better_candidate(const struct candidate *x, const struct candidate *y);

/* The candidate of options->method, or else the best. */
struct candidate choose_plan(const struct problem *problem, const struct planner_options *options);

#endif
