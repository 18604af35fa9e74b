/* Ordering among requests and application tasks; multiple contexts; initialization and shutdown. */
#include <toroid/starpu.h>

#include "tests/mpi/level3_reference.h"

static void chained_requests_are_ordered(void)
{
    enum { CALL_COUNT = 40 };
    uint64_t rng = 1;
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &(toroid_options){.panel = 4}, &context));
    const toroid_layout layout = {.rows = 24,
                                  .columns = 24,
                                  .block_rows = 3,
                                  .block_columns = 5,
                                  .tile_rows = 5,
                                  .tile_columns = 7};
    struct reference_matrix matrices[4];
    for (int i = 0; i < 4; i++) {
        matrices[i] = reference_create(context, layout, 0, &rng);
    }
    toroid_request *requests[CALL_COUNT];
    /* Each call overwrites the previous call's input and reads its output. */
    for (int call = 0; call < CALL_COUNT; call++) {
        const bool is_gemm = call % 8 == 0;
        reference_apply((struct blas_args){"TN", 1, is_gemm ? 0 : -1}, &matrices[1 + call % 2],
                        is_gemm ? &matrices[0] : nullptr, &matrices[2 - call % 2], &requests[call]);
    }
    reference_apply((struct blas_args){"NN", 1, 1}, &matrices[1], nullptr, &matrices[3], nullptr);
    for (int call = CALL_COUNT - 1; call >= 0; call--) {
        EXPECT_OK(toroid_wait(requests[call]));
    }
    for (int i = 0; i < 4; i++) {
        reference_check(&matrices[i]);
        reference_destroy(&matrices[i]);
    }
    toroid_context_destroy(context);
}

static void double_tile(void *buffers[], void *argument)
{
    (void)argument;
    const struct starpu_matrix_interface *tile = buffers[0];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
    double *data = (double *)tile->ptr;
    for (size_t i = 0; i < (size_t)tile->nx * tile->ny; i++) {
        data[i % tile->nx + i / tile->nx * tile->ld] *= 2;
    }
}

static void submit_doubling_tasks(struct reference_matrix *reference, struct starpu_task *blocker)
{
    static struct starpu_codelet codelet = {
        .cpu_funcs = {double_tile}, .nbuffers = 1, .modes = {STARPU_RW}};
    for (int64_t i = 0; i < toroid_matrix_tile_count(reference->matrix); i++) {
        toroid_tile tile;
        EXPECT_OK(toroid_matrix_tile(reference->matrix, i, &tile));
        EXPECT(tile.local_row % 4 == 0 && tile.local_column % 6 == 0);
        EXPECT(starpu_task_insert(&codelet, STARPU_RW, tile.handle, STARPU_TASK_DEPS_ARRAY,
                                  blocker != nullptr, &blocker, 0) == 0);
    }
    for (int64_t i = 0; i < reference->rows * reference->columns; i++) {
        reference->values[i] *= 2;
    }
}

static void application_tasks_are_ordered_with_requests(void)
{
    uint64_t rng = 1;
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &(toroid_options){.panel = 2}, &context));
    const toroid_layout layout = {.rows = 30,
                                  .columns = 30,
                                  .block_rows = 2,
                                  .block_columns = 2,
                                  .tile_rows = 4,
                                  .tile_columns = 6};
    struct reference_matrix a = reference_create(context, layout, 0, &rng);
    struct reference_matrix c = reference_create(context, layout, 0, &rng);
    struct starpu_task *blocker = starpu_task_create();
    toroid_request *request = nullptr;
    submit_doubling_tasks(&a, blocker);
    reference_apply((struct blas_args){"NT", 1, 1}, &a, &a, &c, &request);
    submit_doubling_tasks(&a, nullptr);
    submit_doubling_tasks(&c, nullptr);

    /* The request is blocked on `blocker`, but must not block unrelated calls. */
    check_small_gemm(context);
    double progress = 1;
    EXPECT(!toroid_test(request, 0.05, &progress) && progress == 0);
    EXPECT(starpu_task_submit(blocker) == 0);
    reference_check(&a);
    reference_check(&c);
    EXPECT(toroid_test(request, 60, &progress) && progress == 1);
    EXPECT_OK(toroid_wait(request));
    reference_destroy(&a);
    reference_destroy(&c);
    toroid_context_destroy(context);
}

