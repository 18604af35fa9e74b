/* Checks toroid_plan_* on invalid fields and at the documented limits. */
#include <string.h>
#include <toroid.h>

#include "tests/support/unit.h"

typedef toroid_status plan_function(const toroid_question *, toroid_offer *, int *);

static toroid_question make_query(int64_t m, int64_t n, int64_t k, int rank_count)
{
    return (toroid_question){.ranks = rank_count,
                             .transpose_a = TOROID_NO_TRANSPOSE,
                             .transpose_b = TOROID_NO_TRANSPOSE,
                             .a = {.rows = m, .columns = k},
                             .b = {.rows = k, .columns = n},
                             .c = {.rows = m, .columns = n}};
}

static toroid_question make_normal_query(int64_t m, int64_t n, int rank_count)
{
    toroid_question query = make_query(m, 1, n, rank_count);
    query.b = query.c;
    return query;
}

static void assert_message_contains(const char *expected)
{
    if (strstr(toroid_error_message(), expected) == nullptr) {
        fail_msg("the message is \"%s\"; expected \"%s\"", toroid_error_message(), expected);
    }
}

static void assert_invalid_argument(plan_function *plan, const toroid_question *query,
                                    const char *expected)
{
    toroid_offer candidates[TOROID_MAX_METHODS];
    int count = 0;
    assert_int_equal(plan(query, candidates, &count), TOROID_ERROR_ARGUMENT);
    assert_message_contains(expected);
}

static toroid_offer get_best_candidate(plan_function *plan, const toroid_question *query)
{
    toroid_offer candidates[TOROID_MAX_METHODS];
    int count = 0;
    assert_int_equal(plan(query, candidates, &count), TOROID_SUCCESS);
    assert_true(candidates[0].plan.steps > 0 && candidates[0].plan.workspace_bytes > 0);
    return candidates[0];
}

static void test_messages_name_the_field_and_its_value(void **)
{
    static const char *const expected[] = {
        "ranks is 0",
        "ranks is 1048577",
        "workers is -5",
        "workers is 2147483647",
        "layout a: rows is -1",
        "layout b: source_row is 7",
        "layout c: tile_columns is -2",
        "has precision 's'",
        "transpose_b is 88",
        "panel is -3",
    };
    constexpr size_t CASE_COUNT = sizeof expected / sizeof *expected;
    toroid_question *queries = test_calloc(CASE_COUNT, sizeof *queries);
    for (size_t i = 0; i < CASE_COUNT; i++) {
        queries[i] = make_query(100, 100, 100, 4);
    }
    queries[0].ranks = 0;
    queries[1].ranks = (1 << 20) + 1;
    queries[2].workers = -5;
    queries[3].workers = INT32_MAX;
    queries[4].a.rows = -1;
    queries[5].b.source_row = 7;
    queries[6].c.tile_columns = -2;
    queries[7].b.precision = (toroid_precision)'s';
    queries[8].transpose_b = (toroid_transpose)'X';
    queries[9].options.panel = -3;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        assert_invalid_argument(toroid_plan_gemm, &queries[i], expected[i]);
    }
    queries[8].transpose_a = (toroid_transpose)'X';
    assert_invalid_argument(toroid_plan_add, &queries[8], "transpose_a: transpose is 88");
    test_free(queries);
}

static void test_null_arguments_are_named(void **)
{
    const toroid_question query = make_query(100, 100, 100, 4);
    toroid_offer candidates[TOROID_MAX_METHODS];
    int count = 0;
    assert_invalid_argument(toroid_plan_add, nullptr, "question is NULL");
    assert_int_equal(toroid_plan_add(&query, nullptr, &count), TOROID_ERROR_ARGUMENT);
    assert_message_contains("offers is NULL");
    assert_int_equal(toroid_plan_add(&query, candidates, nullptr), TOROID_ERROR_ARGUMENT);
    assert_message_contains("count is NULL");
}

static void test_estimates_cover_the_arithmetic(void **)
{
    constexpr double CORE_FLOPS = 60e9;
    toroid_question query = make_query(1'000'000, 1'000'000, 1'000'000, 9);
    assert_true(get_best_candidate(toroid_plan_gemm, &query).seconds >= 2e18 / 9 / CORE_FLOPS);
    query.workers = 4096;
    assert_true(get_best_candidate(toroid_plan_gemm, &query).seconds >=
                2e18 / 9 / 4096 / CORE_FLOPS);
    query = make_normal_query(INT64_C(1) << 32, INT64_C(1) << 32, 1);
    assert_true(get_best_candidate(toroid_plan_normal, &query).seconds >= 0x1p66 / CORE_FLOPS);
}

static void test_steps_stay_bounded(void **)
{
    toroid_question query = make_normal_query(1, 28'147'497'671, 9);
    assert_int_equal(get_best_candidate(toroid_plan_normal, &query).plan.steps, 1);
    /* With rows on several grid rows, A^H x is communicated. */
    query = make_normal_query(1000, 28'147'497'671, 9);
    query.options.message_bytes = 1024;
    assert_invalid_argument(toroid_plan_normal, &query, "more than 2^18 messages in one step");

    /* With k = 0, m n k does not limit m n. */
    query = make_query(INT64_C(1) << 48, INT64_C(1) << 48, 0, 1);
    assert_invalid_argument(toroid_plan_gemm, &query, "2^63 steps or more");

    query = make_query(60'000, 60'000, 1, 1);
    query.c.tile_rows = query.c.tile_columns = 1;
    query.options.method = "summa";
    assert_true(get_best_candidate(toroid_plan_gemm, &query).plan.steps > 100'000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_messages_name_the_field_and_its_value),
        cmocka_unit_test(test_null_arguments_are_named),
        cmocka_unit_test(test_estimates_cover_the_arithmetic),
        cmocka_unit_test(test_steps_stay_bounded),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
