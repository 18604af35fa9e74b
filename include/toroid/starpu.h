/* Toroid inside a program that uses StarPU itself. */
#ifndef TOROID_STARPU_H
#define TOROID_STARPU_H

#include <starpu.h>
#include <toroid.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct toroid_grant {
    /* StarPU-MPI tags that the program will not use: at least 64, and preferably 2^30 or more. */
    int64_t first_tag, tag_count;
    int priority;                /* of all Toroid's tasks; default: 1 */
    unsigned scheduling_context; /* default: the global one */
} toroid_grant;

/* Collective over `parent`; blocks. In place of toroid_init, joins the StarPU and StarPU-MPI that
 * the program started on `parent`, with MPI_THREAD_MULTIPLE and a threaded OpenBLAS. All ranks
 * grant the same tags. Call toroid_finalize before shutting those down; it leaves them and the
 * program's tasks running. */
toroid_status toroid_attach(MPI_Comm parent, const toroid_grant *grant);

typedef struct toroid_tile {
    /* A matrix handle with nx rows and ny columns. Tasks on it are ordered with Toroid's
     * operations by their order of submission. Do not partition or unregister it. */
    starpu_data_handle_t handle;
    /* Its first element's indices in its owner's toroid_matrix_local. Views share their matrix's
     * tiles, so a tile can extend beyond a view in any direction, and these can be negative. */
    int64_t local_row, local_column;
    int64_t row, column;   /* that element's indices in the matrix */
    MPI_Comm communicator; /* to give to starpu_mpi_task_insert */
    int owner;             /* a rank in `communicator` */
} toroid_tile;

/* Local; does not block. The number of this rank's tiles that hold part of the matrix, and the
 * `number`th of them. */
int64_t toroid_matrix_tile_count(const toroid_matrix *matrix);
toroid_status toroid_matrix_tile(const toroid_matrix *matrix, int64_t number, toroid_tile *tile);

/* Local; does not block. All ranks' tiles of a whole matrix form an array of this size. Its rows
 * map cyclically to the grid's rows, so where tiles are blocks, it is the array of blocks. */
void toroid_matrix_tile_grid(const toroid_matrix *matrix, int64_t *rows, int64_t *columns);

/* Collective; blocks. Registers every tile of a whole matrix with StarPU-MPI on every rank of the
 * context, for starpu_mpi_task_insert. The tiles take one tag each from `first_tag` on, which must
 * be free and outside Toroid's range. An operation that writes the matrix then flushes StarPU-MPI's
 * cached copies of it. */
toroid_status toroid_matrix_publish(toroid_matrix *matrix, int64_t first_tag);

/* Local; does not block. A tile of a published or adopted matrix, on any owner. The handle is NULL
 * if the tile is empty, as the last can be with an irregular first block, or was adopted as
 * NULL. */
toroid_status toroid_matrix_tile_at(const toroid_matrix *matrix, int64_t row, int64_t column,
                                    toroid_tile *tile);

/* Collective; blocks. Creates a matrix from the program's matrix handles, one for each block of the
 * layout, in column-major order. Nothing is copied. Each is registered with StarPU-MPI, and on its
 * owner with the program's memory; another rank's may be NULL. They must outlive the matrix, whose
 * toroid_matrix_local has no data. */
toroid_status toroid_matrix_adopt(toroid_context *context, const toroid_layout *layout,
                                  const starpu_data_handle_t *handles, toroid_matrix **matrix);

#ifdef __cplusplus
}
#endif

#endif
