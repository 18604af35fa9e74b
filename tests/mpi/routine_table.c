/* The functions that take a routine or an option by name. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/mpi/level3_reference.h"

enum { A, B, C, OPERAND_COUNT };

static int64_t get_extent(char letter)
{
    static const int64_t extents[] = {['1'] = 1, ['k'] = 29, ['m'] = 37, ['n'] = 23};
    return extents[(unsigned char)letter];
}

static bool has_property(const char *routine, toroid_routine_property property, int index,
                         const char *expected)
{
    const char *actual = toroid_get_routine_property(routine, property, index);
    return actual == nullptr || expected == nullptr ? actual == expected
                                                    : strcmp(actual, expected) == 0;
}

static toroid_transpose get_transpose(const char *routine, int operand, toroid_transpose transpose)
{
    if (transpose != TOROID_NO_TRANSPOSE) {
        transpose = has_property(routine, TOROID_ROUTINE_STRUCTURE, C, "symmetric")
                        ? TOROID_TRANSPOSE
                    : has_property(routine, TOROID_ROUTINE_STRUCTURE, C, "hermitian")
                        ? TOROID_CONJUGATE_TRANSPOSE
                        : transpose;
    }
    return toroid_get_routine_property(routine, TOROID_ROUTINE_TRANSPOSE, operand) != nullptr
               ? transpose
               : TOROID_NO_TRANSPOSE;
}

/* Returns NULL if the routine lacks the operand. The values are inexact, so that the order of the
 * sums shows in the bits of the result. */
static toroid_matrix *create_operand(toroid_context *context, const char *routine, int operand,
                                     toroid_precision precision, toroid_transpose transpose)
{
    const char *shape = toroid_get_routine_property(routine, TOROID_ROUTINE_SHAPE, operand);
    if (shape == nullptr) {
        return nullptr;
    }
    const bool transposed = get_transpose(routine, operand, transpose) != TOROID_NO_TRANSPOSE;
    const toroid_layout layout = {.precision = precision,
                                  .rows = get_extent(shape[transposed]),
                                  .columns = get_extent(shape[!transposed]),
                                  .block_rows = 4 + operand,
                                  .block_columns = 5};
    toroid_matrix *matrix = nullptr;
    EXPECT_OK(toroid_matrix_create(context, &layout, &matrix));
    const toroid_local local = toroid_matrix_local(matrix);
    for (int64_t i = 0; i < local.rows * local.columns; i++) {
        const double angle = (double)(i + rank) + operand / 3.0;
        toroid_element_set(precision, local.data, i % local.rows + i / local.rows * local.ld,
                           (toroid_scalar){sin(angle), cos(angle)});
    }
    return matrix;
}

static toroid_arguments create_arguments(toroid_context *context, const char *routine,
                                         toroid_precision precision, toroid_transpose transpose)
{
    const bool is_complex = is_complex_precision(precision) &&
                            !has_property(routine, TOROID_ROUTINE_STRUCTURE, C, "hermitian");
    toroid_arguments arguments = {
        .size = sizeof arguments,
        .alpha = {0.3, is_complex ? 0.7 : 0},
        .beta = {-1.1, is_complex ? 0.2 : 0},
        .transpose_a = get_transpose(routine, A, transpose),
        .transpose_b = get_transpose(routine, B, transpose),
        .side = TOROID_LEFT,
        .uplo = transpose == TOROID_TRANSPOSE ? TOROID_LOWER : TOROID_UPPER,
        .diag = transpose == TOROID_NO_TRANSPOSE ? TOROID_NON_UNIT : TOROID_UNIT};
    arguments.a = create_operand(context, routine, A, precision, transpose);
    arguments.b = create_operand(context, routine, B, precision, transpose);
    arguments.c = create_operand(context, routine, C, precision, transpose);
    return arguments;
}

static void destroy_arguments(const toroid_arguments *arguments)
{
    toroid_matrix_destroy((toroid_matrix *)arguments->a);
    toroid_matrix_destroy((toroid_matrix *)arguments->b);
    toroid_matrix_destroy(arguments->c);
}

