/* Tests the resource usage of schedules, and the planner's choices. */
#include <math.h>
#include <stdlib.h>

#include "algos/model/links.h"
#include "algos/model/resource_usage.h"
#include "algos/planner/planner.h"
#include "algos/routines/table.h"
#include "tests/support/problems.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

static struct plan make_plan(const struct problem *problem, const struct method *method)
{
    return plan_method(problem, method, &(struct planner_options){.machine.one_host = true}).plan;
}

/* The elements that a rank sends over its link along `dimension` in `direction`. */
static int64_t count_link_elements(const struct plan *plan, int rank, int dimension, int direction)
{
    const struct torus *torus = &plan->problem.operand[OPERAND_C].view.grid.torus;
    struct step step = {};
    int64_t load = 0;
    for (int64_t index = 0; index < plan_count_steps(plan); index++) {
        plan_emit_step(plan, rank, index, &step);
        for (int64_t i = 0; i < step.operations.count; i++) {
            const struct operation *operation = step_get_operation(&step, i);
            if (operation->kind == OPERATION_SEND &&
                operation->message.peer == torus_shift(torus, rank, dimension, direction)) {
                load += interval_length(step_get_segment(&step, operation->message.segment));
            }
        }
    }
    step_free(&step);
    return load;
}

static void test_summa_loads_only_neighbour_links_equally(void **)
{
    const struct torus tori[] = {{2, {3, 3}}, {2, {4, 4}}, {2, {5, 5}}, {4, {3, 3, 3, 3}}};
    for (const struct torus *torus = tori; torus < tori + 4; torus++) {
        const struct grid grid = make_torus_grid(*torus);
        const int64_t q = grid.size[ROWS];
        const struct problem problem =
            make_uniform_gemm(grid, (int64_t[]){256 * q, 256 * q, 256 * q}, 64);
        const struct plan plan = make_plan(&problem, &method_summa);
        const int64_t expected = 2 * (q - 1) * 256 * 256;
        const int links = 2 * torus->dimensions;
        for (int rank = 0; rank < q * q; rank++) {
            assert_int_equal(measure_usage(&plan, rank).sent_elements, expected);
            for (int link = 0; link < links; link++) {
                assert_int_equal(count_link_elements(&plan, rank, link / 2, link % 2 ? 1 : -1),
                                 expected / links);
            }
        }
    }
}

static void test_workspace_stays_within_limit(void **)
{
    for (uint64_t rng = 7, trial = 0; trial < 300; trial++) {
        const struct grid grid = grid_make_2d(random_int(&rng, 1, 12), random_int(&rng, 1, 12));
        struct problem problem =
            draw_small_problem(&rng, grid, 1 << random_int(&rng, 8, 17), trial % 5 == 0);
        problem.element_size = 4 << random_int(&rng, 0, 2);
        for (int operand = 0; operand < OPERAND_COUNT; operand++) {
            view_choose_tiles(&problem.operand[operand].view, 1);
        }
        const struct planner_options options = {
            .memory_limit = trial % 2 ? 0 : random_int(&rng, 4 << 20, 40 << 20),
            .machine.one_host = random_int(&rng, 0, 1)};
        const struct candidate candidate = choose_plan(&problem, &options);
        assert_true(candidate.exceeds_user_limit ||
                    candidate.estimate.workspace_bytes <= get_workspace_limit(&problem, &options));
        const int64_t steps = plan_count_steps(&candidate.plan);
        if (steps < 300) {
            const struct resource_usage usage = measure_usage(
                &candidate.plan, random_int(&rng, 0, problem_count_ranks(&problem) - 1));
            const int slots =
                steps < candidate.plan.window_size ? (int)steps : candidate.plan.window_size;
            assert_true(usage_get_workspace_bytes(&usage, &candidate.plan, slots) <=
                        candidate.estimate.workspace_bytes);
        }
    }
}

