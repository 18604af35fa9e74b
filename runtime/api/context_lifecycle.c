/* Creates and destroys contexts. */
#include "runtime/api/context_lifecycle.h"

#include <limits.h>
#include <stdlib.h>

#include "algos/layout/integers.h"
#include "runtime/base/communicator.h"
#include "runtime/objects/options.h"
#include "runtime/platform/progress.h"
#include "runtime/platform/runtime_state.h"

static struct context_list closing_contexts;

static toroid_status find_parent_ranks(toroid_context *context, MPI_Comm communicator)
{
    context->parent_ranks = malloc((size_t)context->size * sizeof(int));
    if (context->parent_ranks == nullptr) {
        return fail_memory("out of memory for a context");
    }
    MPI_Group members = MPI_GROUP_NULL;
    MPI_Group parent = MPI_GROUP_NULL;
    MPI_Comm_group(communicator, &members);
    MPI_Comm_group(runtime.parent, &parent);
    toroid_status status = TOROID_SUCCESS;
    for (int rank = 0; rank < context->size && status == TOROID_SUCCESS; rank++) {
        MPI_Group_translate_ranks(members, 1, &rank, parent, &context->parent_ranks[rank]);
        if (context->parent_ranks[rank] == MPI_UNDEFINED) {
            status = fail_argument(
                "rank %d of the communicator is outside the parent of toroid_init", rank);
        }
    }
    MPI_Group_free(&members);
    MPI_Group_free(&parent);
    return status;
}

/* Collective: allocates the lowest id that is free on every member. */
static toroid_status allocate_id(toroid_context *context, MPI_Comm communicator)
{
    uint64_t used[CONTEXT_WORDS];
    MPI_Allreduce(runtime.context_ids, used, CONTEXT_WORDS, MPI_UINT64_T, MPI_BOR, communicator);
    for (int id = 0; id < runtime.tags.contexts; id++) {
        const uint64_t bit = UINT64_C(1) << id % 64;
        if ((used[id / 64] & bit) == 0) {
            runtime.context_ids[id / 64] |= bit;
            context->id = id;
            return TOROID_SUCCESS;
        }
    }
    return fail_state("at most %d contexts can exist at once%s", runtime.tags.contexts,
                      runtime.tags.contexts < MAX_CONTEXTS ? "; grant Toroid more tags" : "");
}

/* Collective: plans may depend only on parameters that are equal on all members. */
static void reduce_machine(toroid_context *context)
{
    const int64_t kibibytes = min64(runtime.devices.bytes >> 10, INT_MAX - 1);
    const int device_kibibytes = runtime.devices.backend != nullptr ? (int)kibibytes : INT_MAX;
    int maxima[] = {runtime.machine.workers, runtime.host,
                    -runtime.host,           runtime.next_context_serial,
                    -device_kibibytes,       -runtime.processor.l2.kibibytes};
    MPI_Allreduce(MPI_IN_PLACE, maxima, 6, MPI_INT, MPI_MAX, context->communicator);
    context->planner_options.machine.workers = maxima[0];
    context->planner_options.machine.one_host = maxima[1] == -maxima[2];
    context->planner_options.machine.device_bytes = -maxima[4] < INT_MAX ? -1024.0 * maxima[4] : 0;
    if (context->planner_options.machine.cache_bytes == 0) {
        context->planner_options.machine.cache_bytes = -1024.0 * maxima[5];
    }
    context->serial = maxima[3];
    runtime.next_context_serial = (maxima[3] + 1) % INT_MAX;
}

static toroid_status init_context(toroid_context *context, MPI_Comm communicator,
                                  const toroid_options *options, const char *settings)
{
    MPI_Comm_rank(communicator, &context->rank);
    MPI_Comm_size(communicator, &context->size);
    const toroid_status status = options_parse(context, options, settings);
    return status != TOROID_SUCCESS ? status : find_parent_ranks(context, communicator);
}

toroid_status toroid_context_create(MPI_Comm communicator, const toroid_options *options,
                                    toroid_context **context)
{
    return toroid_context_create_with(communicator, options, nullptr, context);
}

toroid_status toroid_context_create_with(MPI_Comm communicator, const toroid_options *options,
                                         const char *settings, toroid_context **context)
{
    if (context != nullptr) {
        *context = nullptr;
    }
    MPI_Comm copy = MPI_COMM_NULL;
    toroid_status status = runtime_check_started();
    status = status != TOROID_SUCCESS ? status
                                      : communicator_duplicate(communicator, "communicator", &copy);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    toroid_context *created = calloc(1, sizeof *created);
    status = context == nullptr ? fail_argument("context is NULL")
                                : check_allocated(created, "a context");
    status = status != TOROID_SUCCESS ? status : init_context(created, copy, options, settings);
    status = agree(copy, status, status == TOROID_SUCCESS ? options_compute_digest(created) : 0);
    status = status != TOROID_SUCCESS ? status : allocate_id(created, copy);
    if (status != TOROID_SUCCESS) {
        MPI_Comm_free(&copy);
        context_release(created);
        return status;
    }
    created->references = 1;
    created->communicator = copy;
    reduce_machine(created);
    LIST_INSERT_HEAD(&live_contexts, created, links);
    runtime.contexts++;
    *context = created;
    return TOROID_SUCCESS;
}

static void vote_to_close(toroid_context *context)
{
    agreement_begin(&context->closing, context->closing_communicator,
                    (struct vote){.function = "toroid_context_destroy"});
}

bool contexts_advance_closing(void)
{
    for (toroid_context *context = LIST_FIRST(&closing_contexts), *next; context != nullptr;
         context = next) {
        next = LIST_NEXT(context, links);
        if (!agreement_test(&context->closing)) {
            continue;
        }
        if (context->closing.result.status != TOROID_SUCCESS) {
            vote_to_close(context);
        } else {
            MPI_Comm_free(&context->closing_communicator);
            LIST_REMOVE(context, links);
            context_release(context);
        }
    }
    return LIST_EMPTY(&closing_contexts);
}

/* It does not wait for the other ranks, since programs free BLACS grids in any order. */
void toroid_context_destroy(toroid_context *context)
{
    if (context == nullptr || context->communicator == MPI_COMM_NULL) {
        return;
    }
    progress_drain(context, 0);
    context->closing_communicator = context->communicator;
    context->communicator = MPI_COMM_NULL;
    runtime.context_ids[context->id / 64] &= ~(UINT64_C(1) << context->id % 64);
    runtime.contexts--;
    LIST_REMOVE(context, links);
    if (is_mpi_finalized()) {
        context_release(context);
        return;
    }
    LIST_INSERT_HEAD(&closing_contexts, context, links);
    vote_to_close(context);
    contexts_advance_closing();
}

void toroid_context_set_overlap(toroid_context *context, bool overlap)
{
    if (context != nullptr) {
        context->without_overlap = !overlap;
    }
}

toroid_plan toroid_latest_plan(const toroid_context *context)
{
    return context != nullptr ? context->latest_plan : (toroid_plan){0};
}