/* A routine without a function of its own is compared with its blocking call by name. */
static toroid_status call_typed_function(toroid_context *context, const char *routine,
                                         toroid_arguments x)
{
    for (enum level3_routine i = 0; i < LEVEL3_COUNT; i++) {
        if (strcmp(routine, LEVEL3_NAMES[i]) == 0) {
            return level3_call_function(context, i, x, nullptr);
        }
    }
    if (strcmp(routine, "gemm") == 0) {
        return toroid_gemm(context, x.transpose_a, x.transpose_b, x.alpha, x.a, x.b, x.beta, x.c);
    }
    if (strcmp(routine, "add") == 0) {
        return toroid_add(context, x.transpose_a, x.alpha, x.a, x.beta, x.c);
    }
    if (strcmp(routine, "scale") == 0) {
        return toroid_add(context, TOROID_NO_TRANSPOSE, ZERO, x.c, x.beta, x.c);
    }
    if (strcmp(routine, "gemv") == 0) {
        return toroid_gemv(context, x.transpose_a, x.alpha, x.a, x.b, x.beta, x.c);
    }
    return strcmp(routine, "normal") == 0 ? toroid_normal(context, x.a, x.alpha, x.b, x.c)
                                          : toroid_run(context, routine, &x);
}

static void expect_same_bits(const toroid_matrix *actual, const toroid_matrix *expected)
{
    const toroid_local x = toroid_matrix_local(actual);
    const toroid_local y = toroid_matrix_local(expected);
    const int64_t size = toroid_element_size(toroid_matrix_layout(actual).precision);
    for (int64_t j = 0; j < x.columns && x.rows > 0; j++) {
        EXPECT(memcmp((char *)x.data + j * x.ld * size, (char *)y.data + j * y.ld * size,
                      x.rows * size) == 0);
    }
}

static void compare_calls(toroid_context *context, const char *routine, toroid_precision precision,
                          toroid_transpose transpose)
{
    const toroid_arguments typed = create_arguments(context, routine, precision, transpose);
    const toroid_arguments blocking = create_arguments(context, routine, precision, transpose);
    const toroid_arguments async = create_arguments(context, routine, precision, transpose);
    toroid_request *request = nullptr;
    EXPECT_OK(call_typed_function(context, routine, typed));
    EXPECT_OK(toroid_run(context, routine, &blocking));
    EXPECT_OK(toroid_run_async(context, routine, &async, &request));
    EXPECT_OK(toroid_wait(request));
    expect_same_bits(blocking.c, typed.c);
    expect_same_bits(async.c, typed.c);
    destroy_arguments(&typed);
    destroy_arguments(&blocking);
    destroy_arguments(&async);
}

static void routines_by_name_match_typed_functions(void)
{
    toroid_context *context = create_grid_context(0, 0);
    for (int index = 0; toroid_get_routine_name(index) != nullptr; index++) {
        for (int i = 0; i < 12; i++) {
            compare_calls(context, toroid_get_routine_name(index), (toroid_precision) "sdcz"[i % 4],
                          (toroid_transpose) "NTC"[i % 3]);
        }
    }
    toroid_context_destroy(context);
}

/* Release 0.5.0's toroid_arguments ends before `side`, so the later fields take their defaults. */
static void arguments_of_release_0_5_are_accepted(void)
{
    enum { OLD_SIZE = 72 };
    toroid_context *context = create_grid_context(0, 0);
    for (int index = 0; toroid_get_routine_name(index) != nullptr; index++) {
        const char *routine = toroid_get_routine_name(index);
        toroid_arguments current = create_arguments(context, routine, 'd', 'T');
        toroid_arguments old = create_arguments(context, routine, 'd', 'T');
        current.uplo = TOROID_LOWER;
        current.diag = TOROID_NON_UNIT;
        old.size = OLD_SIZE;
        memset((char *)&old + OLD_SIZE, 'X', sizeof old - OLD_SIZE);
        /* The address sanitizer reports any access beyond this copy. */
        void *truncated = malloc(OLD_SIZE);
        EXPECT(truncated != nullptr);
        memcpy(truncated, &old, OLD_SIZE);
        EXPECT_OK(toroid_run(context, routine, &old));
        EXPECT_OK(toroid_run(context, routine, truncated));
        EXPECT_OK(call_typed_function(context, routine, current));
        EXPECT_OK(call_typed_function(context, routine, current));
        expect_same_bits(old.c, current.c);
        free(truncated);
        destroy_arguments(&old);
        destroy_arguments(&current);
    }
    toroid_context_destroy(context);
}

