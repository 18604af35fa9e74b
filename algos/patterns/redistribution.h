/* What the GEADD methods share: one partition of op(A), mapped to its indices in C. */
#ifndef ALGOS_PATTERNS_REDISTRIBUTION_H
#define ALGOS_PATTERNS_REDISTRIBUTION_H

#include "algos/patterns/exchange.h"
#include "algos/schedule/plan.h"

struct redistribution {
    const struct plan *plan;
    int64_t partition[2];
    struct exchange exchange;
    struct interval outgoing[2], incoming[2]; /* runs, by dim of C */
    struct region local_buffer;
};

/* An exchange algorithm. Only `send` may pack, and only `receive` may write C. */
struct exchange_ops {
    void (*send)(struct redistribution *transfer, const void *user_data);
    void (*receive)(struct redistribution *transfer, const void *user_data);
    const void *user_data;
};

/* Sends each packed buffer directly to its owner; only to and from `partner`, unless NULL. */
struct exchange_ops make_direct_exchange(const int *partner);

void emit_redistribution(const struct plan *plan, const int64_t *partition, struct exchange_ops ops,
                         struct step *out);

/* Whether a step moves a partition together with its transpose, which needs square partitions. */
bool redistribution_swaps_partitions(const struct problem *problem);

/* The maximum number of indices on `dim` of op(A) or C that a rank owns in one partition. */
int64_t redistribution_get_max_extent(const struct plan *plan, enum space operand, int dim);

/* An upper bound on the elements that one step moves from one rank to another. */
double redistribution_bound_packed_elements(const struct plan *plan);

#endif
