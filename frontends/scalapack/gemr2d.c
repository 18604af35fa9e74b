/* p?gemr2d, whose source and target grids may be any subsets of a third grid. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/scalapack/blacs.h"
#include "frontends/scalapack/descriptor.h"
#include "frontends/scalapack/pblas_routine.h"

/* One rank's view of a matrix argument. Outside the matrix's grid, only position is set. */
struct local_descriptor {
    int position; /* row-major, or -1 */
    struct {
        int grid[2], offset[2], descriptor[9];
    } shared;
};

struct rank_descriptors {
    int rank; /* in the context */
    struct local_descriptor descriptors[2];
};

struct gemr2d_call {
    toroid_precision precision;
    int m, n;
    struct submatrix operands[2];
    struct grid parent_grid;
};

static struct local_descriptor make_local_descriptor(const struct submatrix *operand)
{
    const struct grid grid = get_grid_info(operand->descriptor[DESCRIPTOR_CONTEXT]);
    struct local_descriptor local = {.position = grid.position};
    if (grid.position >= 0) {
        memcpy(local.shared.grid, grid.size, sizeof grid.size);
        local.shared.offset[0] = (int)operand->window.row;
        local.shared.offset[1] = (int)operand->window.column;
        /* DTYPE is ignored, and CTXT and LLD differ between ranks. */
        local.shared.descriptor[0] = 1;
        memcpy(local.shared.descriptor + 2, operand->descriptor + 2, 6 * sizeof(int));
    }
    return local;
}

/* Sets an operand's window, layout and rank map (`ranks`). Returns NULL or a fallback reason. */
static const char *merge_descriptors(struct gemr2d_call *call, int index,
                                     const struct rank_descriptors *gathered, int *ranks)
{
    const int count = call->parent_grid.size[0] * call->parent_grid.size[1];
    const struct local_descriptor *first = nullptr;
    int member_count = 0;
    for (const struct rank_descriptors *entry = gathered; entry < gathered + count; entry++) {
        const struct local_descriptor *local = &entry->descriptors[index];
        if (local->position >= 0) {
            first = first != nullptr ? first : local;
            if (local->position >= count ||
                memcmp(&local->shared, &first->shared, sizeof local->shared) != 0) {
                return INVALID_ARGUMENT;
            }
            ranks[local->position] = entry->rank;
            member_count++;
        }
    }
    if (first == nullptr || member_count != first->shared.grid[0] * first->shared.grid[1]) {
        return INVALID_ARGUMENT;
    }
    struct submatrix *operand = &call->operands[index];
    const int ld = operand->descriptor[8];
    const struct grid grid = {.size = {first->shared.grid[0], first->shared.grid[1]}};
    operand->descriptor = first->shared.descriptor;
    operand->window =
        (toroid_window){first->shared.offset[0], first->shared.offset[1], call->m, call->n};
    const char *reason = submatrix_read(operand, &grid, call->precision);
    operand->layout.grid_rows = grid.size[0];
    operand->layout.grid_columns = grid.size[1];
    operand->layout.ranks = ranks;
    operand->ld = ld;
    return reason;
}

static const char *copy_submatrix(const struct gemr2d_call *call, toroid_context *context)
{
    toroid_matrix *matrices[2] = {nullptr, nullptr};
    toroid_status status = TOROID_SUCCESS;
    for (int index = 0; index < 2 && status == TOROID_SUCCESS; index++) {
        const struct submatrix *operand = &call->operands[index];
        status = toroid_matrix_wrap_window(context, &operand->layout, (void *)operand->data,
                                           operand->ld, operand->window, &matrices[index]);
    }
    if (status == TOROID_SUCCESS) {
        status = toroid_add(context, TOROID_NO_TRANSPOSE, toroid_real(1), matrices[0],
                            toroid_real(0), matrices[1]);
    }
    toroid_matrix_destroy(matrices[0]);
    toroid_matrix_destroy(matrices[1]);
    return status != TOROID_SUCCESS ? toroid_error_message() : nullptr;
}

static const char *allgather_and_copy(struct gemr2d_call *call, const struct attachment *attachment)
{
    const int count = call->parent_grid.size[0] * call->parent_grid.size[1];
    struct rank_descriptors local = {
        attachment->rank,
        {make_local_descriptor(&call->operands[0]), make_local_descriptor(&call->operands[1])}};
    struct rank_descriptors *gathered = calloc((size_t)count, sizeof *gathered + 2 * sizeof(int));
    int allocated = gathered != nullptr;
    abort_on_mpi_error(
        MPI_Allreduce(MPI_IN_PLACE, &allocated, 1, MPI_INT, MPI_LAND, attachment->communicator));
    const char *reason = "a rank is out of memory";
    if (allocated && gathered != nullptr) {
        int *ranks = (int *)(gathered + count);
        abort_on_mpi_error(MPI_Allgather(&local, sizeof local, MPI_BYTE, gathered, sizeof local,
                                         MPI_BYTE, attachment->communicator));
        reason = merge_descriptors(call, 0, gathered, ranks);
        reason = reason != nullptr ? reason : merge_descriptors(call, 1, gathered, ranks + count);
    }
    reason = reason != nullptr ? reason : copy_submatrix(call, attachment->context);
    free(gathered);
    return reason;
}