static void check_planned_variant(toroid_side side, const char *settings)
{
    const toroid_layout b = {.rows = 90, .columns = 40, .block_rows = 8, .block_columns = 8};
    toroid_question question = {
        .ranks = ranks, .one_host = true, .transpose_a = 'T', .a = b, .c = b};
    question.a.rows = question.a.columns = side == TOROID_LEFT ? b.rows : b.columns;
    toroid_arguments arguments = {sizeof arguments, .alpha = ONE, .transpose_a = 'T',
                                  .side = side,     .uplo = 'U',  .diag = 'U'};
    toroid_offer offers[TOROID_MAX_METHODS];
    int count = 0;
    EXPECT_OK(toroid_plan_variant("trsm", &question, &arguments, settings, offers, &count));
    toroid_context *context = nullptr;
    toroid_matrix *a = nullptr;
    EXPECT_OK(toroid_context_create_with(MPI_COMM_WORLD, nullptr, settings, &context));
    EXPECT_OK(toroid_matrix_create(context, &question.a, &a));
    EXPECT_OK(toroid_matrix_create(context, &b, &arguments.c));
    arguments.a = a;
    EXPECT_OK(toroid_run(context, "trsm", &arguments));
    const toroid_plan plan = toroid_latest_plan(context);
    EXPECT(strcmp(plan.method, offers[0].plan.method) == 0 && plan.steps == offers[0].plan.steps);
    destroy_arguments(&arguments);
    toroid_context_destroy(context);
    arguments.side = side == TOROID_LEFT ? TOROID_RIGHT : TOROID_LEFT;
    EXPECT_INVALID(toroid_plan_variant("trsm", &question, &arguments, settings, offers, &count),
                   "B is 90x40");
    arguments.uplo = TOROID_GENERAL;
    EXPECT_INVALID(toroid_plan_variant("trsm", &question, &arguments, settings, offers, &count),
                   "uplo is ");
}

static void planned_variants_match_calls(void)
{
    check_planned_variant(TOROID_LEFT, "method=stationary-a,panel=8");
    check_planned_variant(TOROID_RIGHT, "method=summa,panel=8");
}

/* The last rank alone makes the invalid call, and then all ranks do. The others run gemv. */
static void expect_run_error(toroid_context *context, const toroid_arguments *valid,
                             const char *routine, const toroid_arguments *invalid,
                             const char *message)
{
    for (int round = 0; round < 2; round++) {
        const bool is_invalid = round == 1 || rank == ranks - 1;
        const char *name = is_invalid ? routine : "gemv";
        const toroid_arguments *arguments = is_invalid ? invalid : valid;
        EXPECT_INVALID(toroid_run(context, name, arguments), message);
        toroid_request *request = nullptr;
        EXPECT_OK(toroid_run_async(context, name, arguments, &request));
        EXPECT_INVALID(toroid_wait(request), message);
    }
}

static void errors_of_routines_by_name_reach_all_ranks(void)
{
    toroid_context *context = create_grid_context(0, 0);
    const toroid_arguments valid =
        create_arguments(context, "gemv", TOROID_DOUBLE, TOROID_NO_TRANSPOSE);
    expect_run_error(context, &valid, "invert", &valid, "routine 'invert' is unknown");
    expect_run_error(context, &valid, nullptr, &valid, "NULL");
    expect_run_error(context, &valid, "gemv", nullptr, "arguments is NULL");
    toroid_arguments invalid = valid;
    invalid.size = sizeof invalid + 8;
    expect_run_error(context, &valid, "gemv", &invalid, "arguments->size is");
    invalid.size = 0;
    expect_run_error(context, &valid, "gemv", &invalid, "arguments->size is 0");
    invalid = valid;
    invalid.b = nullptr;
    expect_run_error(context, &valid, "gemv", &invalid, "x is NULL");
    invalid = valid;
    invalid.transpose_b = TOROID_TRANSPOSE;
    expect_run_error(context, &valid, "gemv", &invalid, "gemv does not transpose");
    invalid.transpose_b = 0;
    invalid.transpose_a = TOROID_TRANSPOSE;
    expect_run_error(context, &valid, "normal", &invalid, "arguments->transpose_a");
    expect_run_error(context, &valid, "gemv", &invalid, "x is 29x1");
    expect_run_error(context, &valid, "add", &valid, "op(A) is 37x29 but C is 37x1");
    /* These arguments are valid for both routines. */
    EXPECT_INVALID(toroid_run(context, rank == 0 ? "gemm" : "gemv", &valid), "same arguments");
    EXPECT_INVALID(toroid_run_async(context, "gemv", &valid, nullptr), "request is NULL");
    EXPECT_OK(toroid_run(context, "gemv", &valid));
    destroy_arguments(&valid);
    toroid_context_destroy(context);
}

