/* Tiles that the program's StarPU-MPI tasks also use. */
#ifndef RUNTIME_OBJECTS_SHARED_HANDLES_H
#define RUNTIME_OBJECTS_SHARED_HANDLES_H

#include "runtime/objects/matrix.h"

/* Fills in the storage's tiles from the program's handles. */
toroid_status shared_handles_adopt(struct storage *storage, const starpu_data_handle_t *handles);

/* On all ranks of the context, as an operation that writes the matrix is submitted. */
void shared_handles_flush(const struct storage *storage);

/* Unregisters what publishing registered. */
void shared_handles_free(struct storage *storage);

#endif
