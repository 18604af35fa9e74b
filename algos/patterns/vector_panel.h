/* The rows of X that a panel of a structured factor multiplies. A vector is a column of X from the
 * left, and a row from the right. The ranks that share vectors form a ring. */
#ifndef ALGOS_PATTERNS_VECTOR_PANEL_H
#define ALGOS_PATTERNS_VECTOR_PANEL_H

#include "algos/patterns/ordered_panel.h"

/* One partition of the vectors, at a range of their indices. */
struct vector_range {
    const struct plan *plan;
    struct panel_source source;
    int64_t partition;
    struct interval indices;
};

/* The range's elements for some vectors, which are local indices of C. op(input) is oriented as C
 * is. */
struct vector_panel {
    struct input input;
    struct interval vectors;
};

/* This rank's vectors in the partition. */
struct interval vector_range_get_local(const struct vector_range *range, int rank);

/* Whether one rank of each ring has all of C's vectors, and the same part of X. */
bool are_vectors_local(const struct plan *plan, const struct view *x);

/* The range where it is stored, if are_vectors_local. */
struct vector_panel vector_range_get_stored(const struct vector_range *range, int rank);

/* Copies the range to every rank of the ring. */
struct vector_panel emit_vector_broadcast(const struct vector_range *range, struct step *out);

/* Allocates an array that is oriented as C is, in segments for a multicast. */
struct vector_panel allocate_vector_panel(const struct vector_range *range, struct interval vectors,
                                          struct step *out);

/* Fills such an array from C, on the coordinate `root` of the ring. */
void emit_vector_gather(const struct vector_range *range, struct vector_panel panel, int root,
                        struct step *out);

/* Copies this rank's elements of the panel to C. */
void emit_vector_store(const struct vector_range *range, struct vector_panel panel,
                       struct step *out);

#endif