/* Doubling both A and B keeps the solution of trsm an integer. */
static void check_tasks_around_call(toroid_context *context, struct level3_call call, uint64_t *rng)
{
    const toroid_layout layout = {'d', 22, 22, 2, 2, .tile_rows = 4, .tile_columns = 6};
    struct reference_matrix a = reference_create(context, layout, 0, rng);
    struct reference_matrix b = reference_create(context, layout, 0, rng);
    call.a = &a;
    call.c = &b;
    level3_prepare(&call, rng);
    level3_store(&call);
    struct starpu_task *blocker = starpu_task_create();
    const bool blocks_a = random_int(rng, 0, 1);
    toroid_request *request = nullptr;
    submit_doubling_tasks(&a, blocks_a ? blocker : nullptr);
    submit_doubling_tasks(&b, blocks_a ? nullptr : blocker);
    level3_apply(&call, &request);
    submit_doubling_tasks(&a, nullptr);
    submit_doubling_tasks(&b, nullptr);
    EXPECT(!toroid_test(request, 0.002, nullptr));
    EXPECT(starpu_task_submit(blocker) == 0);
    reference_check(&b);
    reference_check(&a);
    EXPECT_OK(toroid_wait(request));
    reference_destroy(&a);
    reference_destroy(&b);
}

static void application_tasks_are_ordered_with_trmm_and_trsm(void)
{
    for (int trial = 0; trial < 16; trial++) {
        uint64_t rng = trial;
        const toroid_options options = {
            .method = trial % 2 ? "summa" : "stationary-a", .panel = 3, .lookahead = 3};
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(MPI_COMM_WORLD, &options, &context));
        const struct level3_call call = {
            trial / 8 ? TRMM : TRSM,      'd', "LR"[trial / 2 % 2], "LU"[trial / 4 % 2],
            "NT"[random_int(&rng, 0, 1)], 'N', .alpha = -2};
        level3_describe(&call, trial);
        check_tasks_around_call(context, call, &rng);
        toroid_context_destroy(context);
    }
}

/* A right-looking Cholesky factorization of L L^H, with no wait between the calls. tradd copies
 * each diagonal block from L, in place of potrf. */
