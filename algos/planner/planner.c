/* Builds and compares the candidates of a routine's methods. */
#include "algos/planner/planner.h"

#include <math.h>
#include <string.h>

#include "algos/layout/integers.h"
#include "algos/model/resource_usage.h"

/* On one host, a method within this factor of the lower bound ends the search. */
static const double BOUND_TOLERANCE = 1.06;

/* Under Open MPI's eager limit for TCP; a longer one's handshake queues behind other data. */
constexpr int64_t NETWORK_MESSAGE_BYTES = 60 << 10;
constexpr int64_t HOST_MESSAGE_BYTES = 16 << 20;

double get_workspace_limit(const struct problem *problem, const struct planner_options *options)
{
    double elements = 0;
    for (int i = 0; i < OPERAND_COUNT; i++) {
        if (problem_uses_operand(problem, i) && !(i == OPERAND_B && problem->same_inputs)) {
            elements += operand_count_elements(&problem->operand[i]);
        }
    }
    const struct blocking_policy *policy = problem->routine->blocking;
    const double rank_bytes = elements * problem->element_size / problem_count_ranks(problem);
    return options->memory_limit > 0 ? (double)options->memory_limit
                                     : fmax(policy->min_limit, policy->limit_fraction * rank_bytes);
}

/* A quarter of `limit` is left for descriptors. */
static bool do_slots_fit(const struct plan *plan, double limit)
{
    const double elements = plan->method->bound_slot_elements(plan);
    const double bytes = elements * plan->problem.element_size;
    return bytes * plan->window_size <= 0.75 * limit && bytes <= MAX_SLOT_BYTES &&
           elements <= (double)(MAX_STEP_MESSAGES * plan->message);
}

static struct plan choose_blocking(const struct problem *problem, const struct method *method,
                                   const struct planner_options *options)
{
    int64_t bytes = options->machine.one_host ? HOST_MESSAGE_BYTES : NETWORK_MESSAGE_BYTES;
    bytes = options->message_bytes > 0 ? options->message_bytes : bytes;
    struct plan plan = {*problem, method, .panel = 1, .workers = options->machine.workers};
    plan.message = max64(1, bytes / problem->element_size);
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        plan.partition[dim] = plan_get_max_local_length(&plan, dim);
    }
    problem->routine->blocking->choose(&plan, options);
    const double limit = get_workspace_limit(problem, options);
    while (!do_slots_fit(&plan, limit) && problem->routine->blocking->shrink(&plan, options)) {
    }
    return plan;
}

/* Returns why a plan with its final blocking and estimate cannot run, or NULL. */
static const char *check_plan_size(const struct candidate *candidate)
{
    static_assert(MAX_STEP_SEGMENTS == 1 << 18);
    if (candidate->estimate.exceeds_segment_limit) {
        return "needs more than 2^18 messages in one step at this size and message_bytes";
    }
    return plan_count_steps(&candidate->plan) == INT64_MAX ? "needs 2^63 steps or more" : nullptr;
}

struct candidate plan_method(const struct problem *problem, const struct method *method,
                             const struct planner_options *options)
{
    struct candidate candidate = {.plan.method = method};
    if (method->check_supported != nullptr) {
        candidate.unsupported = method->check_supported(problem);
    }
    if (candidate.unsupported.reason != nullptr) {
        return candidate;
    }
    const double limit = get_workspace_limit(problem, options);
    struct plan plan = choose_blocking(problem, method, options);
    candidate.plan = plan;
    candidate.estimate = estimate_plan_cost(&plan, &options->machine);
    struct candidate fastest = candidate;
    fastest.exceeds_default_limit = true;
    /* No shrinking helps if the tiles' descriptors alone exceed the default limit. */
    const double fixed_bytes = usage_get_workspace_bytes(&(struct resource_usage){}, &plan, 0);
    const bool should_shrink = options->memory_limit > 0 || fixed_bytes <= limit;
    while (should_shrink && !candidate.estimate.out_of_memory &&
           candidate.estimate.workspace_bytes > limit &&
           problem->routine->blocking->shrink(&plan, options)) {
        const struct cost_estimate cost = estimate_plan_cost(&plan, &options->machine);
        if (cost.workspace_bytes < candidate.estimate.workspace_bytes || cost.out_of_memory) {
            candidate.plan = plan;
            candidate.estimate = cost;
        }
    }
    candidate.exceeds_user_limit = candidate.estimate.workspace_bytes > limit;
    /* Tiny user-defined tiles can make the default limit unreachable, which is not an error. */
    if (candidate.exceeds_user_limit && options->memory_limit == 0) {
        candidate = fastest;
    }
    const char *reason = check_plan_size(&candidate);
    return reason != nullptr
               ? (struct candidate){.plan.method = method, .unsupported.reason = reason}
               : candidate;
}

bool is_better_candidate(const struct candidate *x, const struct candidate *y)
{
    if (x->unsupported.reason != nullptr || y->unsupported.reason != nullptr) {
        return x->unsupported.reason == nullptr;
    }
    if (x->exceeds_user_limit || y->exceeds_user_limit) {
        return x->estimate.workspace_bytes < y->estimate.workspace_bytes;
    }
    if (x->exceeds_default_limit != y->exceeds_default_limit) {
        return y->exceeds_default_limit;
    }
    const bool is_default = y->plan.method == y->plan.problem.routine->methods[0];
    return x->estimate.score < (is_default ? 1 - y->estimate.switch_margin : 1) * y->estimate.score;
}

static bool should_estimate(const struct method *method, const struct problem *problem,
                            const struct candidate *best, const struct machine *machine)
{
    /* With this many shifts the products would be too narrow, and estimating them slow. */
    if (method_get_panel_width(method, problem) > MAX_PANEL_WIDTH) {
        return false;
    }
    if (best->unsupported.reason != nullptr || best->exceeds_user_limit ||
        best->exceeds_default_limit || method->saved_flop_fraction > 0) {
        return true;
    }
    if (!machine->one_host) {
        /* On a routed network GEADD is fastest in one round, as measured and simulated. */
        return !problem->routine->is_elementwise;
    }
    if (method->only_for_networks || problem_count_ranks(problem) == 1) {
        return false;
    }
    return problem->routine->is_elementwise
               ? problem_count_ranks(problem) > 2
               : best->estimate.seconds > BOUND_TOLERANCE * estimate_lower_bound(problem, machine);
}

struct candidate choose_plan(const struct problem *problem, const struct planner_options *options)
{
    const struct routine *routine = problem->routine;
    auto selected = routine->select_method != nullptr ? routine->select_method(problem) : nullptr;
    for (int i = 0; options->method != nullptr && (i == 0 || routine->methods[i] != nullptr); i++) {
        const struct method *method = routine->methods[i];
        selected = strcmp(method->name, options->method->name) == 0 ? method : selected;
    }
    struct candidate best =
        plan_method(problem, selected != nullptr ? selected : routine->methods[0], options);
    for (auto method = routine->methods + 1;
         selected == nullptr && *method != nullptr && !best.estimate.out_of_memory; method++) {
        if (should_estimate(*method, problem, &best, &options->machine)) {
            const struct candidate next = plan_method(problem, *method, options);
            best = next.estimate.out_of_memory || is_better_candidate(&next, &best) ? next : best;
        }
    }
    return best;
}