static void test_huge_products_do_not_overflow(void **)
{
    const int64_t n = 34816;
    const int64_t k = 13893632;
    struct problem problem = make_uniform_gemm(grid_make_2d(32, 32), (int64_t[]){n, n, k}, 64);
    struct plan plan = make_plan(&problem, &method_summa);
    assert_int_equal(measure_usage(&plan, 1023).sent_elements, 2 * (n / 32) * (k / 32) * 31);

    problem = make_uniform_gemm(grid_make_2d(1, 2), (int64_t[]){46342, 46342, 46342}, 46341);
    plan = make_plan(&problem, &method_summa);
    const struct resource_usage usage = measure_usage(&plan, 0);
    assert_int_equal(usage.sent_elements, INT64_C(46342) * 46341);
    assert_in_range(usage.slot_elements * 8, 1, INT32_MAX);
}

static void test_idle_ranks_receive_nothing(void **)
{
    struct problem problem = make_uniform_gemm(grid_make_2d(1, 4), (int64_t[]){9000, 40, 50}, 64);
    struct plan plan = make_plan(&problem, &method_summa);
    assert_int_equal(measure_usage(&plan, 0).slot_elements, 0);

    problem = make_uniform_gemm(grid_make_2d(1, 4), (int64_t[]){9000, 40, 256}, 64);
    plan = make_plan(&problem, &method_summa);
    for (int rank = 0; rank < 4; rank++) {
        assert_int_equal(measure_usage(&plan, rank).sent_elements, rank > 0 ? 9000 * 64 : 0);
    }
}

struct shift_statistics {
    double load;              /* the maximum link load in elements, summed over the shifts */
    int min_links, max_links; /* links in use in one shift */
    bool neighbours_only;
};

/* A shift's receives directly precede its GEMM, and the skew's precede the first GEMM. */
static void add_shifts(const struct plan *plan, int rank, double *loads,
                       struct shift_statistics *shifts)
{
    const struct torus *torus = &problem_get_grid(&plan->problem)->torus;
    struct step step = {};
    plan_emit_step(plan, rank, 0, &step);
    for (int64_t i = 0, shift = 0; i < step.operations.count; i++) {
        const struct operation *operation = step_get_operation(&step, i);
        shift += operation->kind == OPERATION_KERNEL && kernels[operation->kernel].input_count == 2;
        if (operation->kind == OPERATION_RECEIVE && shift > 0) {
            const struct message *message = &operation->message;
            double hops[2 * TORUS_MAX_DIMENSIONS] = {};
            links_add_route(torus, message->peer, rank, 1, hops, false);
            for (int link = 1; link < count_links_per_rank(torus); link++) {
                hops[0] += hops[link];
            }
            shifts->neighbours_only &= hops[0] == 1;
            links_add_route(torus, message->peer, rank,
                            (double)interval_length(step_get_segment(&step, message->segment)),
                            loads + shift * torus_get_size(torus) * count_links_per_rank(torus),
                            true);
        }
    }
    step_free(&step);
}

enum { BLOCK = 12 };

static struct shift_statistics measure_shifts(struct torus torus, const struct method *method)
{
    const struct grid grid = make_torus_grid(torus);
    const int64_t q = grid.size[ROWS];
    const int64_t links = q * q * count_links_per_rank(&torus);
    const struct problem problem = make_uniform_gemm(grid, (int64_t[]){q, q, BLOCK * q}, 1);
    const struct plan plan = make_plan(&problem, method);
    struct shift_statistics shifts = {0, INT32_MAX, 0, true};
    double *loads = test_calloc((size_t)(q * links), sizeof *loads);
    for (int rank = 0; rank < q * q; rank++) {
        add_shifts(&plan, rank, loads, &shifts);
    }
    for (int64_t shift = 1; shift < q; shift++) {
        double max_load = 0;
        int used_count = 0;
        for (int64_t link = 0; link < links; link++) {
            max_load = fmax(max_load, loads[shift * links + link]);
            used_count += loads[shift * links + link] > 0;
        }
        shifts.load += max_load;
        shifts.min_links = used_count < shifts.min_links ? used_count : shifts.min_links;
        shifts.max_links = used_count > shifts.max_links ? used_count : shifts.max_links;
    }
    test_free(loads);
    return shifts;
}

