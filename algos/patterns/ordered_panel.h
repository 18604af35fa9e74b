/* A panel whose columns keep their order, as triangular and symmetric factors need.
 *
 * Its rows are a range of one axis of C, and are distributed like it. The ranks that share rows
 * form a ring. Each subpanel of columns is gathered on one root of each ring, and then multicast.
 */
#ifndef ALGOS_PATTERNS_ORDERED_PANEL_H
#define ALGOS_PATTERNS_ORDERED_PANEL_H

#include "algos/patterns/panel_redistribution.h"

/* An operand, read with the stored dim `dim` as the panel's columns. */
struct panel_source {
    const struct view *view;
    enum space space;
    int dim;
    bool conjugated;
    bool is_lookahead;
};

enum { MAX_SUBPANELS = 17 };

struct ordered_panel {
    /* The caller sets these. */
    const struct plan *plan;
    int dim;           /* of C, whose indices the rows are */
    int64_t partition; /* the index on `dim`, which must be zero unless `rows` is the whole axis */
    struct interval rows, columns;

    struct region array; /* its rows are C's local indices, and its columns count from zero */
    int subpanel_count;
    struct subpanel subpanels[MAX_SUBPANELS];
};

/* Chooses the subpanels for the owners of `source`, and allocates the array. */
void ordered_panel_allocate(struct ordered_panel *panel, const struct panel_source *source,
                            struct step *out);

/* Returns the mask of the array's elements whose indices have row - column in `band`. */
struct mask ordered_panel_make_mask(const struct ordered_panel *panel, int rank,
                                    struct interval band);

/* Fills the elements in `band` of a range of the rows, on the roots. */
void ordered_panel_gather(const struct ordered_panel *panel, const struct panel_source *source,
                          struct interval rows, struct interval band, struct step *out);

/* Emits an `operation` without inputs on the roots, for `band` within the diagonal block. */
void ordered_panel_modify(const struct ordered_panel *panel, struct operation operation,
                          struct interval band, struct step *out);

void ordered_panel_multicast(const struct ordered_panel *panel, struct step *out);

/* Allocates, gathers and multicasts a panel that is a plain copy of `source`. */
void ordered_panel_broadcast(struct ordered_panel *panel, const struct panel_source *source,
                             struct step *out);

/* Copies the square block of `source` at `range` to every rank that owns part of C. */
struct region emit_block_broadcast(const struct plan *plan, const struct panel_source *source,
                                   struct interval range, struct step *out);

/* An upper bound on the slot elements for the packed buffers that gather a panel along `dim` of C
 * from `source`, if its subpanels were chosen for the source `owners`. */
double ordered_panel_bound_packed(const struct plan *plan, int dim,
                                  const struct panel_source *source,
                                  const struct panel_source *owners);

#endif
