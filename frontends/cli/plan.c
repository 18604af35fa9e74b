/* toroid plan: the estimated cost of each method. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "frontends/cli/commands.h"
#include "frontends/cli/sizes.h"
#include "frontends/cli/variant.h"
#include "frontends/common/console.h"

static json_t *make_candidate_json(const toroid_offer *candidate)
{
    const toroid_plan *plan = &candidate->plan;
    if (candidate->refusal[0] != '\0') {
        return json_pack("{ss ss}", "method", plan->method, "refusal", candidate->refusal);
    }
    return json_pack("{ss sf sI sI sb sI sI si}", "method", plan->method, "seconds",
                     candidate->seconds, "workspace_bytes", (json_int_t)plan->workspace_bytes,
                     "busiest_link_bytes", (json_int_t)fmin(candidate->busiest_link_bytes, 0x1p62),
                     "link_is_exact", candidate->link_is_exact, "steps", (json_int_t)plan->steps,
                     "panel", (json_int_t)plan->panel, "lookahead", plan->lookahead);
}

static void print_table(const toroid_offer *candidates, int count)
{
    printf("%-13s %10s %17s %13s %8s %6s\n", "method", "estimate", "busiest link", "workspace",
           "steps", "panel");
    for (const toroid_offer *candidate = candidates; candidate < candidates + count; candidate++) {
        const toroid_plan *plan = &candidate->plan;
        if (candidate->refusal[0] != '\0') {
            printf("%-13s %s\n", plan->method, candidate->refusal);
        } else {
            printf("%-13s %8.3g s %c%12.2f MiB %9.1f MiB %8" PRId64 " %6" PRId64 "\n", plan->method,
                   candidate->seconds, candidate->link_is_exact ? ' ' : '~',
                   candidate->busiest_link_bytes / (1 << 20),
                   (double)plan->workspace_bytes / (1 << 20), plan->steps, plan->panel);
        }
    }
}

int run_plan(const struct options *options)
{
    const toroid_question query = make_plan_query(options);
    const toroid_arguments arguments = make_arguments(options);
    toroid_offer candidates[TOROID_MAX_METHODS];
    int count = 0;
    if (toroid_plan_variant(options->spec.routine, &query, &arguments, nullptr, candidates,
                            &count) != TOROID_SUCCESS) {
        return print_error("%s", toroid_error_message());
    }
    if (options->json) {
        json_t *report =
            add_variant_json(make_candidate_json(&candidates[0]), &options->spec, arguments);
        json_t *ranking = json_array();
        for (int i = 0; i < count; i++) {
            json_array_append_new(ranking, make_candidate_json(&candidates[i]));
        }
        json_object_set_new(report, "ranking", ranking);
        print_json(report);
    } else if (is_root_rank()) {
        print_table(candidates, count);
    }
    return EXIT_SUCCESS;
}
