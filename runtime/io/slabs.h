/* Iterates over a matrix in file order, with a few contiguous megabytes per rank and round. */
#ifndef RUNTIME_IO_SLABS_H
#define RUNTIME_IO_SLABS_H

#include "runtime/objects/matrix.h"

enum { SLAB_ELEMENTS = 1 << 19 };

/* Elements [first, first + count) of the file, in the matrix's precision. */
struct slab {
    int64_t first, count;
    void *data;
};

typedef toroid_status slab_callback(const struct slab *slab, void *user_data);

/* Collective. `fill` must not communicate. `matrix` must use storage that Toroid allocated. */
toroid_status slabs_scatter(toroid_matrix *matrix, bool row_major, slab_callback *fill,
                            void *user_data);

/* Collective. Passes each slab to `consume` in column-major order. It is called on every rank in
 * every round, so it may be collective. */
toroid_status slabs_gather(const toroid_matrix *matrix, slab_callback *consume, void *user_data);

#endif