static void check_blocked_cholesky(toroid_context *context, char uplo, uint64_t *rng)
{
    enum { N = 30, WIDTH = 7, STEP_COUNT = (N + WIDTH - 1) / WIDTH };
    const toroid_layout layout = {'z', N, N, 4, 4, .tile_rows = 5, .tile_columns = 6};
    const bool is_lower = uplo == 'L';
    struct reference_matrix factor = reference_create(context, layout, 0, rng);
    struct reference_matrix a = reference_create(context, layout, 0, rng);
    toroid_request *requests[2 + 3 * STEP_COUNT];
    toroid_request **request = requests;
    struct reference_matrix views[STEP_COUNT][4];
    for (int i = 0; i < N * N; i++) {
        const int offset = is_lower ? i % N - i / N : i / N - i % N;
        factor.values[i] = offset > 0 ? factor.values[i] : offset == 0 ? 2 : 0;
    }
    reference_store(&factor);
    const char transpose = is_lower ? 'N' : 'C';
    level3_apply(
        &(struct level3_call){HERK, 'z', 'L', uplo, transpose, 'N', 1, 0, &factor, .c = &a},
        request++);
    for (int step = 0; step < STEP_COUNT; step++) {
        const int first = step * WIDTH;
        const int end = first + WIDTH < N ? first + WIDTH : N;
        struct reference_matrix *view = views[step];
        view[0] = reference_create_view(&factor, first, first, end - first, end - first);
        view[1] = reference_create_view(&a, first, first, end - first, end - first);
        view[2] = is_lower ? reference_create_view(&a, end, first, N - end, end - first)
                           : reference_create_view(&a, first, end, end - first, N - end);
        view[3] = reference_create_view(&a, end, end, N - end, N - end);
        const struct level3_call calls[] = {
            {TRADD, 'z', 'L', uplo, 'N', 'N', 1, 0, &view[0], .c = &view[1]},
            {TRSM, 'z', is_lower ? 'R' : 'L', uplo, 'C', 'N', 1, 0, &view[1], .c = &view[2]},
            {HERK, 'z', 'L', uplo, transpose, 'N', -1, 1, &view[2], .c = &view[3]}};
        for (int i = 0; i < 3; i++) {
            level3_apply(&calls[i], request++);
        }
    }
    /* Overwrites what every step has read, with L - A. */
    level3_apply(&(struct level3_call){TRADD, 'z', 'L', uplo, 'N', 'N', -1, 1, &a, .c = &factor},
                 request++);
    EXPECT_OK(toroid_wait_all((int)(request - requests), requests));
    reference_check(&a);
    double norm = 1;
    EXPECT(toroid_norm(context, factor.matrix, &norm) == TOROID_SUCCESS && norm == 0);
    for (int i = 0; i < 4 * STEP_COUNT; i++) {
        reference_destroy(&views[i / 4][i % 4]);
    }
    reference_destroy(&a);
    reference_destroy(&factor);
}

/* Each call reads the previous call's output, and most overwrite an earlier call's input. */
static void check_level3_chain(toroid_context *context, uint64_t *rng)
{
    const toroid_layout layout = {'z', 13, 13, 2, 3, .tile_rows = 4, .tile_columns = 5};
    struct reference_matrix m[4];
    for (int i = 0; i < 4; i++) {
        m[i] = reference_create(context, layout, 0, rng);
    }
    const struct level3_call calls[] = {
        {TRMM, 'z', 'R', 'U', 'C', 'U', 1, 0, &m[0], .c = &m[1]},
        {HEMM, 'z', 'L', 'L', 'N', 'N', I, 1, &m[1], &m[0], &m[2]},
        {TRSM, 'z', 'R', 'U', 'C', 'U', 2, 0, &m[0], .c = &m[1]},
        {SYR2K, 'z', 'L', 'U', 'T', 'N', 1, -1, &m[1], &m[2], &m[0]},
        {TRADD, 'z', 'L', 'L', 'C', 'N', 1, 1, &m[0], .c = &m[0]},
        {SYMM, 'z', 'R', 'L', 'N', 'N', 1, 0, &m[0], &m[1], &m[2]},
        {SYRK, 'z', 'L', 'L', 'N', 'N', 1, 1, &m[1], .c = &m[2]},
        {HER2K, 'z', 'L', 'U', 'N', 'N', I, 2, &m[2], &m[3], &m[1]}};
    toroid_request *requests[sizeof calls / sizeof *calls];
    const int call_count = sizeof calls / sizeof *calls;
    for (int i = 0; i < call_count; i++) {
        level3_apply(&calls[i], &requests[i]);
    }
    /* A blocking call also takes its turn. */
    level3_apply(&(struct level3_call){TRMM, 'z', 'L', 'U', 'N', 'N', 1, 0, &m[1], .c = &m[3]},
                 nullptr);
    EXPECT_OK(toroid_wait_all(call_count, requests));
    for (int i = 0; i < 4; i++) {
        reference_check(&m[i]);
        reference_destroy(&m[i]);
    }
}

static void chained_level3_requests_are_ordered(void)
{
    for (int trial = 0; trial < 4; trial++) {
        uint64_t rng = trial;
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create_with(MPI_COMM_WORLD, nullptr,
                                             trial < 2 ? "method=summa,panel=3,lookahead=3" : "",
                                             &context));
        check_blocked_cholesky(context, "LU"[trial % 2], &rng);
        check_level3_chain(context, &rng);
        toroid_context_destroy(context);
    }
}

