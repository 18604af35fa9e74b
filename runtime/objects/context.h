/* A set of ranks that run operations collectively. */
#ifndef RUNTIME_OBJECTS_CONTEXT_H
#define RUNTIME_OBJECTS_CONTEXT_H

#include <sys/queue.h>

#include "algos/planner/planner.h"
#include "runtime/base/agreement.h"

enum { PLAN_CACHE_SIZE = 16 };

struct plan_cache_entry {
    const struct method *preferred;
    struct candidate candidate;
};

struct rank_map_entry {
    struct rank_map rank_map;
    int rank_count;
    struct rank_map_entry *next;
    int tables[];
};

struct toroid_context {
    MPI_Comm communicator; /* a private copy, for the calling thread; null once destroyed */
    int rank, size;
    int *parent_ranks;
    int id;     /* selects the tags; unique among the live contexts of every member */
    int serial; /* unique among all contexts that any member has had */
    bool without_overlap;
    struct grid grid;
    struct planner_options planner_options;
    struct rank_map_entry *rank_maps;
    struct plan_cache_entry plan_cache[PLAN_CACHE_SIZE];
    int64_t plan_insertions;
    int64_t calls, matrix_serial;
    const char *function; /* the public one that was entered last */
    LIST_ENTRY(toroid_context) links;
    /* From toroid_context_destroy until all ranks are known to have called it. */
    MPI_Comm closing_communicator;
    struct agreement closing;
    int references; /* the user's, and one for each matrix's storage */
    toroid_plan latest_plan;
};

extern LIST_HEAD(context_list, toroid_context) live_contexts;

/* Fails the collective `function` since its parameter `name` is NULL. The other ranks are notified
 * through `fallback` or, if that is NULL, through this rank's only context. */
toroid_status context_report_null(toroid_context *fallback, const char *function, const char *name);

/* Begins the collective public `function`, which returns at once if this fails, and otherwise makes
 * an agreement before any other communication. For `fallback`, see context_report_null. */
[[nodiscard]] toroid_status context_enter(toroid_context *context, toroid_context *fallback,
                                          const char *function);

/* Collective; blocks. The first agreement after context_enter. */
toroid_status context_vote(toroid_context *context, toroid_status status, uint64_t digest);

/* As context_vote. Inline, so that static analysis sees that a local failure is returned as one. */
static inline toroid_status context_agree(toroid_context *context, toroid_status status,
                                          uint64_t digest)
{
    const toroid_status agreed = context_vote(context, status, digest);
    return agreed != TOROID_SUCCESS ? agreed : status;
}

void context_release(toroid_context *context);
void context_free_rank_maps(toroid_context *context);

/* Maps a grid of the given shape onto the ranks. 0 x 0 selects the context's grid. */
toroid_status context_make_grid(const toroid_context *context, int rows, int columns,
                                struct grid *grid);

#endif
