/* A PBLAS matrix argument. */
#ifndef FRONTENDS_SCALAPACK_DESCRIPTOR_H
#define FRONTENDS_SCALAPACK_DESCRIPTOR_H

#include "frontends/scalapack/grids.h"
#include "frontends/scalapack/interposer.h"

enum { DESCRIPTOR_CONTEXT = 1, DESCRIPTOR_ROWS };
#define INVALID_ARGUMENT "an argument is invalid"

struct submatrix {
    const void *data;
    const int *descriptor; /* of 9 or 11 entries */
    toroid_window window;
    /* Set by submatrix_read: */
    toroid_layout layout;
    int ld;
};

/* row and column are 1-based, as in PBLAS. */
static inline struct submatrix make_submatrix(const void *data, int row, int column,
                                              const int *descriptor)
{
    return (struct submatrix){
        data, descriptor, {(int64_t)row - 1, (int64_t)column - 1, 0, 0}, {0}, 0};
}

/* Returns the address of the entries MB, NB, RSRC, CSRC and LLD. */
const int *descriptor_get_block_entries(const int *descriptor);

/* Returns NULL if Toroid supports the argument, or else the fallback reason. Reads only the entries
 * that PBLAS requires to be equal on all ranks. */
const char *submatrix_read(struct submatrix *submatrix, const struct grid *grid,
                           toroid_precision precision);

/* Collective. Fails on all ranks if one has a leading dimension that PBLAS would reject. */
toroid_status submatrix_wrap(const struct submatrix *submatrix, toroid_context *context,
                             toroid_matrix **matrix);

/* Collective. Whether `second` aliases `first` on every rank. `wrapped` wraps `first`. */
bool is_same_submatrix(const struct submatrix *first, const struct submatrix *second,
                       const toroid_matrix *wrapped, const struct grid *grid);

#endif
