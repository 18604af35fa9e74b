/* Results of the Level-3 routines other than GEMM. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/mpi/random_arguments.h"

static void run_call(const struct level3_call *call, bool is_async)
{
    toroid_request *request = nullptr;
    EXPECT_OK(level3_submit(call, is_async ? &request : nullptr));
    EXPECT_OK(toroid_wait_all(1, &request));
}

static void check_call(const struct level3_call *call, bool is_async, uint64_t *rng)
{
    level3_prepare(call, rng);
    level3_store(call);
    level3_compute(call);
    run_call(call, is_async);
    reference_check(call->c);
}

static struct level3_extents draw_extents(uint64_t *rng, int min, int max)
{
    struct level3_extents extents = {.m = random_size(rng, min, max)};
    extents.n = random_size(rng, min, max);
    extents.k = random_size(rng, min, max);
    return extents;
}

static void check_plan(const struct level3_call *call, struct level3_extents extents,
                       const toroid_options *options)
{
    const toroid_plan plan = toroid_latest_plan(call->c->context);
    const bool only_scales = call->alpha == 0 || extents.m == 0 || extents.n == 0 || extents.k == 0;
    EXPECT(only_scales || strcmp(options->method, "auto") == 0 ||
           strcmp(plan.method, options->method) == 0);
    EXPECT(options->memory_limit == 0 || plan.workspace_bytes <= options->memory_limit);
}

/* Returns 0, or the smallest sufficient limit if options->memory_limit is 1 and is rejected. */
static int64_t check_random_call(struct level3_call call, const toroid_options *options, int trial,
                                 uint64_t rng)
{
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, options, &context));
    toroid_context_set_overlap(context, trial % 5 != 0);
    const struct level3_extents extents =
        draw_extents(&rng, trial % 7 > 0, trial % 31 == 0 ? 150 : 50);
    const int block = random_size(&rng, 1, 24);
    struct submatrix_fixture operands[3];
    for (int i = 0; i < 3; i++) {
        toroid_layout layout = level3_get_shape(&call, extents, i);
        layout.block_rows = layout.block_columns = block;
        operands[i] = create_random_operand(context, layout, false, true, &rng);
    }
    call.a = &operands[0].view;
    call.b = &operands[1].view;
    call.c = &operands[2].view;
    int64_t min_limit = 0;
    if (options->memory_limit != 1) {
        check_call(&call, random_int(&rng, 0, 1), &rng);
        check_plan(&call, extents, options);
    } else if (level3_submit(&call, nullptr) == TOROID_ERROR_MEMORY) {
        min_limit = parse_min_memory_limit();
    } else {
        level3_compute(&call);
    }
    for (int i = 0; i < 3; i++) {
        submatrix_destroy(&operands[i]);
    }
    toroid_context_destroy(context);
    return min_limit;
}

/* The environment variable FIRST_TRIAL skips the earlier trials, to reproduce a failure. */
static void random_level3_calls_match_reference(void)
{
    const char *first_trial = getenv("FIRST_TRIAL");
    const long trial_count = get_trial_count(180);
    for (int trial = first_trial != nullptr ? (int)strtol(first_trial, nullptr, 10) : 0;
         trial < trial_count; trial++) {
        uint64_t rng = 1000000 * (uint64_t)ranks + trial;
        const struct level3_call call = draw_level3_call(trial, &rng);
        const char *methods[TOROID_MAX_METHODS + 1];
        toroid_options options =
            draw_options(&rng, methods, level3_list_methods(call.routine, methods));
        if (random_int(&rng, 0, 5) == 0) {
            options.memory_limit = 1;
            const int64_t min_limit = check_random_call(call, &options, trial, rng);
            options.memory_limit = min_limit + min_limit * (trial % 4) / 4;
        }
        check_random_call(call, &options, trial, rng);
    }
}

/* Each operand is a view at (`offset`, `offset`) of a matrix with the blocks and grid of `layout`.
 */
struct variant_setup {
    toroid_layout layout;
    struct level3_extents extents;
    int offset;
    const char *precisions;
};

