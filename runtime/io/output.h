/* A file that all ranks write, and that replaces its target atomically. */
#ifndef RUNTIME_IO_OUTPUT_H
#define RUNTIME_IO_OUTPUT_H

#include "runtime/io/file.h"
#include "support/replacement.h"

struct output {
    MPI_Comm communicator;
    int rank;
    struct file file;
    struct replacement replacement; /* nonzero ranks have only temporary_path */
    struct temporary *temporary;    /* on nonzero ranks, which clean up if rank 0 is killed */
};

/* Collective. Follow it with output_close, whatever its status. */
toroid_status output_open(struct output *output, MPI_Comm communicator, const char *path);

/* Collective. Flushes every rank's data to storage, and replaces the target. */
toroid_status output_commit(struct output *output);

/* Collective. Discards the output unless it was committed. Preserves the error message. */
void output_close(struct output *output);

#endif
