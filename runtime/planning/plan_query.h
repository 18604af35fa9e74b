/* Planning without execution, for any number of ranks. */
#ifndef RUNTIME_PLANNING_PLAN_QUERY_H
#define RUNTIME_PLANNING_PLAN_QUERY_H

#include "runtime/objects/context.h"

/* Initializes `context` for the query, without a communicator, and finds the candidate that would
 * run. If the layouts list ranks, call context_free_rank_maps afterwards. */
toroid_status plan_query_choose(const char *routine, const toroid_question *question,
                                const toroid_arguments *arguments, const char *settings,
                                toroid_context *context, struct candidate *chosen);

#endif