static void check_variant(toroid_context *context, struct level3_call call,
                          const struct variant_setup *setup, uint64_t *rng)
{
    struct submatrix_fixture operands[3];
    for (int i = 0; i < 3; i++) {
        const toroid_layout shape = level3_get_shape(&call, setup->extents, i);
        toroid_layout layout = setup->layout;
        layout.precision = call.precision;
        layout.rows = shape.rows + setup->offset;
        layout.columns = shape.columns + setup->offset;
        operands[i].parent = reference_create(context, layout, 0, rng);
        operands[i].view = reference_create_view(&operands[i].parent, setup->offset, setup->offset,
                                                 shape.rows, shape.columns);
    }
    call.a = &operands[0].view;
    call.b = &operands[1].view;
    call.c = &operands[2].view;
    check_call(&call, random_int(rng, 0, 3) == 0, rng);
    for (int i = 0; i < 3; i++) {
        submatrix_destroy(&operands[i]);
    }
}

static void check_every_variant(toroid_context *context, struct variant_setup setup)
{
    uint64_t rng = 1;
    for (const char *precision = setup.precisions; *precision != '\0'; precision++) {
        for (int trial = 0; trial < LEVEL3_COUNT * LEVEL3_VARIANT_COUNT; trial++) {
            struct level3_call call = {trial % LEVEL3_COUNT, (toroid_precision)*precision,
                                       .alpha = -2, .beta = 0.5};
            call.alpha += is_complex_precision(call.precision) && call.routine != HERK ? I : 0;
            if (level3_set_variant(&call, trial / LEVEL3_COUNT)) {
                level3_describe(&call, trial);
                check_variant(context, call, &setup, &rng);
            }
        }
    }
}

static void every_variant_handles_unit_blocks_and_unaligned_views(void)
{
    toroid_context *context = create_grid_context(0, 0);
    check_every_variant(
        context, (struct variant_setup){{.block_rows = 1, .block_columns = 1}, {7, 9, 5}, 0, "sz"});
    check_every_variant(context, (struct variant_setup){
                                     {.block_rows = 4, .block_columns = 4}, {13, 10, 6}, 1, "dc"});
    toroid_context_destroy(context);
}

/* With 16 ranks, the grid's last row and column have a short block, or none of the 3 vectors. */
static void every_variant_handles_39_rows_in_blocks_of_10(void)
{
    toroid_context *context = create_grid_context(0, 0);
    check_every_variant(context, (struct variant_setup){
                                     {.block_rows = 10, .block_columns = 10}, {39, 39, 3}, 0, "z"});
    toroid_context_destroy(context);
}

/* Requires 6 ranks. The two outside the grid first belong to the context, and then do not. */
static void every_variant_runs_on_a_subgrid(void)
{
    struct variant_setup setup = {{.block_rows = 3,
                                   .block_columns = 3,
                                   .grid_rows = 4,
                                   .grid_columns = 1,
                                   .ranks = (int[]){5, 1, 2, 4}},
                                  {8, 14, 5},
                                  0,
                                  "d"};
    toroid_context *context = create_grid_context(0, 0);
    check_every_variant(context, setup);
    toroid_context_destroy(context);
    MPI_Comm subgroup = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < 4 ? 0 : MPI_UNDEFINED, rank, &subgroup);
    if (subgroup != MPI_COMM_NULL) {
        EXPECT_OK(toroid_context_create(subgroup, nullptr, &context));
        setup.layout.ranks = nullptr;
        check_every_variant(context, setup);
        toroid_context_destroy(context);
        MPI_Comm_free(&subgroup);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Every combination of an empty dimension, alpha = 0, and beta = 0 or 1. */
static void degenerate_level3_calls_match_reference(void)
{
    static const struct level3_extents extents[] = {
        {0, 3, 3}, {3, 0, 3}, {3, 3, 0}, {1, 1, 1}, {3, 4, 2}};
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(0, 0);
    for (int trial = 0; trial < LEVEL3_COUNT * 5 * 6; trial++) {
        const int index = trial / LEVEL3_COUNT;
        struct level3_call call = draw_level3_call(trial % LEVEL3_COUNT + 3 * LEVEL3_COUNT, &rng);
        call.alpha = 3 * (index / 5 % 2);
        call.beta = (int)(index / 10);
        level3_describe(&call, trial);
        const struct variant_setup setup = {{.block_rows = 2, .block_columns = 2},
                                            .extents = extents[index % 5]};
        check_variant(context, call, &setup, &rng);
    }
    toroid_context_destroy(context);
}

static toroid_context *create_random_context(enum level3_routine routine, uint64_t *rng)
{
    const char *methods[TOROID_MAX_METHODS + 1];
    const toroid_options options =
        draw_options(rng, methods, level3_list_methods(routine, methods));
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &options, &context));
    return context;
}