static void check_property_bounds(const char *routine)
{
    for (toroid_routine_property property = 0; property <= TOROID_ROUTINE_STRUCTURE; property++) {
        const bool is_list = property == TOROID_ROUTINE_TERM || property == TOROID_ROUTINE_METHOD;
        EXPECT(has_property(routine, property, -1, nullptr));
        EXPECT(has_property(routine, property, INT_MIN, nullptr));
        EXPECT(has_property(routine, property, INT_MAX, nullptr));
        /* No entry follows the end of a list. */
        bool has_ended = false;
        for (int index = is_list ? 0 : OPERAND_COUNT; index <= TOROID_MAX_METHODS; index++) {
            const bool is_absent = has_property(routine, property, index, nullptr);
            EXPECT(is_absent || (!has_ended && is_list));
            has_ended = is_absent;
        }
    }
    EXPECT(has_property(routine, (toroid_routine_property)99, 0, nullptr));
}

static void routine_properties_are_bounded(void)
{
    int count = 0;
    for (const char *routine; (routine = toroid_get_routine_name(count)) != nullptr; count++) {
        check_property_bounds(routine);
        EXPECT(!has_property(routine, TOROID_ROUTINE_SHAPE, C, nullptr));
        EXPECT(!has_property(routine, TOROID_ROUTINE_TERM, 0, nullptr));
        EXPECT(!has_property(routine, TOROID_ROUTINE_METHOD, 0, nullptr));
    }
    EXPECT(count >= 5 + LEVEL3_COUNT && toroid_get_routine_name(count + 1) == nullptr);
    EXPECT(toroid_get_routine_name(-1) == nullptr && toroid_get_routine_name(INT_MAX) == nullptr);
    EXPECT(has_property("invert", TOROID_ROUTINE_OPERAND, C, nullptr));
    EXPECT(has_property(nullptr, TOROID_ROUTINE_OPERAND, C, nullptr));
    EXPECT(has_property("gemv", TOROID_ROUTINE_OPERAND, C, "y"));
    EXPECT(has_property("scale", TOROID_ROUTINE_OPERAND, A, nullptr));
    EXPECT(has_property("gemv", TOROID_ROUTINE_SHAPE, B, "k1"));
    EXPECT(has_property("gemm", TOROID_ROUTINE_TRANSPOSE, B, "transpose_b"));
    EXPECT(has_property("gemv", TOROID_ROUTINE_TRANSPOSE, B, nullptr));
    EXPECT(has_property("normal", TOROID_ROUTINE_TERM, 0, "AA'B"));
    EXPECT(has_property("gemm", TOROID_ROUTINE_METHOD, 0, "summa"));
    EXPECT(has_property("gemm", TOROID_ROUTINE_STRUCTURE, A, nullptr));
    EXPECT(has_property("symm", TOROID_ROUTINE_STRUCTURE, A, "symmetric"));
    EXPECT(has_property("her2k", TOROID_ROUTINE_STRUCTURE, C, "hermitian"));
    EXPECT(has_property("trsm", TOROID_ROUTINE_STRUCTURE, A, "triangular"));
    EXPECT(has_property("tradd", TOROID_ROUTINE_STRUCTURE, C, "trapezoidal"));
    EXPECT(has_property("trsm", TOROID_ROUTINE_OPERAND, C, "B"));
    EXPECT(has_property("trsm", TOROID_ROUTINE_TERM, 0, "alpha A~C"));
}

static bool is_close(double actual, double expected)
{
    return fabs(actual - expected) <= 1e-7 * expected;
}

static bool is_all_nan(toroid_cost cost)
{
    return isnan(cost.flops) && isnan(cost.arithmetic_seconds) && isnan(cost.memory_seconds);
}

