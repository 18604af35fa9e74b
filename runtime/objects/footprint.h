/* The memory that a matrix covers. StarPU does not know when two handles share memory. */
#ifndef RUNTIME_OBJECTS_FOOTPRINT_H
#define RUNTIME_OBJECTS_FOOTPRINT_H

#include "runtime/objects/matrix.h"

/* Columns of `height` bytes that start `pitch` bytes apart. */
struct strided_range {
    uintptr_t begin;
    int64_t height, pitch, column_count;
};

/* Zeroed, it is empty. */
struct footprint {
    const struct storage *storage; /* only compared, since the matrix may be destroyed first */
    bool is_written;
    struct strided_range array;  /* the only range, unless the matrix is adopted */
    struct strided_range *tiles; /* otherwise all of them, by address */
    int64_t tile_count;
};

/* This rank's part of `matrix`, which may be NULL. False if memory runs out. */
bool footprint_init(struct footprint *footprint, const toroid_matrix *matrix, bool is_written);
void footprint_free(struct footprint *footprint);

/* Whether they belong to different storages, share a byte, and one of them is written. */
bool footprints_conflict(const struct footprint *x, const struct footprint *y);

/* Waits for the unfinished requests that conflict with `footprint`, which StarPU cannot detect. */
void footprint_wait_for_aliases(const struct footprint *footprint);

/* Waits for the unfinished requests that use `storage`. */
void footprint_wait_for_storage(const struct storage *storage);

/* Waits for earlier tasks that conflict with `mode`, and fetches the data to main memory. */
void matrix_synchronize(const toroid_matrix *matrix, enum starpu_data_access_mode mode);

#endif
