/* Moves the subpanels of a panel between an operand, in any layout, and an array in the slot.
 *
 * The array has the stationary operand's partition along one dim and the panel along the other. The
 * ranks that share a partition form a ring. Each subpanel enters or leaves it at one root. */
#ifndef ALGOS_PATTERNS_PANEL_REDISTRIBUTION_H
#define ALGOS_PATTERNS_PANEL_REDISTRIBUTION_H

#include "algos/patterns/index_lists.h"
#include "algos/patterns/panel.h"

struct panel_redistribution {
    const struct plan *plan;
    const struct panel *panel;
    const struct grid *grid; /* of the stationary operand */
    enum space operand;      /* C moves out of the slot, and the others into it */
    const struct view *view;
    int view_dim, array_dim; /* along which the panel runs */
    int ring_dim;            /* of `grid` */
    bool conjugated;
    enum update_mode update;
    int mask; /* of the stores to C */
    struct region array;
    int64_t local_extent;     /* the array's extent along the partition */
    struct index_lists lists; /* along the partition */

    /* If set, maps a subpanel's `root` to its root coordinate in the given grid row or column. */
    int (*get_skew_root)(const struct grid *grid, int ring_dim, int root, int ring);
};

struct subpanel {
    struct interval positions;
    int64_t offset; /* along the array's panel dim */
    struct interval segments;
    int root;
};

/* The array starts at the slot's next element. Its subpanels are contiguous unless `as_stored`. */
struct panel_redistribution panel_redistribution_init(const struct panel *panel, enum space operand,
                                                      bool as_stored, struct step *out);

/* Makes an output store the array's transpose in `view`, whose columns begin the partition. */
void transpose_redistribution(struct panel_redistribution *transfer, const struct view *view,
                              bool conjugated, struct step *out);

/* Allocates `subpanel` at the end of the array, split into `segment_count` segments. */
void allocate_subpanel(struct panel_redistribution *transfer, struct subpanel *subpanel,
                       int64_t segment_count, struct step *out);

void emit_panel_redistribution(const struct panel_redistribution *transfer,
                               const struct subpanel *subpanel, struct step *out);

/* The part of the array from one subpanel to another, read as op(operand). */
struct input get_subpanel_input(const struct panel_redistribution *transfer,
                                const struct subpanel *first, const struct subpanel *last);

/* An upper bound on the slot elements that the packed buffers of a whole panel use. */
double bound_panel_packed_elements(const struct plan *plan, const struct axis *axis, int dim);

#endif
