/* If ranks call different functions or pass a NULL context, all fail and remain usable. */
#include <toroid/starpu.h>

#include "tests/mpi/reference_matrix.h"

enum function {
    GEMM,
    GEMV,
    NORMAL,
    ADD,
    AXPY,
    DOT,
    NORM,
    CREATE,
    SLABS,
    WRITE,
    CHECK_WRITABLE,
    DESCRIBE,
    READ,
    PUBLISH,
    FUNCTION_COUNT
};

struct fixture {
    toroid_context *context;
    struct reference_matrix a, x, y;
};

static struct fixture create_fixture(void)
{
    uint64_t rng = 2;
    struct fixture fixture = {.context = create_grid_context(0, 0)};
    const toroid_layout column = {.rows = 9, .columns = 1, .block_rows = 2};
    fixture.a = reference_create_square(fixture.context, 9, 2, &rng);
    fixture.x = reference_create(fixture.context, column, 0, &rng);
    fixture.y = reference_create(fixture.context, column, 0, &rng);
    EXPECT_OK(toroid_matrix_write(fixture.context, "x.npy", fixture.x.matrix));
    return fixture;
}

/* The asynchronous call succeeds only if the ranks' call and matrix counters still agree. */
static void check_and_destroy_fixture(struct fixture *fixture)
{
    reference_check(&fixture->y);
    check_small_gemm(fixture->context);
    reference_destroy(&fixture->a);
    reference_destroy(&fixture->x);
    reference_destroy(&fixture->y);
    toroid_context_destroy(fixture->context);
}

static toroid_status call_function(enum function function, toroid_context *context,
                                   const struct fixture *fixture)
{
    const toroid_matrix *a = fixture->a.matrix;
    const toroid_matrix *x = fixture->x.matrix;
    toroid_matrix *y = fixture->y.matrix;
    switch (function) {
    case GEMM:
        return toroid_gemm(context, 'N', 'N', ONE, a, x, ZERO, y);
    case GEMV:
        return toroid_gemv(context, 'N', ONE, a, x, ZERO, y);
    case NORMAL:
        return toroid_normal(context, a, ONE, x, y);
    case ADD:
        return toroid_add(context, 'N', ONE, x, ONE, y);
    case AXPY:
        return toroid_axpy(context, ONE, x, y);
    case DOT:
        return toroid_dot(context, x, x, &(toroid_scalar){});
    case NORM:
        return toroid_norm(context, x, &(double){});
    case CREATE:
        return toroid_matrix_create(context, &(toroid_layout){}, &y);
    case SLABS:
        return toroid_exchange_slabs(context, &(toroid_slabs){}, nullptr, nullptr);
    case WRITE:
        return toroid_matrix_write(context, "x.npy", x);
    case CHECK_WRITABLE:
        return toroid_file_check_writable(context, "x.npy");
    case DESCRIBE:
        return toroid_file_describe(context, "x.npy", &(toroid_layout){});
    case READ:
        return toroid_matrix_read(context, "x.npy", nullptr, &y);
    default:
        return toroid_matrix_publish(context != nullptr ? y : nullptr, 0);
    }
}

static void ranks_call_different_functions(void)
{
    struct fixture fixture = create_fixture();
    for (int first = 0; first < FUNCTION_COUNT; first++) {
        for (int second = first + 1; second < FUNCTION_COUNT; second++) {
            EXPECT_ERROR(call_function(rank == 0 ? first : second, fixture.context, &fixture),
                         TOROID_ERROR_ARGUMENT, "some ranks called toroid_");
        }
    }
    EXPECT_ERROR(call_function(rank == 0 ? NORM : DOT, fixture.context, &fixture),
                 TOROID_ERROR_ARGUMENT, "some ranks called toroid_dot and others toroid_norm");
    check_and_destroy_fixture(&fixture);
}

static void one_rank_passes_no_context(void)
{
    struct fixture fixture = create_fixture();
    toroid_context *context = rank == 1 ? nullptr : fixture.context;
    for (int function = 0; function < FUNCTION_COUNT; function++) {
        EXPECT_ERROR(call_function(function, context, &fixture), TOROID_ERROR_ARGUMENT,
                     "is NULL on rank 1");
    }
    /* With two contexts, only a matrix argument identifies the intended one. */
    toroid_context *second_context = create_grid_context(0, 0);
    for (int function = 0; function <= NORM; function++) {
        EXPECT_ERROR(call_function(function, context, &fixture), TOROID_ERROR_ARGUMENT,
                     "context is NULL on rank 1");
    }
    toroid_context_destroy(second_context);
    check_and_destroy_fixture(&fixture);
}

/* Rank 0 proceeds to toroid_finalize, where it joins the agreements of the other ranks' calls. */
static void one_rank_destroys_the_context_early(void)
{
    struct fixture fixture = create_fixture();
    for (int function = 0; function < FUNCTION_COUNT && rank > 0; function++) {
        EXPECT_ERROR(call_function(function, fixture.context, &fixture), TOROID_ERROR_ARGUMENT,
                     "toroid_context_destroy");
    }
    reference_destroy(&fixture.a);
    reference_destroy(&fixture.x);
    reference_destroy(&fixture.y);
    toroid_context_destroy(fixture.context);
}

static void messages_name_the_parameters(void)
{
    struct fixture fixture = create_fixture();
    toroid_context *context = fixture.context;
    toroid_matrix *a = fixture.a.matrix;
    toroid_matrix *x = fixture.x.matrix;
    toroid_matrix *y = fixture.y.matrix;
    const toroid_status status = TOROID_ERROR_ARGUMENT;
    EXPECT_ERROR(toroid_normal(context, a, (toroid_scalar){1, 2}, x, y), status, "shift is 1+2i");
    EXPECT_ERROR(toroid_axpy(context, ONE, x, a), status, "x is 9x1 but y is 9x9");
    EXPECT_ERROR(toroid_gemm(context, 'N', 'X', ONE, a, x, ONE, y), status, "transpose_b is 88");
    EXPECT_ERROR(toroid_gemv(context, 'X', ONE, a, x, ONE, y), status, "transpose is 88");
    EXPECT_ERROR(toroid_dot(context, x, nullptr, &(toroid_scalar){}), status, "y is NULL");
    EXPECT_ERROR(toroid_norm(context, x, nullptr), status, "result is NULL");
    check_and_destroy_fixture(&fixture);
}

const struct test_case collective_cases[] = {
    CASE(ranks_call_different_functions),
    CASE(one_rank_passes_no_context),
    CASE(one_rank_destroys_the_context_early),
    CASE(messages_name_the_parameters),
    {},
};
