/* The direct exchange: each packed buffer goes straight from its owner to its consumer. */
#ifndef ALGOS_PATTERNS_EXCHANGE_H
#define ALGOS_PATTERNS_EXCHANGE_H

#include "algos/layout/grid.h"
#include "algos/patterns/index_lists.h"

struct endpoint {
    struct region region;
    const struct grid *grid;
    int row_dim; /* the grid dim over which the target's rows are distributed */
};

struct exchange {
    struct step *step;
    struct endpoint source, target;
    bool transposed, conjugated;
    enum update_mode update;
    int mask;                    /* of the target */
    bool is_lookahead;           /* for the reads of the source */
    int64_t message;             /* in elements, at most */
    const int *partner;          /* if set, the only rank to exchange with */
    struct region *local_buffer; /* if set, local data is packed too, and this gets its region */
};

/* A packed buffer holds the data for one pair of ranks: the product of two run lists. */
struct region allocate_packed_buffer(const struct exchange *exchange, int64_t m, int64_t n);
struct region emit_pack(const struct exchange *exchange, const struct interval *runs);

/* If `buffer` is NULL, copies directly from the source. */
void emit_unpack(const struct exchange *exchange, const struct interval *runs,
                 const struct region *buffer);

/* `lists` has the runs of the target's rows and columns, sorted by peer. Sends come first. */
void emit_sends(const struct exchange *exchange, const struct interval *lists);
void emit_receives(const struct exchange *exchange, const struct interval *lists);

/* Both of them, for the outgoing and the incoming runs. */
void emit_exchange(const struct exchange *exchange, struct index_lists rows,
                   struct index_lists columns);

#endif
