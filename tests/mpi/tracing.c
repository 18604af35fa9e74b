/* Traces through the C API. test_tracing.py reads what these cases write. */
#include <stdio.h>
#include <unistd.h>

#include "tests/mpi/harness.h"

static toroid_matrix *create_square_matrix(toroid_context *context, int64_t extent)
{
    toroid_matrix *matrix = nullptr;
    const toroid_layout layout = {
        .rows = extent, .columns = extent, .block_rows = 1, .block_columns = 1};
    EXPECT_OK(toroid_matrix_create(context, &layout, &matrix));
    return matrix;
}

static void repeat_transpose(toroid_context *context, int64_t extent, int repeat_count,
                             bool blocking)
{
    toroid_matrix *a = create_square_matrix(context, extent);
    toroid_matrix *c = create_square_matrix(context, extent);
    for (int i = 0; i < repeat_count; i++) {
        toroid_request *request = nullptr;
        EXPECT_OK(blocking ? toroid_add(context, 'T', toroid_real(1), a, toroid_real(0), c)
                           : toroid_add_async(context, 'T', toroid_real(1), a, toroid_real(0), c,
                                              &request));
        EXPECT(blocking || toroid_wait(request) == TOROID_SUCCESS);
    }
    toroid_matrix_destroy(a);
    toroid_matrix_destroy(c);
}

/* On four ranks. Each pair transposes twice, in contexts that reuse one number, in reverse order.
 */
static void traces_span_contexts(void)
{
    EXPECT_ERROR(toroid_trace_stop(), TOROID_ERROR_STATE, "no trace");
    EXPECT_ERROR(toroid_trace_start(nullptr), TOROID_ERROR_ARGUMENT, "NULL");
    EXPECT_ERROR(toroid_trace_start("absent/t.json"), TOROID_ERROR_FILE, "absent/t.json");
    EXPECT_OK(toroid_trace_start(rank == 0 ? "t.json" : nullptr));
    EXPECT_ERROR(toroid_trace_start("u.json"), TOROID_ERROR_STATE, "already");
    EXPECT(access("t.json", F_OK) != 0 && chdir("/") == 0);
    MPI_Comm pair = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, -rank, &pair);
    for (int blocking = 0; blocking < 2; blocking++) {
        toroid_context *context = nullptr;
        EXPECT_OK(toroid_context_create(pair, nullptr, &context));
        repeat_transpose(context, 8, 1, blocking);
        toroid_context_destroy(context);
    }
    MPI_Comm_free(&pair);
}

static void truncated_trace_keeps_first_events(void)
{
    toroid_context *context = nullptr;
    EXPECT_OK(
        toroid_context_create(MPI_COMM_WORLD, &(toroid_options){.message_bytes = 8}, &context));
    EXPECT_OK(toroid_trace_start("t.json"));
    repeat_transpose(context, 16, 4200, true);
    EXPECT_OK(toroid_trace_stop());
    toroid_context_destroy(context);
}

static void ranks_must_agree_on_overlap(void)
{
    toroid_context *context = create_grid_context(0, 0);
    toroid_matrix *a = create_square_matrix(context, 8);
    toroid_context_set_overlap(context, rank == 0);
    EXPECT_ERROR(toroid_add(context, 'T', toroid_real(1), a, toroid_real(0), a),
                 TOROID_ERROR_ARGUMENT, "same arguments");
    toroid_matrix_destroy(a);
    toroid_context_destroy(context);
}

static void next_hop_follows_torus_routing(void)
{
    const toroid_options torus = {.torus_dimensions = 2, .torus = {4, 5}};
    EXPECT(toroid_next_hop(&torus, 0, 13) == 5 && toroid_next_hop(&torus, 10, 13) == 14);
    EXPECT(toroid_next_hop(&torus, 3, 3) == -1 && toroid_next_hop(&torus, 0, 20) == -1);
    EXPECT(toroid_next_hop(nullptr, 0, 1) == -1);
}

const struct test_case tracing_cases[] = {CASE(traces_span_contexts),
                                          CASE(truncated_trace_keeps_first_events),
                                          CASE(ranks_must_agree_on_overlap),
                                          CASE(next_hop_follows_torus_routing),
                                          {0}};
