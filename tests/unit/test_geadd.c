/* Tests the GEADD methods with the checker, and against their theoretical hop counts. */
#include <stdlib.h>

#include "algos/patterns/redistribution.h"
#include "algos/planner/planner.h"
#include "algos/routines/table.h"
#include "tests/support/checker.h"
#include "tests/support/problems.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

static const struct method *const METHODS[] = {&method_direct, &method_alltoall, &method_mesh,
                                               &method_hypercube};

static void test_random_geadd_schedules(void **)
{
    for (int seed = 0; seed < 6000; seed++) {
        uint64_t rng = seed;
        const struct method *method = METHODS[seed % 4];
        const bool has_route = method->check_supported != nullptr;
        const int extent =
            method == &method_hypercube ? 1 << random_int(&rng, 0, 3) : random_int(&rng, 1, 5);
        const struct problem problem = draw_geadd_problem(
            &rng, grid_make_2d(extent, has_route ? extent : random_int(&rng, 1, 4)), 45, has_route);
        const struct planner_options options = {.message_bytes =
                                                    8 * (int64_t)random_int(&rng, 0, 40)};
        struct candidate candidate = plan_method(&problem, method, &options);
        assert_null(candidate.unsupported.reason);
        if (random_int(&rng, 0, 3) > 0) {
            candidate.plan.partition[ROWS] = random_int(&rng, 1, 9);
            candidate.plan.partition[COLUMNS] = redistribution_swaps_partitions(&problem)
                                                    ? candidate.plan.partition[ROWS]
                                                    : random_int(&rng, 2, 9);
        }
        const char *violation = check_schedule(&candidate.plan);
        if (violation != nullptr) {
            fail_msg("%s with seed %d violates: %s", method->name, seed, violation);
        }
    }
}

/* One step, in which each rank has a block of one element. */
static struct plan make_unit_block_plan(int extent, const struct method *method)
{
    const struct problem problem =
        make_uniform_transposition(grid_make_2d(extent, extent), extent, extent, 1);
    const struct candidate candidate = plan_method(&problem, method, &(struct planner_options){});
    assert_null(candidate.unsupported.reason);
    assert_int_equal(plan_count_steps(&candidate.plan), 1);
    assert_null(check_schedule(&candidate.plan));
    return candidate.plan;
}

/* The hop count of the block in `segment`, traced back to the rank that packed it. */
static int count_hops(const struct step *steps, int rank, int64_t segment)
{
    for (int hops = 0;; hops++) {
        const struct message *arrival = nullptr;
        for (int64_t i = 0; i < steps[rank].operations.count; i++) {
            const struct operation *operation = step_get_operation(&steps[rank], i);
            arrival = operation->kind == OPERATION_RECEIVE && operation->message.segment == segment
                          ? &operation->message
                          : arrival;
        }
        if (arrival == nullptr) {
            return hops;
        }
        const struct operation *send = step_get_operation(&steps[arrival->peer], 0);
        while (send->kind != OPERATION_SEND || send->message.peer != rank ||
               send->message.number != arrival->number) {
            send++;
        }
        rank = arrival->peer;
        segment = send->message.segment;
    }
}

struct traffic {
    int hops, steps;
    bool between_neighbours, across_one_bit, has_contention;
};

/* Contention is counted as if no block were ever delayed. */
static void add_sends(const struct step *steps, int rank, int extent, struct traffic *traffic)
{
    for (int64_t i = 0; i < steps[rank].operations.count; i++) {
        const struct operation *send = step_get_operation(&steps[rank], i);
        if (send->kind != OPERATION_SEND) {
            continue;
        }
        const int peer = send->message.peer;
        const int hop_count = count_hops(steps, rank, send->message.segment);
        traffic->hops++;
        traffic->steps = hop_count + 1 > traffic->steps ? hop_count + 1 : traffic->steps;
        traffic->between_neighbours &=
            abs(peer / extent - rank / extent) + abs(peer % extent - rank % extent) == 1;
        traffic->across_one_bit &= __builtin_popcount(peer ^ rank) == 1;
        traffic->has_contention |=
            send->message.next >= 0 &&
            hop_count ==
                count_hops(steps, rank,
                           step_get_operation(&steps[rank], send->message.next)->message.segment);
    }
}

