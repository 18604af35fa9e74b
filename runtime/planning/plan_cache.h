/* The planner's results, cached and converted to statuses. */
#ifndef RUNTIME_PLANNING_PLAN_CACHE_H
#define RUNTIME_PLANNING_PLAN_CACHE_H

#include "runtime/objects/context.h"

/* Fails with the reason if the candidate cannot run. */
toroid_status check_candidate(const struct candidate *candidate, int64_t memory_limit);

/* Chooses a plan and checks it. `preferred`, unless NULL, overrides the context's method. */
toroid_status plan_cache_get(toroid_context *context, const struct problem *problem,
                             const struct method *preferred, struct candidate *candidate);

#endif
