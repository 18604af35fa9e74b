/* The Toroid context of each BLACS grid. */
#ifndef FRONTENDS_SCALAPACK_GRIDS_H
#define FRONTENDS_SCALAPACK_GRIDS_H

#include <sys/queue.h>

#include "frontends/scalapack/settings.h"

struct grid {
    int blacs_context;
    int size[2];  /* -1 on a rank outside the grid */
    int position; /* this rank's row-major index, or -1 outside the grid */
};

struct grid get_grid_info(int blacs_context);

/* Its ranks are in row-major order, regardless of the order or map that created the grid. */
MPI_Comm grid_get_communicator(const struct grid *grid);

/* That communicator has the program's error handler, and PBLAS has no status to return. */
void abort_on_mpi_error(int error);

void grids_start(const struct settings *settings);
void grids_stop(void);

struct attachment {
    MPI_Comm communicator; /* the grid's */
    toroid_context *context;
    int rank; /* in the context, whose rank order may differ */
    LIST_ENTRY(attachment) links;
};

/* Collective over the grid on the first call. Returns NULL on all of its ranks on failure. */
const struct attachment *grid_get_attachment(const struct grid *grid);

#endif