static void estimates_follow_the_model(void)
{
    const toroid_cost gemm = toroid_estimate("gemm", TOROID_DOUBLE, 500, 250, 400);
    EXPECT(gemm.flops == 1e8 && gemm.memory_seconds > 0);
    const toroid_cost single = toroid_estimate("gemm", TOROID_FLOAT, 500, 250, 400);
    EXPECT(single.flops == 1e8 && is_close(single.arithmetic_seconds, gemm.arithmetic_seconds / 2));
    EXPECT(is_close(single.memory_seconds, gemm.memory_seconds / 2));
    EXPECT(toroid_estimate("gemm", TOROID_COMPLEX_DOUBLE, 500, 250, 400).flops == 4e8);
    EXPECT(toroid_estimate("gemm", TOROID_DOUBLE, 0, 250, 400).flops == 0);
    EXPECT(toroid_estimate("gemm", TOROID_DOUBLE, 1 << 30, 1 << 30, 1 << 30).flops == 0x1p91);
    EXPECT(toroid_estimate("normal", TOROID_DOUBLE, 500, 1, 400).flops == 8e5);
    const toroid_cost add = toroid_estimate("add", TOROID_DOUBLE, 256, 128, 1);
    EXPECT(add.flops == 0 && add.arithmetic_seconds == 0);
    EXPECT(is_all_nan(toroid_estimate("invert", TOROID_DOUBLE, 1, 1, 1)));
    EXPECT(is_all_nan(toroid_estimate(nullptr, TOROID_DOUBLE, 1, 1, 1)));
    EXPECT(is_all_nan(toroid_estimate("gemm", (toroid_precision)'x', 1, 1, 1)));
    /* If these change, so must the thresholds in frontends/scalapack/dispatch_policy.c. */
    EXPECT(is_close(gemm.arithmetic_seconds, 1.6666666e-3));
    EXPECT(is_close(add.memory_seconds, 2.1845333e-5));
    EXPECT(is_close(toroid_estimate("gemv", TOROID_DOUBLE, 2048, 1, 2048).memory_seconds,
                    1.1184810e-3));
}

static toroid_status plan_gemm(const toroid_options *options, const char *settings,
                               toroid_plan *plan)
{
    const toroid_layout layout = {.rows = 200, .columns = 200};
    const toroid_question question = {.ranks = ranks,
                                      .options = *options,
                                      .transpose_a = TOROID_NO_TRANSPOSE,
                                      .transpose_b = TOROID_NO_TRANSPOSE,
                                      .a = layout,
                                      .b = layout,
                                      .c = layout};
    toroid_offer offers[TOROID_MAX_METHODS] = {};
    int count = 0;
    const toroid_status status = toroid_plan_routine("gemm", &question, settings, offers, &count);
    *plan = offers[0].plan;
    return status;
}

static void check_settings(const char *settings, const char *method, int64_t panel)
{
    const toroid_options options = {.method = "stationary-a", .panel = 8};
    toroid_plan plan;
    EXPECT_OK(plan_gemm(&options, settings, &plan));
    EXPECT(strcmp(plan.method, method) == 0 && plan.panel == panel);
    toroid_context *context = nullptr;
    EXPECT_OK(toroid_context_create_with(MPI_COMM_WORLD, &options, settings, &context));
    const toroid_arguments arguments =
        create_arguments(context, "gemm", TOROID_DOUBLE, TOROID_NO_TRANSPOSE);
    EXPECT_OK(toroid_run(context, "gemm", &arguments));
    plan = toroid_latest_plan(context);
    EXPECT(strcmp(plan.method, method) == 0 && plan.panel == panel);
    destroy_arguments(&arguments);
    toroid_context_destroy(context);
}

static void settings_override_options(void)
{
    check_settings(nullptr, "stationary-a", 8);
    check_settings("", "stationary-a", 8);
    check_settings("panel=4", "stationary-a", 4);
    check_settings("method=summa,", "summa", 8);
    check_settings(" method = summa , panel = 4 , ", "summa", 4);
    check_settings("panel=2,panel=4", "stationary-a", 4);
    check_settings("memory_limit=1e9,rank_gflops=2.5,link_gbytes=0.5,latency_us=1,message_bytes="
                   "4096,lookahead=2",
                   "stationary-a", 8);
    /* Ranks must agree on the values, and not on their spelling. */
    check_settings(rank == 0 ? "panel=4,method=summa" : "method=summa, panel=4.0", "summa", 4);
}