/* The views touch each other, so they share blocks and tiles. */
static void operands_may_be_disjoint_views_of_one_matrix(void)
{
    for (int trial = 0; trial < 8 * LEVEL3_COUNT; trial++) {
        uint64_t rng = trial;
        struct level3_call call = draw_level3_call(trial, &rng);
        toroid_context *context = create_random_context(call.routine, &rng);
        const struct level3_extents extents = draw_extents(&rng, 1, 20);
        const toroid_layout layout = {call.precision, 60, 60, .block_rows = 4, .block_columns = 4};
        struct submatrix_fixture whole = create_random_operand(context, layout, false, true, &rng);
        struct reference_matrix views[3];
        const bool is_stacked = random_int(&rng, 0, 1);
        int64_t offset = 0;
        for (int i = 0; i < 3; i++) {
            const int operand = (i + trial / LEVEL3_COUNT) % 3;
            const toroid_layout shape = level3_get_shape(&call, extents, operand);
            views[operand] =
                reference_create_view(&whole.view, is_stacked ? offset : 0, is_stacked ? 0 : offset,
                                      shape.rows, shape.columns);
            offset += is_stacked ? shape.rows : shape.columns;
        }
        call.a = &views[0];
        call.b = &views[1];
        call.c = &views[2];
        check_call(&call, trial % 2, &rng);
        for (int i = 0; i < 3; i++) {
            reference_destroy(&views[i]);
        }
        submatrix_destroy(&whole);
        toroid_context_destroy(context);
    }
}

/* A is C in tradd, where a transposition reads the other triangle, and B in the other routines. */
static void operands_may_be_the_same_view(void)
{
    static const enum level3_routine routines[] = {TRADD, TRADD, TRADD, SYR2K, HER2K, SYMM, HEMM};
    for (int trial = 0; trial < 56; trial++) {
        uint64_t rng = trial;
        struct level3_call call =
            draw_level3_call((int)routines[trial % 7] + trial * LEVEL3_COUNT, &rng);
        toroid_context *context = create_random_context(call.routine, &rng);
        const int n = random_int(&rng, 1, 40);
        const toroid_layout layout = {call.precision, n, n, .block_rows = 3, .block_columns = 3};
        struct submatrix_fixture a = create_random_operand(context, layout, false, true, &rng);
        struct submatrix_fixture c = create_random_operand(context, layout, false, true, &rng);
        call.a = call.b = &a.view;
        call.c = call.routine == TRADD ? &a.view : &c.view;
        level3_compute(&call);
        run_call(&call, trial % 2);
        submatrix_destroy(&a);
        submatrix_destroy(&c);
        toroid_context_destroy(context);
    }
}

/* The values are inexact, so that the order of the sums shows in the bits of the result. */
static void check_reproducibility(toroid_context *context, struct level3_call call, uint64_t *rng)
{
    enum { N = 45 };
    const toroid_layout layout = {call.precision, N, N, 4, 4, .tile_rows = 12, .tile_columns = 9};
    struct reference_matrix m[3];
    for (int i = 0; i < 3; i++) {
        m[i] = reference_create(context, layout, 0, rng);
        for (int j = 0; j < N * N; j++) {
            m[i].values[j] = m[i].values[j] / 7 + (j % (N + 1) == 0 ? 3 : 0);
        }
    }
    call.a = &m[0];
    call.b = &m[1];
    call.c = &m[2];
    static double complex values[N * N];
    struct reference_matrix first_result = m[2];
    first_result.values = values;
    for (int run = 0; run < 4; run++) {
        level3_store(&call);
        run_call(&call, run >= 2);
        if (run == 0) {
            reference_gather(&first_result);
        }
        reference_check(&first_result);
    }
    for (int i = 0; i < 3; i++) {
        reference_destroy(&m[i]);
    }
}

static void level3_calls_are_bitwise_reproducible(void)
{
    for (int trial = 0; trial < 3 * LEVEL3_COUNT; trial++) {
        uint64_t rng = trial;
        struct level3_call call =
            draw_level3_call(trial % LEVEL3_COUNT + (trial % 2 ? 1 : 3) * LEVEL3_COUNT, &rng);
        call.alpha = 0.3;
        call.beta = -1.1;
        level3_describe(&call, trial);
        toroid_context *context = create_random_context(call.routine, &rng);
        check_reproducibility(context, call, &rng);
        toroid_context_destroy(context);
    }
}