static struct dispatch_result try_handle_call(struct gemr2d_call *call,
                                              const struct dispatch_policy *policy)
{
    const char *reason = interposer.disabled_reason;
    if (reason == nullptr && (call->parent_grid.position < 0 || call->m < 0 || call->n < 0)) {
        reason = INVALID_ARGUMENT;
    } else if (reason == nullptr && (call->m == 0 || call->n == 0)) {
        /* ScaLAPACK returns immediately, so some ranks may not make this call. */
        reason = "it is empty";
    } else if (reason == nullptr) {
        reason = get_fallback_reason(policy, (struct call_shape){.m = call->m, .n = call->n},
                                     call->parent_grid.size[0] * call->parent_grid.size[1]);
    }
    if (reason != nullptr) {
        return (struct dispatch_result){reason, nullptr};
    }
    const struct attachment *attachment = grid_get_attachment(&call->parent_grid);
    return attachment != nullptr
               ? (struct dispatch_result){allgather_and_copy(call, attachment), attachment->context}
               : (struct dispatch_result){toroid_error_message(), nullptr};
}

static void dispatch_gemr2d(struct pblas_routine *routine, GEMR2D_PARAMETERS(int))
{
    pblas_routine_init(routine);
    start_call_timer();
    struct gemr2d_call call = {
        routine->symbol.precision,
        m,
        n,
        {make_submatrix(a, ia, ja, descriptor_a), make_submatrix(c, ic, jc, descriptor_c)},
        get_grid_info(context)};
    const struct dispatch_result result = try_handle_call(&call, &routine->policy);
    if (get_log_mode() == LOG_CALLS) {
        char extents[24];
        snprintf(extents, sizeof extents, "%dx%d", m, n);
        log_dispatch(&routine->symbol, extents, context, result);
    }
    if (result.fallback_reason != nullptr) {
        ((redist_c_gemr2d *)get_original_function(&routine->symbol))(GEMR2D_ARGUMENTS);
    }
    stop_call_timer(&routine->symbol, result.fallback_reason == nullptr, 0);
}

void Cpsgemr2d(GEMR2D_PARAMETERS(int))
{
    static struct pblas_routine routine = {.symbol = {.name = __func__, .precision = TOROID_FLOAT},
                                           .name = "add"};
    dispatch_gemr2d(&routine, GEMR2D_ARGUMENTS);
}

void Cpdgemr2d(GEMR2D_PARAMETERS(int))
{
    static struct pblas_routine routine = {.symbol = {.name = __func__, .precision = TOROID_DOUBLE},
                                           .name = "add"};
    dispatch_gemr2d(&routine, GEMR2D_ARGUMENTS);
}

void Cpcgemr2d(GEMR2D_PARAMETERS(int))
{
    static struct pblas_routine routine = {
        .symbol = {.name = __func__, .precision = TOROID_COMPLEX_FLOAT}, .name = "add"};
    dispatch_gemr2d(&routine, GEMR2D_ARGUMENTS);
}

void Cpzgemr2d(GEMR2D_PARAMETERS(int))
{
    static struct pblas_routine routine = {
        .symbol = {.name = __func__, .precision = TOROID_COMPLEX_DOUBLE}, .name = "add"};
    dispatch_gemr2d(&routine, GEMR2D_ARGUMENTS);
}

/* ScaLAPACK's wrappers do the same, but may be bound to its C routines at link time. */
void psgemr2d_(GEMR2D_PARAMETERS(const int *))
{
    Cpsgemr2d(*m, *n, a, *ia, *ja, descriptor_a, c, *ic, *jc, descriptor_c, *context);
}

void pdgemr2d_(GEMR2D_PARAMETERS(const int *))
{
    Cpdgemr2d(*m, *n, a, *ia, *ja, descriptor_a, c, *ic, *jc, descriptor_c, *context);
}

void pcgemr2d_(GEMR2D_PARAMETERS(const int *))
{
    Cpcgemr2d(*m, *n, a, *ia, *ja, descriptor_a, c, *ic, *jc, descriptor_c, *context);
}

void pzgemr2d_(GEMR2D_PARAMETERS(const int *))
{
    Cpzgemr2d(*m, *n, a, *ia, *ja, descriptor_a, c, *ic, *jc, descriptor_c, *context);
}
