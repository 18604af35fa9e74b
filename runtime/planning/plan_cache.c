/* Caches the latest plans, and formats the errors of those that cannot run. */
#include "runtime/planning/plan_cache.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "algos/layout/integers.h"

toroid_status check_candidate(const struct candidate *candidate, int64_t memory_limit)
{
    const struct unsupported_reason *unsupported = &candidate->unsupported;
    if (unsupported->reason != nullptr) {
        char nearest[12 * TORUS_MAX_DIMENSIONS] = "";
        for (int d = 0; d < unsupported->nearest.dimensions; d++) {
            const size_t used = strlen(nearest);
            snprintf(nearest + used, sizeof nearest - used, "%s%d",
                     d > 0 ? "x" : "; the nearest is ", unsupported->nearest.length[d]);
        }
        return fail_argument("method %s %s%s", candidate->plan.method->name, unsupported->reason,
                             nearest);
    }
    if (candidate->estimate.out_of_memory) {
        return fail_memory("out of memory while planning");
    }
    if (candidate->exceeds_user_limit) {
        return fail_memory(
            "the memory limit of %.0f bytes is too low; the least that would do is %.0fK",
            (double)memory_limit, ceil(candidate->estimate.workspace_bytes / 1024));
    }
    return TOROID_SUCCESS;
}

toroid_status plan_cache_get(toroid_context *context, const struct problem *problem,
                             const struct method *preferred, struct candidate *candidate)
{
    struct planner_options options = context->planner_options;
    options.method = preferred != nullptr ? preferred : options.method;
    for (int64_t i = 0; i < min64(context->plan_insertions, PLAN_CACHE_SIZE); i++) {
        const struct plan_cache_entry *entry = &context->plan_cache[i];
        /* NOLINTNEXTLINE(*-suspicious-memory-comparison,cert-*): padding can only cause a miss. */
        const bool same = memcmp(&entry->candidate.plan.problem, problem, sizeof *problem) == 0;
        if (same && entry->preferred == preferred) {
            *candidate = entry->candidate;
            return TOROID_SUCCESS;
        }
    }
    *candidate = choose_plan(problem, &options);
    const toroid_status status = check_candidate(candidate, options.memory_limit);
    if (status == TOROID_SUCCESS) {
        context->plan_cache[context->plan_insertions++ % PLAN_CACHE_SIZE] =
            (struct plan_cache_entry){preferred, *candidate};
    }
    return status;
}
