/* Reduces every rank's status, message and argument digest in one collective. */
#include "runtime/base/agreement.h"

#include <stdio.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/communicator.h"

static MPI_Datatype result_type;
static MPI_Op merge_operation;

static void merge_results(void *incoming, void *accumulated, int *, MPI_Datatype *)
{
    const struct agreed_status *other = incoming;
    struct agreed_status *result = accumulated;
    result->differs |= other->differs || result->digest != other->digest;
    result->needs_tasks |= other->needs_tasks;
    result->needs_messages |= other->needs_messages;
    result->is_operation |= other->is_operation;
    if (strcmp(other->functions[0], result->functions[0]) < 0) {
        memcpy(result->functions[0], other->functions[0], FUNCTION_NAME_SIZE);
    }
    if (strcmp(other->functions[1], result->functions[1]) > 0) {
        memcpy(result->functions[1], other->functions[1], FUNCTION_NAME_SIZE);
    }
    if (other->status != TOROID_SUCCESS &&
        (result->status == TOROID_SUCCESS || other->rank < result->rank)) {
        result->status = other->status;
        result->rank = other->rank;
        memcpy(result->message, other->message, MESSAGE_SIZE);
    }
}

toroid_status agreement_start(void)
{
    int error = MPI_Type_contiguous(sizeof(struct agreed_status), MPI_BYTE, &result_type);
    error = error != MPI_SUCCESS ? error : MPI_Type_commit(&result_type);
    error = error != MPI_SUCCESS ? error : MPI_Op_create(merge_results, true, &merge_operation);
    return check_mpi_error(error, "creating an MPI reduction");
}

void agreement_stop(void)
{
    MPI_Op_free(&merge_operation);
    MPI_Type_free(&result_type);
}

uint64_t digest_add(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        digest = (digest ^ ((const unsigned char *)bytes)[i] ^ 0x100U) * 0x100000001B3U;
    }
    return digest;
}

void agreement_begin(struct agreement *agreement, MPI_Comm communicator, struct vote vote)
{
    struct agreed_status *result = &agreement->result;
    *result = (struct agreed_status){.digest = vote.digest,
                                     .status = vote.status,
                                     .needs_tasks = vote.needs_tasks,
                                     .needs_messages = vote.needs_messages,
                                     .is_operation = vote.is_operation};
    for (int i = 0; i < 2 && vote.function != nullptr; i++) {
        strncpy(result->functions[i], vote.function, FUNCTION_NAME_SIZE - 1);
    }
    MPI_Comm_rank(communicator, &result->rank);
    if (vote.status != TOROID_SUCCESS) {
        snprintf(result->message, sizeof result->message, "%s", toroid_error_message());
    }
    MPI_Iallreduce(MPI_IN_PLACE, result, 1, result_type, merge_operation, communicator,
                   &agreement->request);
}

bool agreement_test(struct agreement *agreement)
{
    int done = 0;
    MPI_Test(&agreement->request, &done, MPI_STATUS_IGNORE);
    struct agreed_status *result = &agreement->result;
    if (!done || result->status != TOROID_SUCCESS) {
        return done;
    }
    if (strcmp(result->functions[0], result->functions[1]) != 0) {
        result->status = TOROID_ERROR_ARGUMENT;
        snprintf(result->message, MESSAGE_SIZE, "some ranks called %s and others %s",
                 result->functions[0], result->functions[1]);
    } else if (result->differs) {
        result->status = TOROID_ERROR_ARGUMENT;
        snprintf(result->message, MESSAGE_SIZE,
                 "the ranks did not all make this call with the same arguments");
    }
    return done;
}

void agreement_wait(struct agreement *agreement, bool (*poll)(void))
{
    for (const double start = clock_get_seconds(); !agreement_test(agreement);) {
        if (poll != nullptr) {
            poll();
        }
        clock_sleep(clock_get_backoff(clock_get_seconds() - start));
    }
}

toroid_status agreement_get_status(const struct agreement *agreement)
{
    const struct agreed_status *result = &agreement->result;
    if (result->status != TOROID_SUCCESS) {
        set_message("%s", result->message);
    }
    return (toroid_status)result->status;
}

toroid_status agree_on(MPI_Comm communicator, struct vote vote)
{
    struct agreement agreement;
    agreement_begin(&agreement, communicator, vote);
    agreement_wait(&agreement, nullptr);
    return agreement_get_status(&agreement);
}