static struct traffic measure_traffic(int extent, const struct method *method)
{
    static struct step steps[16 * 16];
    const struct plan plan = make_unit_block_plan(extent, method);
    struct traffic traffic = {0, 0, true, true, false};
    for (int rank = 0; rank < extent * extent; rank++) {
        plan_emit_step(&plan, rank, 0, &steps[rank]);
    }
    for (int rank = 0; rank < extent * extent; rank++) {
        add_sends(steps, rank, extent, &traffic);
    }
    return traffic;
}

static void test_mesh_hop_counts_match_theory(void **)
{
    for (int q = 1; q <= 9; q++) {
        const struct traffic traffic = measure_traffic(q, &method_mesh);
        assert_int_equal(traffic.steps, 2 * (q - 1));
        assert_int_equal(traffic.hops, 2 * q * (q * q - 1) / 3);
        assert_true(traffic.between_neighbours && !traffic.has_contention);
    }
}

static void test_hypercube_hop_counts_match_theory(void **)
{
    for (int e = 0; e <= 4; e++) {
        const struct traffic traffic = measure_traffic(1 << e, &method_hypercube);
        assert_int_equal(traffic.steps, 2 * e);
        assert_int_equal(traffic.hops, e << 2 * e);
        assert_true(traffic.across_one_bit);
    }
}

static void test_alltoall_has_one_peer_per_step(void **)
{
    const struct problem problem =
        make_uniform_transposition(grid_make_2d(1, 64), 40960, 40960, 640);
    const struct candidate candidate =
        choose_plan(&problem, &(struct planner_options){.machine.one_host = true});
    assert_ptr_equal(candidate.plan.method, &method_alltoall);
    const struct resource_usage usage = measure_usage(&candidate.plan, 5);
    assert_int_equal(usage.peers, 2);
    assert_int_equal(usage.sent_elements, 63 * 640 * 640);
}

static void test_workspace_is_small_fraction_of_matrix(void **)
{
    for (int trial = 0; trial < 32; trial++) {
        const int extent = 2 << trial / 16;
        const int64_t n = 4096 * (int64_t)extent;
        struct problem problem =
            make_uniform_transposition(grid_make_2d(extent, extent), n, n, trial & 4 ? 3 : 500);
        problem.in_place = trial & 8;
        const struct planner_options options = {.machine.one_host = trial % 3 == 0};
        const struct candidate candidate = plan_method(&problem, METHODS[trial % 4], &options);
        const struct resource_usage usage =
            measure_usage(&candidate.plan, extent + 1 + trial / 4 % 2);
        assert_true(
            usage_get_workspace_bytes(&usage, &candidate.plan, candidate.plan.window_size) <=
            candidate.estimate.workspace_bytes);
        assert_true(candidate.estimate.workspace_bytes <= 0.15 * 4096 * 4096 * 8);
    }
}

static void test_counts_above_32_bits_do_not_overflow(void **)
{
    const int64_t n = 46341;
    const struct problem problem = make_uniform_transposition(grid_make_2d(2, 2), 2 * n, 2 * n, n);
    for (int i = 0; i < 4; i++) {
        const struct planner_options options = {.machine.one_host = true};
        const struct candidate candidate = plan_method(&problem, METHODS[i], &options);
        const struct resource_usage usage = measure_usage(&candidate.plan, 1);
        assert_int_equal(usage.sent_elements, n * n);
        assert_in_range(usage.slot_elements * 8, 1, INT32_MAX);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_geadd_schedules),
        cmocka_unit_test(test_mesh_hop_counts_match_theory),
        cmocka_unit_test(test_hypercube_hop_counts_match_theory),
        cmocka_unit_test(test_alltoall_has_one_peer_per_step),
        cmocka_unit_test(test_workspace_is_small_fraction_of_matrix),
        cmocka_unit_test(test_counts_above_32_bits_do_not_overflow),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