/* Returns the step count of a transposition, whose slots on one host are sized by the cache. */
static int64_t count_transpose_steps(const char *settings)
{
    const toroid_layout layout = {.rows = 1000, .columns = 1000};
    toroid_context *context = nullptr;
    toroid_matrix *a = nullptr;
    toroid_matrix *c = nullptr;
    EXPECT_OK(toroid_context_create_with(MPI_COMM_WORLD, nullptr, settings, &context));
    EXPECT_OK(toroid_matrix_create(context, &layout, &a));
    EXPECT_OK(toroid_matrix_create(context, &layout, &c));
    EXPECT_OK(toroid_add(context, 'T', ONE, a, ZERO, c));
    const int64_t step_count = toroid_latest_plan(context).steps;
    toroid_matrix_destroy(a);
    toroid_matrix_destroy(c);
    toroid_context_destroy(context);
    return step_count;
}

static void cache_bytes_sizes_the_steps(void)
{
    EXPECT(count_transpose_steps("cache_bytes=65536") >
           count_transpose_steps("cache_bytes=8388608"));
    EXPECT(count_transpose_steps("cache_bytes=0") == count_transpose_steps(nullptr));
    toroid_context *context = nullptr;
    EXPECT_INVALID(toroid_context_create_with(
                       MPI_COMM_WORLD, nullptr,
                       rank == 0 ? "cache_bytes=65536" : "cache_bytes=131072", &context),
                   "same arguments");
}

static void expect_settings_error(const char *settings, const char *message)
{
    EXPECT_INVALID(plan_gemm(&(toroid_options){}, settings, &(toroid_plan){}), message);
    for (int round = 0; round < 2; round++) {
        const char *local = round == 1 || rank == ranks - 1 ? settings : nullptr;
        toroid_context *context = nullptr;
        EXPECT_INVALID(toroid_context_create_with(MPI_COMM_WORLD, nullptr, local, &context),
                       message);
        EXPECT(context == nullptr);
    }
}

static void invalid_settings_are_rejected(void)
{
    expect_settings_error("panel=4,colour=red", "'colour=red'; expected KEY=VALUE with a key");
    expect_settings_error("panel", "'panel'; expected KEY=VALUE");
    expect_settings_error("panel=,lookahead=2", "'panel='; expected KEY=VALUE");
    expect_settings_error("panel=4 lookahead=2", "'panel=4 lookahead=2'; expected KEY=VALUE");
    expect_settings_error("panel=1.5", "panel=1.5; expected an integer");
    expect_settings_error("panel=-1", "panel is -1");
    expect_settings_error("cache_bytes=-1", "cache_bytes is -1");
    expect_settings_error("lookahead=4294967297", "lookahead=4294967297; expected an integer in");
    expect_settings_error("memory_limit=1e19", "memory_limit=1e19; expected an integer in");
    expect_settings_error("rank_gflops=1e999", "rank_gflops is inf");
    expect_settings_error("panel=nan", "panel=nan; expected an integer");
    expect_settings_error("latency_us=nan", "latency_us is nan");
    expect_settings_error("link_gbytes=fast", "link_gbytes=fast; expected a number");
    expect_settings_error("method=magic", "method 'magic' is unknown");
    for (int length = 60; length <= 6000; length *= 10) {
        char overlong[6100];
        snprintf(overlong, sizeof overlong, "panel=%0*d", length, 4);
        expect_settings_error(overlong, "settings has 'panel=000");
    }
    toroid_context *context = nullptr;
    EXPECT_INVALID(toroid_context_create_with(MPI_COMM_WORLD, nullptr,
                                              rank == 0 ? "panel=4" : "panel=8", &context),
                   "same arguments");
    toroid_offer offers[TOROID_MAX_METHODS];
    EXPECT_INVALID(
        toroid_plan_routine("invert", &(toroid_question){.ranks = 1}, nullptr, offers, &(int){}),
        "routine 'invert' is unknown");
}

const struct test_case routine_table_cases[] = {
    CASE(routines_by_name_match_typed_functions),
    CASE(arguments_of_release_0_5_are_accepted),
    CASE(planned_variants_match_calls),
    CASE(cache_bytes_sizes_the_steps),
    CASE(errors_of_routines_by_name_reach_all_ranks),
    CASE(routine_properties_are_bounded),
    CASE(estimates_follow_the_model),
    CASE(settings_override_options),
    CASE(invalid_settings_are_rejected),
    {},
};