static void test_shift_link_loads_match_theory(void **)
{
    /* Loads are in twelfths of a block. */
    static const struct {
        struct torus torus;
        int cannon_links, split_links[2], cannon_load, split_load;
    } table[] = {
        {{2, {2, 2}}, 8, {8, 8}, 12, 12},
        {{2, {3, 3}}, 18, {36, 36}, 24, 12},
        {{2, {4, 4}}, 32, {64, 64}, 36, 18},
        {{2, {5, 5}}, 50, {100, 100}, 48, 24},
        {{4, {2, 2, 2, 2}}, 48, {64, 64}, 36, 18},
        {{4, {3, 3, 3, 3}}, 216, {648, 648}, 96, 24},
        {{4, {4, 4, 4, 4}}, 640, {2048, 2048}, 180, 45},
        {{4, {5, 5, 5, 5}}, 1500, {5000, 5000}, 288, 72},
        {{6, {2, 2, 2, 2, 2, 2}}, 224, {384, 384}, 84, 28},
        {{6, {3, 3, 3, 3, 3, 3}}, 2106, {8748, 8748}, 312, 52},
        {{6, {4, 4, 4, 4, 4, 4}}, 10752, {49152, 49152}, 756, 126},
        {{4, {4, 4, 3, 3}}, 360, {576, 1152}, 132, 48},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        const struct shift_statistics cannon = measure_shifts(table[i].torus, &method_cannon);
        const struct shift_statistics split = measure_shifts(table[i].torus, &method_sd_cannon);
        assert_int_equal(cannon.max_links, table[i].cannon_links);
        assert_int_equal(cannon.load, table[i].cannon_load);
        assert_int_equal(split.min_links, table[i].split_links[0]);
        assert_int_equal(split.max_links, table[i].split_links[1]);
        assert_int_equal(split.load, table[i].split_load);
        assert_true(split.neighbours_only);
    }
}

static void test_largest_operand_is_stationary(void **)
{
    const struct {
        int64_t mnk[3];
        const struct method *method;
    } cases[] = {{{8192, 8192, 8192}, &method_summa},
                 {{8192, 8192, 64}, &method_summa},
                 {{65536, 64, 16384}, &method_stationary_a},
                 {{64, 65536, 16384}, &method_stationary_b}};
    for (int i = 0; i < 8; i++) {
        const struct problem problem = make_uniform_gemm(grid_make_2d(4, 4), cases[i / 2].mnk, 16);
        const struct candidate candidate =
            choose_plan(&problem, &(struct planner_options){.machine.one_host = i % 2});
        assert_string_equal(candidate.plan.method->name, cases[i / 2].method->name);
    }
}

static double count_flops(const struct plan *plan, int rank)
{
    struct step step = {};
    double flops = 0;
    for (int64_t index = 0; index < plan_count_steps(plan); index++) {
        plan_emit_step(plan, rank, index, &step);
        for (int64_t i = 0; i < step.operations.count; i++) {
            const struct operation *operation = step_get_operation(&step, i);
            const struct interval *box = operation->a.region.box;
            if (operation->kind == OPERATION_KERNEL &&
                kernels[operation->kernel].input_count == 2) {
                flops += 2 * (double)(interval_length(box[ROWS]) * interval_length(box[COLUMNS]) *
                                      interval_length(operation->target.box[COLUMNS]));
            }
        }
    }
    step_free(&step);
    return flops;
}

static void test_symmetric_halves_flops_per_rank(void **)
{
    for (int64_t block = 32; block <= 2048; block *= 8) {
        struct problem problem =
            make_uniform_gemm(grid_make_2d(4, 4), (int64_t[]){8192, 8192, 8192}, block);
        problem.operand[OPERAND_B].transposed = problem.same_inputs = true;
        const struct plan plan =
            choose_plan(&problem, &(struct planner_options){.machine.one_host = true}).plan;
        for (int rank = 0; rank < 16; rank++) {
            assert_true(count_flops(&plan, rank) < 0.62 * 2 * pow(8192, 3) / 16);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_summa_loads_only_neighbour_links_equally),
        cmocka_unit_test(test_shift_link_loads_match_theory),
        cmocka_unit_test(test_workspace_stays_within_limit),
        cmocka_unit_test(test_huge_products_do_not_overflow),
        cmocka_unit_test(test_idle_ranks_receive_nothing),
        cmocka_unit_test(test_largest_operand_is_stationary),
        cmocka_unit_test(test_symmetric_halves_flops_per_rank),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