enum { SOLVE_ORDER = 60 };

/* With a diagonal near 1 and about -0.6 elsewhere, the inverse grows like 1.6^60, or 2e12. Row i of
 * A is then scaled by 10^e, with e from -`max_exponent` to `max_exponent`. B is the product with a
 * solution of moderate size, the case in which multiplying by an inverse leaves a large residual.
 */
static void create_ill_conditioned_system(struct level3_call call, double max_exponent)
{
    const bool scales_solution = (call.side == 'L') == (call.transpose != 'N');
    for (int i = 0; i < SOLVE_ORDER; i++) {
        const double scale =
            pow(10, max_exponent * (2.0 * (i * 7 % SOLVE_ORDER) / (SOLVE_ORDER - 1) - 1));
        for (int j = 0; j < SOLVE_ORDER; j++) {
            double complex *value = reference_get_element(call.a, i, j);
            *value = scale * (*value / 70 + (i == j ? 1 : -0.6));
            value = call.side == 'L' ? reference_get_element(call.c, i, j)
                                     : reference_get_element(call.c, j, i);
            *value = (*value + 4) / (scales_solution ? 7 * scale : 7);
        }
    }
    call.routine = TRMM;
    level3_compute(&call);
}

/* Substitution in any order has |B - op(A) X| <= n u |op(A)| |X| in each element, with u = eps / 2.
 * The factor 4 in this bound covers complex arithmetic and reciprocals of the diagonal. */
static void check_backward_error(const struct level3_call *call, const struct reference_matrix *x)
{
    for (int index = 0; index < SOLVE_ORDER * SOLVE_ORDER; index++) {
        const int i = index % SOLVE_ORDER;
        const int j = index / SOLVE_ORDER;
        long double complex residual = *reference_get_element(call->c, i, j);
        double magnitude = 0;
        for (int l = 0; l < SOLVE_ORDER; l++) {
            const bool is_left = call->side == 'L';
            const long double complex term =
                (long double complex)level3_get_factor_element(call, is_left ? i : l,
                                                               is_left ? l : j) *
                *reference_get_element(x, is_left ? l : i, is_left ? j : l);
            residual -= term;
            magnitude += (double)(fabsl(creall(term)) + fabsl(cimagl(term)));
        }
        EXPECT(isfinite(magnitude) && cabsl(residual) <= 2 * SOLVE_ORDER * DBL_EPSILON * magnitude);
    }
}

static void trsm_is_backward_stable(void)
{
    for (int trial = 0; trial < 16; trial++) {
        uint64_t rng = trial;
        struct level3_call call = {TRSM, (toroid_precision) "dz"[trial / 8], .alpha = 1};
        level3_set_variant(&call, trial % 12);
        level3_describe(&call, trial);
        const toroid_options options = {.method = trial % 3 == 0 ? "stationary-a" : "summa",
                                        .panel = trial % 5 < 2 ? 32 : 0};
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &options, &context));
        const toroid_layout layout = {call.precision, SOLVE_ORDER, SOLVE_ORDER, .block_rows = 7,
                                      .block_columns = 7};
        struct reference_matrix a = reference_create(context, layout, 0, &rng);
        struct reference_matrix b = reference_create(context, layout, 0, &rng);
        call.a = &a;
        call.c = &b;
        create_ill_conditioned_system(call, trial / 4 % 2 ? 150 : 0);
        level3_store(&call);
        run_call(&call, trial % 2);
        static double complex values[SOLVE_ORDER * SOLVE_ORDER];
        struct reference_matrix x = b;
        x.values = values;
        reference_gather(&x);
        if (rank == trial % ranks) {
            check_backward_error(&call, &x);
        }
        reference_destroy(&a);
        reference_destroy(&b);
        toroid_context_destroy(context);
    }
}

const struct test_case level3_cases[] = {
    CASE(random_level3_calls_match_reference),
    CASE(every_variant_handles_unit_blocks_and_unaligned_views),
    CASE(every_variant_handles_39_rows_in_blocks_of_10),
    CASE(every_variant_runs_on_a_subgrid),
    CASE(degenerate_level3_calls_match_reference),
    CASE(operands_may_be_disjoint_views_of_one_matrix),
    CASE(operands_may_be_the_same_view),
    CASE(level3_calls_are_bitwise_reproducible),
    CASE(trsm_is_backward_stable),
    {},
};
