/* Tests the methods with the checker, on random problems and on tori too large to launch. */

#include "algos/planner/planner.h"
#include "algos/routines/table.h"
#include "tests/support/checker.h"
#include "tests/support/problems.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

enum { GEMM_METHOD_COUNT = 6 };

static struct torus draw_torus(uint64_t *rng, int dimensions, int max_ring, bool paired)
{
    struct torus torus = {paired ? dimensions + dimensions % 2 : dimensions, {0}};
    for (int d = 0; d < torus.dimensions; d++) {
        torus.length[d] = paired && d % 2 == 1
                              ? torus.length[d - 1]
                              : random_int(rng, max_ring > 8 ? max_ring / 2 : 1, max_ring);
    }
    return torus;
}

/* The seed selects the GEMM method, round-robin. */
static void check_random_problem(uint64_t seed, int dimensions, int max_ring, int max_size)
{
    uint64_t rng = seed;
    struct planner_options options = {.method = routine_gemm.methods[seed % GEMM_METHOD_COUNT]};
    const struct torus torus =
        draw_torus(&rng, dimensions, max_ring, options.method == &method_sd_cannon);
    struct problem problem = draw_small_problem(&rng, make_torus_grid(torus), max_size,
                                                options.method == &method_symmetric);
    options.panel = random_int(&rng, 0, 1) ? random_size(&rng, 1, 40) : 0;
    options.message_bytes = 8 * (int64_t)random_int(&rng, 0, 40);
    const struct candidate candidate = choose_plan(&problem, &options);
    /* C may have a different grid, which SD-Cannon does not always support. */
    struct plan plan = candidate.unsupported.reason == nullptr
                           ? candidate.plan
                           : choose_plan(&problem, &(struct planner_options){}).plan;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        plan.partition[dim] = random_int(&rng, 0, 2) ? plan.partition[dim] : random_int(&rng, 2, 9);
    }
    const char *violation = check_schedule(&plan);
    if (violation != nullptr) {
        fail_msg("%s with seed %d violates: %s", plan.method->name, (int)seed, violation);
    }
}

static void test_random_problems_on_small_grids(void **)
{
    for (int seed = 0; seed < 6000; seed++) {
        check_random_problem(seed, 2, 4, 30);
    }
}

static void test_random_problems_on_tori_up_to_6d(void **)
{
    for (int seed = 0; seed < 600; seed++) {
        const int dimensions = 1 + seed / GEMM_METHOD_COUNT % 6;
        check_random_problem(seed, dimensions, dimensions <= 4 ? 4 : 3, 30);
    }
}

static void test_random_problems_on_hundreds_of_ranks(void **)
{
    for (int seed = 0; seed < 30; seed++) {
        check_random_problem(seed, 2, 18, 60);
    }
}

static void test_every_method_on_4096_ranks(void **)
{
    struct problem problem = make_uniform_gemm(
        make_torus_grid((struct torus){6, {4, 4, 4, 4, 4, 4}}), (int64_t[]){67, 67, 67}, 1);
    problem.operand[OPERAND_B].transposed = problem.same_inputs = true;
    for (int i = 0; i < GEMM_METHOD_COUNT; i++) {
        const struct candidate candidate =
            plan_method(&problem, routine_gemm.methods[i], &(struct planner_options){});
        assert_null(candidate.unsupported.reason);
        assert_null(check_schedule(&candidate.plan));
    }
}

static void check_random_routine(const struct routine *routine, uint64_t seed, struct torus torus,
                                 int max_size)
{
    uint64_t rng = seed;
    const struct problem problem =
        draw_routine_problem(&rng, routine, make_torus_grid(torus), max_size);
    int method_count = 1;
    while (routine->methods[method_count] != nullptr) {
        method_count++;
    }
    struct planner_options options = {.method = routine->methods[seed % (uint64_t)method_count],
                                      .panel =
                                          random_int(&rng, 0, 3) > 0 ? random_size(&rng, 1, 30) : 0,
                                      .message_bytes = 8 * (int64_t)random_int(&rng, 0, 40),
                                      .machine.one_host = random_int(&rng, 0, 3) == 0};
    struct candidate candidate = choose_plan(&problem, &options);
    if (candidate.unsupported.reason != nullptr) {
        options.method = nullptr;
        candidate = choose_plan(&problem, &options);
    }
    for (int shrink_count = random_int(&rng, 0, 1) * random_int(&rng, 1, 3); shrink_count > 0;
         shrink_count--) {
        routine->blocking->shrink(&candidate.plan, &options);
    }
    struct plan plan = candidate.plan;
    for (int dim = ROWS; dim <= COLUMNS; dim++) {
        const bool is_free = routine->blocking == &gemm_blocking ||
                             (routine->blocking == &structured_blocking && dim != problem.side) ||
                             routine == &routine_tradd;
        plan.partition[dim] =
            is_free && random_int(&rng, 0, 2) == 0 ? random_int(&rng, 2, 9) : plan.partition[dim];
    }
    plan.shares_solve = random_int(&rng, 0, 1);
    const char *violation = check_schedule(&plan);
    if (violation != nullptr) {
        fail_msg("%s by %s with seed %d violates: %s", routine->name, plan.method->name, (int)seed,
                 violation);
    }
}

