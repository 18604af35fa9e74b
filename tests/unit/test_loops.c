/* Checks that run lists with loops mean the same to schedules and kernels as unrolled ones. */
#include "algos/planner/planner.h"
#include "algos/routines/table.h"
#include "algos/schedule/runs.h"
#include "codelets/kernel/run_iterator.h"
#include "tests/support/checker.h"
#include "tests/support/extreme.h"
#include "tests/support/problems.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

static void check_long_problem(uint64_t seed, struct routine_method kind)
{
    const struct method *method = kind.method;
    uint64_t rng = seed;
    /* A symmetric product also stores its result transposed, so C must be the large operand. */
    const struct problem problem = method == &method_symmetric
                                       ? draw_problem(&rng, kind, (int64_t[]){50, 50, 2})
                                       : draw_thin_problem(&rng, kind, random_int(&rng, 50, 300));
    const struct planner_options options = {.panel = random_int(&rng, 20, 300)};
    struct candidate candidate = plan_method(&problem, method, &options);
    if (candidate.unsupported.reason != nullptr) {
        return;
    }
    for (int dim = ROWS; dim <= COLUMNS && method != routine_normal.methods[0]; dim++) {
        const bool is_fixed = kind.routine->blocking == &structured_blocking && dim == ROWS;
        candidate.plan.partition[dim] =
            is_fixed ? candidate.plan.partition[dim] : random_int(&rng, 10, 150);
    }
    const char *violation = check_schedule(&candidate.plan);
    if (violation != nullptr) {
        fail_msg("%s with seed %d violates: %s", method->name, (int)seed, violation);
    }
}

static void test_schedules_with_extreme_blocks_are_exact(void **)
{
    for (int index = 0; get_routine_method(index).method != nullptr; index++) {
        for (int trial = 0; trial < 100; trial++) {
            check_long_problem(1000 * (uint64_t)index + trial, get_routine_method(index));
        }
    }
}

/* Appends a list of up to four loops. */
static struct interval draw_loops(uint64_t *rng, int max_iterations, struct step *step)
{
    const int64_t first = step->runs.count;
    const int unit = random_int(rng, 0, 1) ? 1 : 4;
    const int max_gap = random_int(rng, 0, 2);
    struct run next = {};
    for (int loop_count = random_int(rng, 1, 4); loop_count > 0; loop_count--) {
        const int64_t begin = step->runs.count;
        const struct run start = next;
        for (int run_count = random_int(rng, 1, 3); run_count > 0; run_count--) {
            next.length = (int64_t)unit * random_int(rng, 1, 2);
            step_add_run(step, begin, next);
            next.from += next.length + random_int(rng, 0, 2);
            next.to += next.length + (int64_t)unit * random_int(rng, 0, max_gap);
        }
        const struct loop loop = {random_size(rng, 1, max_iterations), next.from - start.from,
                                  next.to - start.to};
        runs_make_loop(step, (struct interval){begin, step->runs.count}, loop);
        next.from = start.from + loop.iteration_count * loop.from_stride;
        next.to = start.to + loop.iteration_count * loop.to_stride;
    }
    return (struct interval){first, step->runs.count};
}

static struct run_iterator make_iterator(const struct step *step, struct interval runs, int packing)
{
    return (struct run_iterator){.run = step_get_run(step, runs.begin),
                                 .total = step_count_run_indices(step, runs),
                                 .source_stride = 3,
                                 .target_stride = 1,
                                 .source_packed = packing == PACKED_SOURCE,
                                 .target_packed = packing == PACKED_TARGET};
}

static void assert_same_offsets(struct run_iterator iter, struct run_iterator unrolled,
                                int batch_size)
{
    struct offsets actual;
    struct offsets expected;
    while (iterator_next_offsets(&unrolled, batch_size, &expected)) {
        assert_true(iterator_next_offsets(&iter, batch_size, &actual));
        assert_int_equal(actual.count, expected.count);
        assert_int_equal(actual.span_count, expected.span_count);
        assert_memory_equal(actual.from, expected.from, (size_t)actual.count * sizeof *actual.from);
        assert_memory_equal(actual.to, expected.to, (size_t)actual.count * sizeof *actual.to);
        assert_memory_equal(actual.span_begin, expected.span_begin,
                            (size_t)(actual.span_count + 1) * sizeof *actual.span_begin);
    }
    assert_false(iterator_next_offsets(&iter, batch_size, &actual));
}

static void test_iterators_match_unrolled_lists(void **)
{
    for (uint64_t rng = 1, trial = 0; trial < 3000; trial++) {
        struct step step = {};
        const struct interval runs = draw_loops(&rng, 200, &step);
        const struct interval unrolled_runs = runs_unroll(&step, runs);
        const int packing = random_int(&rng, PACKED_NEITHER, PACKED_SOURCE);
        const struct run_iterator iter = make_iterator(&step, runs, packing);
        const struct run_iterator unrolled = make_iterator(&step, unrolled_runs, packing);
        assert_same_offsets(iter, unrolled, random_int(&rng, 1, OFFSET_BATCH_SIZE));
        const struct run_statistics actual = iterator_get_statistics(iter, 4);
        const struct run_statistics expected = iterator_get_statistics(unrolled, 4);
        assert_int_equal(actual.run_count, runs_count_traversed(&step, runs));
        assert_int_equal(actual.span_count, expected.span_count);
        assert_int_equal(actual.aligned, expected.aligned);
        step_free(&step);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_schedules_with_extreme_blocks_are_exact),
        cmocka_unit_test(test_iterators_match_unrolled_lists),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
