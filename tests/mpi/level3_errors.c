/* An invalid Level-3 call fails on all ranks with one message, and modifies nothing. */
#include <stdio.h>
#include <string.h>

#include "tests/mpi/level3_reference.h"

static void expect_same_message_on_all_ranks(void)
{
    char message[400];
    snprintf(message, sizeof message, "%s", toroid_error_message());
    MPI_Bcast(message, sizeof message, MPI_CHAR, 0, MPI_COMM_WORLD);
    EXPECT(strcmp(message, toroid_error_message()) == 0);
}

/* The last rank makes the invalid call and the others the valid one, blocking and asynchronously.
 */
static void expect_rejection(const struct level3_call *valid, const struct level3_call *invalid,
                             const char *substring)
{
    const struct level3_call *call = rank == ranks - 1 ? invalid : valid;
    level3_describe(invalid, 0);
    EXPECT_INVALID(level3_submit(call, nullptr), substring);
    expect_same_message_on_all_ranks();
    toroid_request *request = nullptr;
    EXPECT_OK(level3_submit(call, &request));
    EXPECT_INVALID(toroid_wait(request), substring);
    reference_check(valid->c);
}

#define EXPECT_REJECTION(valid, field, value, substring)                                           \
    do {                                                                                           \
        struct level3_call invalid = *(valid);                                                     \
        invalid.field = (value);                                                                   \
        expect_rejection(valid, &invalid, substring);                                              \
    } while (false)

static void check_invalid_flags(const struct level3_call *valid)
{
    const enum level3_routine routine = valid->routine;
    EXPECT_REJECTION(valid, uplo, 'G', "uplo is 'G'");
    EXPECT_REJECTION(valid, uplo, 0, "uplo is 0; it must be 'L' or 'U'");
    EXPECT_REJECTION(valid, uplo, 'U', "same arguments");
    if (routine != SYMM && routine != HEMM) {
        EXPECT_REJECTION(valid, transpose, 7, "transpose is 7");
        EXPECT_REJECTION(valid, transpose, routine == HERK || routine == HER2K ? 'C' : 'T',
                         "same arguments");
    }
    if (is_rank_update(routine)) {
        const bool is_hermitian = routine == HERK || routine == HER2K;
        EXPECT_REJECTION(valid, transpose, is_hermitian ? 'T' : 'C',
                         is_hermitian ? "takes 'N' or 'C'" : "takes 'N' or 'T'");
    } else if (routine != TRADD) {
        EXPECT_REJECTION(valid, side, 7, "side is 7; it must be 'L' or 'R'");
        EXPECT_REJECTION(valid, side, 'R', "same arguments");
    }
    if (is_triangular(routine)) {
        EXPECT_REJECTION(valid, diag, 7, "diag is 7; it must be 'N' or 'U'");
        EXPECT_REJECTION(valid, diag, 'U', "same arguments");
    }
    if (routine == HERK) {
        EXPECT_REJECTION(valid, alpha, 1 + I, "alpha is 1+1i");
    }
    if (routine == HERK || routine == HER2K) {
        EXPECT_REJECTION(valid, beta, 1 + I, "beta is 1+1i");
    }
    EXPECT_REJECTION(valid, routine, (routine + 1) % LEVEL3_COUNT, "some ranks called toroid_");
}

static void check_invalid_matrices(const struct level3_call *valid,
                                   const struct reference_matrix *parent,
                                   struct reference_matrix *single)
{
    const enum level3_routine routine = valid->routine;
    struct reference_matrix missing = {.context = valid->c->context};
    struct reference_matrix short_a = reference_create_view(valid->a, 0, 0, 5, 6);
    struct reference_matrix small_a = reference_create_view(valid->a, 0, 0, 5, 5);
    struct reference_matrix short_c = reference_create_view(valid->c, 0, 0, 5, 6);
    struct reference_matrix shifted_c = reference_create_view(parent, 5, 5, 6, 6);
    EXPECT_REJECTION(valid, a, &missing, "A is NULL");
    EXPECT_REJECTION(valid, c, &missing, is_triangular(routine) ? "B is NULL" : "C is NULL");
    EXPECT_REJECTION(valid, a, single, "A has precision 'c'");
    EXPECT_REJECTION(valid, a, &short_a, is_rank_update(routine) ? " is 5x" : " is 5x6");
    EXPECT_REJECTION(valid, a, &small_a, " is 5x5");
    EXPECT_REJECTION(valid, c, &short_c, is_triangular(routine) ? "B is 5x6" : "C is 5x6");
    EXPECT_REJECTION(valid, a, &shifted_c,
                     is_triangular(routine) ? "A overlaps B" : "A overlaps C");
    if (routine != TRADD) {
        EXPECT_REJECTION(valid, a, valid->c, "A overlaps ");
    }
    if (toroid_get_routine_property(LEVEL3_NAMES[routine], TOROID_ROUTINE_OPERAND, 1) != nullptr) {
        EXPECT_REJECTION(valid, b, &missing, "B is NULL");
        EXPECT_REJECTION(valid, b, &short_a, " is 5x6");
        EXPECT_REJECTION(valid, b, &shifted_c, "B overlaps C");
    }
    reference_destroy(&short_a);
    reference_destroy(&small_a);
    reference_destroy(&short_c);
    reference_destroy(&shifted_c);
}

static void invalid_level3_arguments_are_rejected(void)
{
    uint64_t rng = 1;
    toroid_context *context = create_grid_context(0, 0);
    struct reference_matrix a =
        reference_create(context, (toroid_layout){'z', 6, 6, 2, .block_columns = 2}, 0, &rng);
    struct reference_matrix single =
        reference_create(context, (toroid_layout){'c', 6, .columns = 6}, 0, &rng);
    struct reference_matrix parent =
        reference_create(context, (toroid_layout){'z', 11, 11, 2, .block_columns = 2}, 0, &rng);
    struct reference_matrix c = reference_create_view(&parent, 0, 0, 6, 6);
    for (enum level3_routine routine = 0; routine < LEVEL3_COUNT; routine++) {
        struct level3_call valid = {routine, 'z', 'L', 'L', 'N', 'N', 1, 1, &a, &a, &c};
        check_invalid_flags(&valid);
        check_invalid_matrices(&valid, &parent, &single);
        /* The context remains usable. A unit diagonal keeps trsm exact. */
        valid.diag = 'U';
        level3_apply(&valid, nullptr);
        reference_check(&parent);
    }
    reference_destroy(&c);
    reference_destroy(&parent);
    reference_destroy(&single);
    reference_destroy(&a);
    toroid_context_destroy(context);
}

const struct test_case level3_error_cases[] = {
    CASE(invalid_level3_arguments_are_rejected),
    {},
};
