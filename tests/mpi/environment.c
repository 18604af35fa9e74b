/* Other builds of OpenBLAS, resource limits and MPI errors. test_environment.py sets them up. */
#include <cblas.h>
#include <dlfcn.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <toroid/starpu.h>
#include <unistd.h>

#include "tests/mpi/reference_matrix.h"

static void multiply_small_tiles(toroid_context *context)
{
    uint64_t rng = 1;
    const toroid_layout layout = {.rows = 128, .columns = 128, .tile_rows = 8, .tile_columns = 8};
    struct reference_matrix a = reference_create(context, layout, 0, &rng);
    struct reference_matrix c = reference_create(context, layout, 0, &rng);
    run_and_compare((struct blas_args){"NN", 1, 0}, &a, &a, &c);
    reference_destroy(&a);
    reference_destroy(&c);
}

static void sequential_blas_is_never_shared(void)
{
    EXPECT(openblas_get_parallel() == OPENBLAS_SEQUENTIAL);
    toroid_machine machine;
    EXPECT_OK(toroid_describe_machine(&machine));
    EXPECT(machine.workers == 1 && machine.worker_limit == 1);
    toroid_context *context = create_grid_context(0, 0);
    multiply_small_tiles(context);
    uint64_t rng = 1;
    struct reference_matrix a = reference_create_square(context, 400, 64, &rng);
    struct reference_matrix c = reference_create_square(context, 400, 64, &rng);
    toroid_request *request = nullptr;
    EXPECT_OK(
        toroid_gemm_async(context, 'N', 'N', ONE, a.matrix, a.matrix, ZERO, c.matrix, &request));
    EXPECT(toroid_test(request, 0, nullptr));
    EXPECT_OK(toroid_wait(request));
    reference_destroy(&a);
    reference_destroy(&c);
    toroid_context_destroy(context);
}

static void sequential_blas_cannot_attach(void)
{
    start_mpi(MPI_THREAD_MULTIPLE);
    EXPECT(starpu_init(nullptr) == 0);
    EXPECT_ERROR(toroid_attach(MPI_COMM_WORLD, &(toroid_grant){.tag_count = 1 << 20}),
                 TOROID_ERROR_STATE, "use a threaded build");
    starpu_shutdown();
}

static void openmp_thread_count_is_kept(void)
{
    EXPECT(openblas_get_parallel() == OPENBLAS_OPENMP);
    auto get_thread_count = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_max_threads");
    ((void (*)(int))dlsym(RTLD_DEFAULT, "omp_set_num_threads"))(3);
    toroid_context *context = create_grid_context(0, 0);
    multiply_small_tiles(context);
    toroid_context_destroy(context);
    EXPECT(get_thread_count() == 3);
}

static void blas_has_no_address_space(void)
{
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix a = reference_create_square(context, 300, 64, &rng);
    struct reference_matrix c = reference_create_square(context, 300, 64, &rng);
    limit_address_space(rank == 1 ? 64 << 20 : RLIM_INFINITY);
    EXPECT_ERROR(toroid_gemm(context, 'N', 'N', ONE, a.matrix, a.matrix, ONE, c.matrix),
                 TOROID_ERROR_MEMORY, "rank 1 cannot allocate OpenBLAS's workspace");
    limit_address_space(RLIM_INFINITY);
    check_small_gemm(context);
    /* OpenBLAS has now allocated its buffers. */
    limit_address_space(100 << 20);
    run_and_compare((struct blas_args){"NN", 1, 1}, &a, &a, &c);
    limit_address_space(RLIM_INFINITY);
    reference_destroy(&a);
    reference_destroy(&c);
    toroid_context_destroy(context);
}

static void temporary_directory_is_full(void)
{
    start_mpi(MPI_THREAD_MULTIPLE);
    signal(SIGXFSZ, SIG_IGN);
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, RLIM_INFINITY}) == 0);
    EXPECT_ERROR(toroid_init(MPI_COMM_WORLD), TOROID_ERROR_FILE, "set TMPDIR");
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}) == 0);
    EXPECT_OK(toroid_init(MPI_COMM_WORLD));
    EXPECT_OK(toroid_finalize());
}

static void scratch_directory_is_absent(void)
{
    toroid_context *context = create_grid_context(0, 0);
    multiply_small_tiles(context);
    toroid_context_destroy(context);
    glob_t matches;
    EXPECT(access("tmp", W_OK) == 0 && glob("tmp/toroid-*", 0, nullptr, &matches) == GLOB_NOMATCH);
}

static int fail_attribute_copy(MPI_Comm, int, void *, void *, void *, int *)
{
    return MPI_ERR_OTHER;
}

static void duplicating_a_communicator_fails(void)
{
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_create_keyval(fail_attribute_copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
    toroid_context *context = nullptr;
    EXPECT_ERROR(toroid_context_create(MPI_COMM_WORLD, nullptr, &context), TOROID_ERROR_STATE,
                 "MPI_Comm_dup failed");
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
}

/* With the shim that fails MPI_Allreduce, the process must abort before this returns. */
static void program_ignores_mpi_errors(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    toroid_context *context = create_grid_context(0, 0);
    toroid_matrix *x = nullptr;
    EXPECT_OK(toroid_matrix_create(context, &(toroid_layout){.rows = 9, .columns = 1}, &x));
    EXPECT_OK(toroid_norm(context, x, &(double){}));
    toroid_matrix_destroy(x);
    toroid_context_destroy(context);
}

const struct test_case environment_cases[] = {
    CASE(sequential_blas_is_never_shared),
    NO_INIT_CASE(sequential_blas_cannot_attach),
    CASE(openmp_thread_count_is_kept),
    CASE(blas_has_no_address_space),
    NO_INIT_CASE(temporary_directory_is_full),
    CASE(duplicating_a_communicator_fails),
    CASE(program_ignores_mpi_errors),
    CASE(scratch_directory_is_absent),
    {},
};
