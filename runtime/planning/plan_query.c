/* Builds the problem of a plan query, and sorts its methods by estimated cost. */
#include "runtime/planning/plan_query.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "algos/model/links.h"
#include "algos/routines/table.h"
#include "runtime/base/precision.h"
#include "runtime/objects/layout.h"
#include "runtime/objects/options.h"
#include "runtime/planning/operands.h"
#include "runtime/planning/plan_cache.h"

/* A schedule of more operations than this takes too long to traverse in full. */
static const double MAX_TRAVERSED_OPERATIONS = 4e5;

/* One step of a sum can hold a packed buffer for every rank. */
enum { MAX_PEERS = 1 << 14 };

static constexpr int MAX_RANKS = 1 << 20;
static constexpr int MAX_WORKERS = 1 << 12;

/* Prefixes the current error message with the name of the question's field that caused it. */
static toroid_status prefix_error(const char *field, toroid_status status)
{
    char cause[MESSAGE_SIZE];
    snprintf(cause, sizeof cause, "%s", toroid_error_message());
    return fail(status, "%s: %s", field, cause);
}

static toroid_status check_plannable(const struct problem *problem)
{
    const struct operand *a = &problem->operand[OPERAND_A];
    const struct axis *c = problem->operand[OPERAND_C].view.axis;
    const double volume = (double)problem_get_gemm_extent(problem, DIMENSION_M) *
                          (double)problem_get_gemm_extent(problem, DIMENSION_N) *
                          (double)problem_get_gemm_extent(problem, DIMENSION_K);
    if (problem->routine->is_elementwise && problem_count_ranks(problem) > MAX_PEERS &&
        !(axes_are_aligned(operand_get_axis(a, ROWS), &c[ROWS]) &&
          axes_are_aligned(operand_get_axis(a, COLUMNS), &c[COLUMNS]))) {
        return fail_argument(
            "ranks is %d; a sum in which a rank has several partners can be planned for at "
            "most %d ranks",
            problem_count_ranks(problem), MAX_PEERS);
    }
    return volume <= 1e21 || problem->routine == &routine_scale
               ? TOROID_SUCCESS
               : fail_argument("m n%s is %.3g, over 10^21, the most that can be planned",
                               problem_get_gemm_extent(problem, DIMENSION_K) > 1 ? " k" : "",
                               volume);
}

static toroid_status add_operand(toroid_context *context, const toroid_question *question,
                                 int operand, struct problem *problem)
{
    static const char *const layout_fields[OPERAND_COUNT] = {"layout a", "layout b", "layout c"};
    const toroid_layout *layouts[OPERAND_COUNT] = {&question->a, &question->b, &question->c};
    const bool is_shared = routine_shares_transpose(problem->routine);
    const toroid_transpose transposes[OPERAND_COUNT] = {
        question->transpose_a, is_shared ? question->transpose_a : question->transpose_b,
        TOROID_NO_TRANSPOSE};
    const bool is_a = operand == OPERAND_B ? problem->same_inputs : problem->in_place;
    const int source = is_a ? OPERAND_A : operand;
    toroid_precision precision = TOROID_DOUBLE;
    struct view view;
    toroid_status status = layout_resolve(context, layouts[source], &precision, &view);
    if (status != TOROID_SUCCESS) {
        return prefix_error(layout_fields[source], status);
    }
    const char *parameter = problem->routine->operands[operand].transpose;
    status = operand_validate(problem, operand, &view, precision,
                              parameter != nullptr ? transposes[operand] : TOROID_NO_TRANSPOSE);
    /* That message names the routine's parameter, which may not be the question's field. */
    const bool needs_prefix =
        parameter != nullptr && strcmp(parameter, "transpose") == 0 &&
        precision_get_index(precision) == problem_get_precision_index(problem);
    return status != TOROID_SUCCESS && needs_prefix ? prefix_error("transpose_a", status) : status;
}

static toroid_status build_problem(toroid_context *context, const toroid_question *question,
                                   const toroid_arguments *given, struct problem *problem)
{
    problem->network = context->grid.torus;
    problem->same_inputs = problem_uses_operand(problem, OPERAND_B) && question->b_is_a;
    problem->in_place = problem->routine->is_elementwise && question->c_is_a;
    toroid_arguments arguments;
    toroid_status status = read_arguments(given, &arguments);
    for (int operand = OPERAND_C; operand >= OPERAND_A && status == TOROID_SUCCESS; operand--) {
        if (problem_uses_operand(problem, operand)) {
            status = add_operand(context, question, operand, problem);
        }
    }
    const struct variant variant = {arguments.side, arguments.uplo, arguments.diag};
    status = status != TOROID_SUCCESS ? status : operands_finish(problem, variant, false);
    return status != TOROID_SUCCESS ? status : check_plannable(problem);
}

