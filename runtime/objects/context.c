/* Begins the collective calls on a context. */
#include "runtime/objects/context.h"

#include <stdlib.h>

#include "runtime/platform/runtime_state.h"

struct context_list live_contexts;

static toroid_status begin_function(toroid_context *context, const char *function)
{
    if (context->communicator == MPI_COMM_NULL) {
        return fail_state("the context was destroyed");
    }
    context->function = function;
    return runtime_check_started();
}

toroid_status context_report_null(toroid_context *fallback, const char *function, const char *name)
{
    toroid_context *only = runtime.contexts == 1 ? LIST_FIRST(&live_contexts) : nullptr;
    toroid_context *context = fallback != nullptr ? fallback : only;
    if (context == nullptr || begin_function(context, function) != TOROID_SUCCESS) {
        return fail_argument("%s is NULL", name);
    }
    return context_agree(context, fail_argument("%s is NULL on rank %d", name, context->rank), 0);
}

toroid_status context_enter(toroid_context *context, toroid_context *fallback, const char *function)
{
    return context != nullptr ? begin_function(context, function)
                              : context_report_null(fallback, function, "context");
}

toroid_status context_vote(toroid_context *context, toroid_status status, uint64_t digest)
{
    struct agreement agreement;
    agreement_begin(&agreement, context->communicator,
                    (struct vote){context->function, status, .digest = digest});
    agreement_wait(&agreement, nullptr);
    /* If other ranks were in an operation, the tags of later ones must still match theirs. */
    context->calls += agreement.result.is_operation;
    return agreement_get_status(&agreement);
}

toroid_status context_make_grid(const toroid_context *context, int rows, int columns,
                                struct grid *grid)
{
    if (rows == 0 && columns == 0) {
        *grid = context->grid;
        return TOROID_SUCCESS;
    }
    if (rows < 1 || columns < 1 || (int64_t)rows * columns != context->size) {
        return fail_argument("grid %dx%d does not fit %d rank%s", rows, columns, context->size,
                             context->size == 1 ? "" : "s");
    }
    *grid = rows == context->grid.size[ROWS] ? context->grid : grid_make_2d(rows, columns);
    return TOROID_SUCCESS;
}

void context_free_rank_maps(toroid_context *context)
{
    while (context->rank_maps != nullptr) {
        struct rank_map_entry *entry = context->rank_maps;
        context->rank_maps = entry->next;
        free(entry);
    }
}

void context_release(toroid_context *context)
{
    if (context != nullptr && --context->references <= 0) {
        context_free_rank_maps(context);
        free(context->parent_ranks);
        free(context);
    }
}