/* This covers a new routine without any change to the tests. */
static void test_every_routine_computes_its_terms(void **)
{
    for (const struct routine *const *routine = routines; *routine != nullptr; routine++) {
        for (uint64_t seed = 0; seed < 500; seed++) {
            check_random_routine(*routine, seed,
                                 draw_torus(&(uint64_t){~seed}, 2 + (seed % 7 > 4), 3, false), 30);
        }
    }
}

static void test_every_routine_on_hundreds_of_ranks(void **)
{
    for (const struct routine *const *routine = routines; *routine != nullptr; routine++) {
        for (uint64_t seed = 0; seed < 4; seed++) {
            check_random_routine(*routine, seed, draw_torus(&(uint64_t){~seed}, 2, 20, false), 60);
        }
    }
}

static void emit_with_undeclared_read(const struct plan *plan, const int64_t *partition,
                                      int64_t step_index, struct step *out)
{
    method_summa.emit(plan, partition, step_index, out);
    for (int64_t i = 0; i < out->operations.count; i++) {
        struct operation *operation = step_get_operation(out, i);
        if (operation->kind == OPERATION_KERNEL && operation->kernel == KERNEL_GEMM) {
            operation->a.region.segments.end = operation->a.region.segments.begin + 1;
        }
    }
}

static void test_checker_detects_undeclared_accesses(void **)
{
    const struct problem problem = make_uniform_gemm(grid_make_2d(3, 3), (int64_t[]){9, 9, 9}, 2);
    struct plan plan = plan_method(&problem, &method_summa, &(struct planner_options){}).plan;
    struct method faulty = method_summa;
    faulty.emit = emit_with_undeclared_read;
    plan.method = &faulty;
    assert_non_null(check_schedule(&plan));
}

static void test_product_without_scalars_or_letter_k(void **)
{
    struct routine square = routine_gemm;
    square.terms[0] = "AB";
    square.terms[1] = nullptr;
    square.operands[OPERAND_A].shape = "mm";
    square.operands[OPERAND_B].shape = "mn";
    struct problem problem = make_uniform_gemm(grid_make_2d(2, 2), (int64_t[]){9, 5, 9}, 2);
    problem.routine = &square;
    const struct plan plan = choose_plan(&problem, &(struct planner_options){.panel = 4}).plan;
    assert_null(check_schedule(&plan));
}

/* Steps that accumulate into one tile must not be declared as disjoint writes. */
static void test_checker_detects_false_disjoint_writes(void **)
{
    const struct problem problem = make_uniform_gemm(grid_make_2d(1, 1), (int64_t[]){4, 4, 16}, 2);
    struct plan plan =
        plan_method(&problem, &method_summa, &(struct planner_options){.panel = 2}).plan;
    assert_null(check_schedule(&plan));
    struct routine faulty = routine_gemm;
    faulty.is_elementwise = true;
    plan.problem.routine = &faulty;
    assert_non_null(check_schedule(&plan));
}

static int64_t dropped_index;

static void emit_with_dropped_operation(const struct plan *plan, const int64_t *partition,
                                        int64_t step_index, struct step *out)
{
    method_summa.emit(plan, partition, step_index, out);
    if (out->rank == 1 && step_index == 0) {
        *step_get_operation(out, dropped_index % out->operations.count) =
            *step_get_operation(out, (dropped_index + 1) % out->operations.count);
    }
}

static void test_checker_detects_any_dropped_operation(void **)
{
    const struct problem problem = make_uniform_gemm(grid_make_2d(3, 3), (int64_t[]){9, 9, 9}, 2);
    struct plan plan = plan_method(&problem, &method_summa, &(struct planner_options){}).plan;
    assert_null(check_schedule(&plan));
    struct method faulty = method_summa;
    faulty.emit = emit_with_dropped_operation;
    plan.method = &faulty;
    for (dropped_index = 0; dropped_index < 30; dropped_index++) {
        assert_non_null(check_schedule(&plan));
    }
}

int main(int argc, char **argv)
{
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_problems_on_small_grids),
        cmocka_unit_test(test_random_problems_on_tori_up_to_6d),
        cmocka_unit_test(test_random_problems_on_hundreds_of_ranks),
        cmocka_unit_test(test_checker_detects_any_dropped_operation),
        cmocka_unit_test(test_every_method_on_4096_ranks),
        cmocka_unit_test(test_product_without_scalars_or_letter_k),
        cmocka_unit_test(test_every_routine_computes_its_terms),
        cmocka_unit_test(test_every_routine_on_hundreds_of_ranks),
        cmocka_unit_test(test_checker_detects_undeclared_accesses),
        cmocka_unit_test(test_checker_detects_false_disjoint_writes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