static toroid_offer make_offer(const struct candidate *candidate, int64_t memory_limit)
{
    toroid_offer offer = {.plan.method = candidate->plan.method->name};
    if (check_candidate(candidate, memory_limit) != TOROID_SUCCESS) {
        snprintf(offer.refusal, sizeof offer.refusal, "%s", toroid_error_message());
        return offer;
    }
    offer.plan.steps = plan_count_steps(&candidate->plan);
    const double exact = candidate->estimate.operations <= MAX_TRAVERSED_OPERATIONS
                             ? links_get_max_bytes(&candidate->plan)
                             : -1;
    offer.plan.panel = candidate->plan.panel;
    offer.plan.lookahead = candidate->plan.window_size;
    offer.plan.workspace_bytes = (int64_t)fmin(candidate->estimate.workspace_bytes, 0x1p62);
    offer.seconds = candidate->estimate.seconds;
    offer.busiest_link_bytes = exact >= 0 ? exact : candidate->estimate.link_bytes;
    offer.link_is_exact = exact >= 0;
    return offer;
}

/* The chosen candidate comes first, and then the others by estimated cost. */
static int sort_methods(const struct candidate *chosen, const struct planner_options *options,
                        struct candidate *candidates)
{
    const struct problem *problem = &chosen->plan.problem;
    int count = 0;
    candidates[count++] = *chosen;
    for (auto method = problem->routine->methods; *method != nullptr; method++) {
        if (*method != chosen->plan.method) {
            const struct candidate candidate = plan_method(problem, *method, options);
            int index = count++;
            for (; index > 1 && is_better_candidate(&candidate, &candidates[index - 1]); index--) {
                candidates[index] = candidates[index - 1];
            }
            candidates[index] = candidate;
        }
    }
    return count;
}

toroid_status plan_query_choose(const char *routine, const toroid_question *question,
                                const toroid_arguments *arguments, const char *settings,
                                toroid_context *context, struct candidate *chosen)
{
    *context = (toroid_context){.size = question->ranks};
    if (check_range("ranks", question->ranks, 1, MAX_RANKS) != TOROID_SUCCESS ||
        check_range("workers", question->workers, 0, MAX_WORKERS) != TOROID_SUCCESS) {
        return TOROID_ERROR_ARGUMENT;
    }
    struct problem problem = {.routine = find_routine(routine)};
    if (problem.routine == nullptr) {
        return report_unknown_routine(routine);
    }
    toroid_status status = options_parse(context, &question->options, settings);
    context->planner_options.machine.one_host = question->one_host;
    context->planner_options.machine.workers = question->workers > 0 ? question->workers : 1;
    status =
        status != TOROID_SUCCESS ? status : build_problem(context, question, arguments, &problem);
    return status != TOROID_SUCCESS ? status : plan_cache_get(context, &problem, nullptr, chosen);
}

toroid_status toroid_plan_variant(const char *routine, const toroid_question *question,
                                  const toroid_arguments *arguments, const char *settings,
                                  toroid_offer *offers, int *count)
{
    if (question == nullptr || offers == nullptr || count == nullptr) {
        const char *name = offers == nullptr ? "offers" : "count";
        return fail_argument("%s is NULL", question == nullptr ? "question" : name);
    }
    toroid_context context;
    struct candidate chosen;
    const toroid_status status =
        plan_query_choose(routine, question, arguments, settings, &context, &chosen);
    if (status == TOROID_SUCCESS) {
        struct candidate sorted[TOROID_MAX_METHODS];
        *count = sort_methods(&chosen, &context.planner_options, sorted);
        for (int i = 0; i < *count; i++) {
            offers[i] = make_offer(&sorted[i], context.planner_options.memory_limit);
        }
    }
    context_free_rank_maps(&context);
    return status;
}

toroid_status toroid_plan_routine(const char *routine, const toroid_question *question,
                                  const char *settings, toroid_offer *offers, int *count)
{
    const toroid_arguments defaults = {.size = sizeof defaults};
    return toroid_plan_variant(routine, question, &defaults, settings, offers, count);
}

toroid_status toroid_plan_gemm(const toroid_question *question, toroid_offer *offers, int *count)
{
    return toroid_plan_routine("gemm", question, nullptr, offers, count);
}

toroid_status toroid_plan_add(const toroid_question *question, toroid_offer *offers, int *count)
{
    return toroid_plan_routine("add", question, nullptr, offers, count);
}

toroid_status toroid_plan_normal(const toroid_question *question, toroid_offer *offers, int *count)
{
    return toroid_plan_routine("normal", question, nullptr, offers, count);
}
