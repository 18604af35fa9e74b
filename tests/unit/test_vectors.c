/* Tests the GEMV model, and the vector schedules with the checker. */
#include "algos/model/gemv.h"
#include "algos/planner/planner.h"
#include "tests/support/checker.h"
#include "tests/support/problems.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

static void test_published_formulas_give_expected_blocking(void **)
{
    static const struct {
        const char *name;
        struct blocking blocking;
    } expected[] = {
        {"broadwell", {4096, {4, 56, 7, 3}, {8, 5, 5}}},
        {"zen3", {8192, {4, 56, 7, 3}, {8, 4, 6}}},
        {"sapphire-rapids", {16384, {8, 240, 12, 1}, {8, 8, 5}}},
    };
    for (int i = 0; i < 3; i++) {
        const struct blocking actual =
            gemv_get_published_blocking(find_processor_by_name(expected[i].name), 8);
        assert_memory_equal(&actual, &expected[i].blocking, sizeof actual);
    }
}

static void test_kernels_support_every_blocking(void **)
{
    uint64_t rng = 1;
    for (const struct processor *processor = processors; processor->name != nullptr; processor++) {
        for (int trial = 0; trial < 200; trial++) {
            const struct gemv_shape shape = {1 << random_int(&rng, 0, 20),
                                             1 << random_int(&rng, 0, 20), 4 << trial % 3,
                                             trial % 2};
            const struct blocking blocking = gemv_get_blocking(processor, shape);
            assert_in_set(blocking.axpy.group, ((LargestIntegralType[]){4, 8}), 2);
            assert_in_set(blocking.dot.group, ((LargestIntegralType[]){1, 2, 4, 8}), 4);
            assert_in_set(blocking.axpy.strip / blocking.axpy.width,
                          ((LargestIntegralType[]){2, 4}), 2);
            assert_in_range(blocking.dot.width / blocking.axpy.width, 1, 2);
            assert_int_equal(blocking.panel % blocking.axpy.strip, 0);
        }
    }
    assert_string_equal(find_processor_by_cpuid(0x19, 1)->name, "zen3");
    assert_string_equal(find_processor_by_cpuid(0x19, 0x11)->name, "zen4");
    assert_string_equal(find_processor_by_cpuid(0, 0)->name, "generic");
}

static bool is_split(const struct plan *plan)
{
    struct step step = {};
    bool has_independent = false;
    plan_emit_step(plan, 0, 0, &step);
    for (int64_t i = 0; i < step.operations.count; i++) {
        has_independent = has_independent || step_get_operation(&step, i)->is_independent;
    }
    step_free(&step);
    return has_independent;
}

static void test_random_vector_schedules(void **)
{
    int split_count = 0;
    for (int seed = 0; seed < 3000; seed++) {
        uint64_t rng = seed;
        const bool is_large = seed % 30 == 0;
        const int max_extent = is_large ? 2 : 4;
        const struct grid grid =
            grid_make_2d(random_int(&rng, 1, max_extent), random_int(&rng, 1, max_extent));
        const int64_t m = is_large ? 8 << random_int(&rng, 0, 12) : random_size(&rng, 0, 40);
        const struct problem problem =
            draw_vector_problem(&rng, grid, m, is_large ? 400000 / m : random_size(&rng, 1, 40));
        const struct planner_options options = {
            .message_bytes = 8 * (int64_t)random_int(&rng, 0, 9) * (is_large ? 100 : 1),
            .machine.workers = random_int(&rng, 1, 5)};
        const struct plan plan = choose_plan(&problem, &options).plan;
        const char *violation = check_schedule(&plan);
        if (violation != nullptr) {
            fail_msg("%s with seed %d violates: %s", plan.method->name, seed, violation);
        }
        split_count += is_large && is_split(&plan);
    }
    assert_in_range(split_count, 50, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_published_formulas_give_expected_blocking),
        cmocka_unit_test(test_kernels_support_every_blocking),
        cmocka_unit_test(test_random_vector_schedules),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
