/* A panel of a product: a range of the panel dimension, in an order that both communicated operands
 * share. A `position` is an index in that order. */
#ifndef ALGOS_PATTERNS_PANEL_H
#define ALGOS_PATTERNS_PANEL_H

#include "algos/schedule/index_map.h"
#include "algos/schedule/plan.h"

/* Its order is stored in the step, so a step has one panel. */
struct panel {
    const struct plan *plan;
    const int64_t *partition;
    int64_t index;
    struct interval range;
    bool reordered;
};

/* Consecutive positions with one owner in each communicated operand. */
struct index_group {
    int64_t position, length;
    int owner[OPERAND_COUNT];
    struct interval runs; /* from the first communicated operand's local indices to the second's */
};

bool should_sort_panel(const struct plan *plan);

/* With `sorted` the order is by owner. */
struct panel panel_init(const struct plan *plan, const int64_t *partition, int64_t index,
                        bool sorted, struct step *out);

const struct index_group *panel_find_group(const struct step *step, int64_t position);

/* Appends runs from the operand's local indices to `positions`, with their owners as peers. Only
 * those of coordinate `owner` are listed, unless it is ALL_PEERS. */
void panel_add_runs(const struct panel *panel, enum space operand, struct interval positions,
                    int owner, struct step *out);

/* The stored dim of a communicated operand along which panels are cut. */
int get_panel_dim(const struct plan *plan, enum space operand);
const struct axis *get_panel_axis(const struct plan *plan, enum space operand);

/* The dim of the stationary operand, and of its grid, that a communicated operand shares. */
int get_shared_dim(const struct plan *plan, enum space operand);

/* Whether a communicated operand is conjugated when packed. With B stationary the product is
 * transposed, and conjugated too if B is, since BLAS conjugates only what it transposes. */
bool is_panel_conjugated(const struct plan *plan, enum space operand);

/* Whether the operand's subpanels lie on ranks that need them, and can be roots. */
bool is_aligned(const struct plan *plan, enum space operand);

/* The only coordinate in the operand's ring that owns part of the stationary operand, or -1. */
int find_single_consumer(const struct plan *plan, enum space operand);

/* Whether each rank holds all that it needs of an input, in a form that BLAS can read. */
bool can_read_in_place(const struct plan *plan, enum space operand);

#endif
