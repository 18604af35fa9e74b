/* The one dependency rule, which the executors, the simulator and the checker apply.
 *
 * An operation depends on each earlier one of its rank that accesses the same unit, unless both
 * read it or both write disjoint elements of it. Only tiles carry dependencies between steps.
 *
 * Each tile of C is also a lookahead unit. An operation with `is_lookahead` writes both units of
 * its tiles, but reads only that one. So the next panel is read while the rest of the tile is
 * updated. */
#ifndef ALGOS_SCHEDULE_ACCESSES_H
#define ALGOS_SCHEDULE_ACCESSES_H

#include "algos/schedule/problem.h"

enum access_mode { ACCESS_READ, ACCESS_WRITE, ACCESS_WRITE_DISJOINT };

/* The fence is one unit for each step. In place, it orders the writes of C after the reads of A. */
enum unit_kind { UNIT_SEGMENT, UNIT_TILE, UNIT_FENCE };

struct access {
    enum unit_kind kind;
    enum access_mode mode;
    enum space operand;       /* of tiles */
    bool is_lookahead;        /* it is ordered by the tiles' lookahead units */
    struct interval units[2]; /* rows and columns of local tiles; other units form one column */
};

static inline int64_t access_count_units(const struct access *access)
{
    return interval_length(access->units[ROWS]) * interval_length(access->units[COLUMNS]);
}

enum { MAX_ACCESSES = OPERAND_COUNT + 1 };

/* Returns their count. A kernel's arguments come first, in order. */
int list_accesses(const struct problem *problem, const struct operation *operation,
                  struct access *accesses);

#endif