static void blocking_and_asynchronous_ranks_mix(void)
{
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix a = reference_create_square(context, 9, 2, &rng);
    struct reference_matrix c = reference_create_square(context, 9, 2, &rng);
    toroid_request *request = nullptr;
    reference_apply((struct blas_args){"NN", 1, 1}, &a, &a, &c, rank == 0 ? &request : nullptr);
    /* Destroying an object in use waits for it, in any order; a request outlives its context. */
    reference_destroy(&a);
    toroid_context_destroy(context);
    EXPECT(rank != 0 || toroid_wait(request) == TOROID_SUCCESS);
    reference_check(&c);
    reference_destroy(&c);
}

/* Ranks with the same color multiply together, in reverse order of rank. */
static void multiply_in_subgroup(int color)
{
    MPI_Comm subgroup = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, color, -rank, &subgroup);
    if (subgroup != MPI_COMM_NULL) {
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(subgroup, nullptr, &context));
        MPI_Comm_free(&subgroup);
        check_small_gemm(context);
        check_small_gemm(context);
        toroid_context_destroy(context);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void contexts_support_subcommunicators(void)
{
    multiply_in_subgroup(rank < 2 ? 0 : MPI_UNDEFINED);
    multiply_in_subgroup(rank % 2 == 0 ? 0 : MPI_UNDEFINED);
    multiply_in_subgroup(rank / 2);
    multiply_in_subgroup(rank);
}

static void contexts_submit_in_any_order(void)
{
    uint64_t rng = 1;
    toroid_context *contexts[2] = {create_grid_context(1, ranks), create_grid_context(ranks, 1)};
    struct reference_matrix a[2];
    struct reference_matrix c[2];
    toroid_request *requests[2];
    for (int i = 0; i < 2; i++) {
        a[i] = reference_create_square(contexts[i], 20, 2, &rng);
        c[i] = reference_create_square(contexts[i], 20, 2, &rng);
    }
    for (int j = 0; j < 2; j++) {
        const int i = (j + rank) % 2;
        reference_apply((struct blas_args){"NN", 1, 0}, &a[i], &a[i], &c[i], &requests[i]);
    }
    for (int i = 0; i < 2; i++) {
        EXPECT_OK(toroid_wait(requests[i]));
        reference_check(&c[i]);
        reference_destroy(&a[i]);
        reference_destroy(&c[i]);
        toroid_context_destroy(contexts[i]);
    }
}

static void run_library_lifecycle(MPI_Comm parent)
{
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_init(parent));
    EXPECT_OK(toroid_context_create(parent, nullptr, &context));
    check_small_gemm(context);
    toroid_context_destroy(context);
    EXPECT_OK(toroid_finalize());
}

static void library_can_be_reinitialized(void)
{
    start_mpi(MPI_THREAD_SERIALIZED);
    run_library_lifecycle(MPI_COMM_WORLD);
    run_library_lifecycle(MPI_COMM_WORLD);
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    if (rank % 2 == 0) {
        run_library_lifecycle(half);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    run_library_lifecycle(MPI_COMM_WORLD);
    run_library_lifecycle(MPI_COMM_SELF);
    MPI_Comm_free(&half);
}

const struct test_case dataflow_cases[] = {
    CASE(chained_requests_are_ordered),
    CASE(application_tasks_are_ordered_with_requests),
    CASE(application_tasks_are_ordered_with_trmm_and_trsm),
    CASE(chained_level3_requests_are_ordered),
    CASE(blocking_and_asynchronous_ranks_mix),
    CASE(contexts_support_subcommunicators),
    CASE(contexts_submit_in_any_order),
    NO_INIT_CASE(library_can_be_reinitialized),
    {nullptr, nullptr, false},
};
