/* Bounds the work of the planner and the step builder by a count of executed basic blocks. */
#include <inttypes.h>
#include <math.h>

#include "algos/planner/planner.h"
#include "algos/routines/table.h"
#include "tests/support/extreme.h"
#include "tests/support/problems.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

static int64_t remaining_blocks = INT64_MAX;
static uint64_t current_seed;
static const char *current_phase;

/* -fsanitize-coverage=trace-pc calls this in every basic block. It fails at once when the budget is
 * spent, so that a quadratic algorithm does not stall the test. */
/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-internal-linkage,*-unknown-attributes): for GCC. */
void __sanitizer_cov_trace_pc(void);
[[gnu::no_sanitize_coverage]] void __sanitizer_cov_trace_pc(void)
{
    if (--remaining_blocks < 0) {
        remaining_blocks = INT64_MAX;
        fail_msg("%s exceeds its budget with seed %" PRIu64, current_phase, current_seed);
    }
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-internal-linkage,*-unknown-attributes) */

static void set_budget(const char *phase, int64_t block_count)
{
    current_phase = phase;
    remaining_blocks = block_count;
}

/* In basic blocks, whatever the problem's size. */
static constexpr int64_t PLANNING_BUDGET = 20'000'000;

/* The basic blocks that all of a rank's steps may take for each element of the operands. */
static constexpr int64_t BLOCKS_PER_ELEMENT = 4;

static int64_t count_elements(const struct problem *problem)
{
    int64_t count = 0;
    for (int operand = 0; operand < OPERAND_COUNT; operand++) {
        const struct axis *axis = problem->operand[operand].view.axis;
        count += problem_uses_operand(problem, operand) ? axis[ROWS].size * axis[COLUMNS].size : 0;
    }
    return count;
}

/* Returns false if the method does not support the problem. */
static bool check_thin_problem(uint64_t *rng, struct routine_method kind, bool is_forced)
{
    const struct problem problem =
        draw_thin_problem(rng, kind, random_int(rng, 500'000, 4'000'000));
    const struct planner_options options = {.method = is_forced ? kind.method : nullptr,
                                            .machine.one_host = random_int(rng, 0, 1)};
    set_budget("planning", PLANNING_BUDGET);
    const struct candidate candidate = choose_plan(&problem, &options);
    if (candidate.unsupported.reason != nullptr) {
        return false;
    }
    /* Each round of alltoall, and each term of syr2k, is a pass over the matrices. */
    const bool has_rounds = candidate.plan.method == &method_alltoall;
    const int term_count = problem.routine == &routine_syr2k ? 2 : 1;
    set_budget("building steps", BLOCKS_PER_ELEMENT * count_elements(&problem) * term_count *
                                     (has_rounds ? problem_count_ranks(&problem) : 1));
    measure_usage(&candidate.plan, random_int(rng, 0, problem_count_ranks(&problem) - 1));
    return true;
}

static void test_thin_problems_cost_less_than_their_data(void **)
{
    constexpr int TRIAL_COUNT = 100;
    for (int index = 0; get_routine_method(index).method != nullptr; index++) {
        const struct routine_method kind = get_routine_method(index);
        int checked_count = 0;
        for (int trial = 0; trial < TRIAL_COUNT; trial++) {
            set_budget("drawing a problem", INT64_MAX);
            uint64_t rng = current_seed = 1000 * (uint64_t)index + trial;
            const bool is_forced = trial % 3 != 0;
            checked_count += check_thin_problem(&rng, kind, is_forced) && is_forced;
        }
        assert_true(checked_count >= TRIAL_COUNT / 10);
    }
    set_budget("drawing a problem", INT64_MAX);
}

static void check_candidate(const struct candidate *candidate, const struct problem *problem,
                            const struct planner_options *options)
{
    assert_false(candidate->estimate.out_of_memory);
    if (candidate->unsupported.reason != nullptr) {
        return;
    }
    const double flops = 2.0 * routine_count_products(problem->routine) *
                         (double)problem_get_gemm_extent(problem, DIMENSION_M) *
                         (double)problem_get_gemm_extent(problem, DIMENSION_N) *
                         (double)problem_get_gemm_extent(problem, DIMENSION_K) /
                         (candidate->plan.method == &method_symmetric ? 2 : 1);
    const double rate = options->machine.rank_flops * problem_count_ranks(problem);
    assert_true(isfinite(candidate->estimate.seconds) &&
                candidate->estimate.seconds >= 0.999 * flops / rate);
    assert_true(candidate->estimate.workspace_bytes > 0);
    assert_true(plan_count_steps(&candidate->plan) > 0);
}

/* Sizes up to the documented limits: 2^48 for one, and 10^21 for their product. */
static void test_huge_problems_are_planned_within_a_budget(void **)
{
    constexpr int64_t MAX_SIZE = INT64_C(1) << 48;
    for (int index = 0; get_routine_method(index).method != nullptr; index++) {
        const struct routine_method kind = get_routine_method(index);
        for (int trial = 0; trial < 10; trial++) {
            set_budget("drawing a problem", INT64_MAX);
            uint64_t rng = current_seed = 1000 * (uint64_t)index + trial;
            int64_t sizes[3];
            do {
                for (int dimension = DIMENSION_N; dimension <= DIMENSION_K; dimension++) {
                    sizes[dimension] = draw_magnitude(&rng, MAX_SIZE);
                }
                const bool is_square =
                    kind.method == &method_symmetric ||
                    kind.routine->operands[OPERAND_C].structure == STRUCTURE_SYMMETRIC;
                sizes[DIMENSION_N] = sizes[is_square ? DIMENSION_M : DIMENSION_N];
                sizes[DIMENSION_K] =
                    sizes[kind.routine->operands[OPERAND_A].structure != STRUCTURE_GENERAL
                              ? DIMENSION_M
                              : DIMENSION_K];
            } while ((double)sizes[0] * (double)sizes[1] * (double)sizes[2] > 1e21);
            const struct problem problem = draw_problem(&rng, kind, sizes);
            const struct planner_options options = {
                .machine = {.one_host = random_int(&rng, 0, 1), .rank_flops = 1e9}};
            set_budget("planning a huge problem", 5 * PLANNING_BUDGET);
            const struct candidate candidate = plan_method(&problem, kind.method, &options);
            check_candidate(&candidate, &problem, &options);
        }
    }
    set_budget("drawing a problem", INT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_thin_problems_cost_less_than_their_data),
        cmocka_unit_test(test_huge_problems_are_planned_within_a_budget),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
