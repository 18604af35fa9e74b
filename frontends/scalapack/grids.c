/* Caches each context as an attribute of its grid's communicator, so that it is destroyed whenever
 * BLACS frees the grid, and a later grid that reuses the handle gets a new one. */
#include "frontends/scalapack/grids.h"

#include <stdio.h>
#include <stdlib.h>

#include "frontends/scalapack/blacs.h"

static LIST_HEAD(, attachment) attachments;
static struct settings grid_settings;
static int keyval = MPI_KEYVAL_INVALID;

void abort_on_mpi_error(int error)
{
    if (error != MPI_SUCCESS) {
        char text[MPI_MAX_ERROR_STRING] = "";
        MPI_Error_string(error, text, &(int){});
        fprintf(stderr, "toroid: an MPI call on a BLACS grid failed: %s\n", text);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

struct grid get_grid_info(int blacs_context)
{
    struct grid grid = {.blacs_context = blacs_context};
    int row = -1;
    int column = -1;
    Cblacs_gridinfo(blacs_context, &grid.size[0], &grid.size[1], &row, &column);
    grid.position = row >= 0 ? row * grid.size[1] + column : -1;
    return grid;
}

static int delete_attachment(MPI_Comm communicator, int attribute_keyval, void *value, void *state)
{
    (void)communicator;
    (void)attribute_keyval;
    (void)state;
    struct attachment *attachment = value;
    LIST_REMOVE(attachment, links);
    toroid_context_destroy(attachment->context);
    free(attachment);
    return MPI_SUCCESS;
}

void grids_start(const struct settings *settings)
{
    grid_settings = *settings;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_attachment, &keyval, nullptr);
}

void grids_stop(void)
{
    while (!LIST_EMPTY(&attachments)) {
        abort_on_mpi_error(MPI_Comm_delete_attr(LIST_FIRST(&attachments)->communicator, keyval));
    }
    MPI_Comm_free_keyval(&keyval);
}

MPI_Comm grid_get_communicator(const struct grid *grid)
{
    int handle = 0;
    blacs_get_(&grid->blacs_context, &(int){BLACS_GRID_COMMUNICATOR}, &handle);
    return MPI_Comm_f2c(handle);
}

/* A row-major grid has its rows in the torus's leading dimensions, most significant first. Toroid
 * interleaves row and column dimensions, least significant first. Sets options->torus in that order
 * and returns the renumbered rank, or -1 if the grid does not match the torus. */
static int embed_in_torus(const struct grid *grid, int rank, toroid_options *options)
{
    int lengths[TOROID_MAX_DIMENSIONS];
    int digits[TOROID_MAX_DIMENSIONS] = {};
    int counts[2] = {0, 0};
    double sizes[2] = {1, 1};
    for (int d = grid_settings.torus_dimensions - 1; d >= 0; d--) {
        const int dim = sizes[1] < grid->size[1];
        const int index = 2 * counts[dim]++ + dim;
        lengths[index] = (int)grid_settings.torus[d];
        digits[index] = rank % lengths[index];
        rank /= lengths[index];
        sizes[dim] *= lengths[index];
    }
    if (grid_settings.torus_dimensions == 0 || sizes[0] != grid->size[0] ||
        sizes[1] != grid->size[1]) {
        return -1;
    }
    options->torus_dimensions = 2 * (counts[0] > counts[1] ? counts[0] : counts[1]);
    for (int d = 0; d < options->torus_dimensions; d++) {
        options->torus[d] = d / 2 < counts[d % 2] ? lengths[d] : 1;
        rank = rank * options->torus[d] + digits[d];
    }
    return rank;
}

static toroid_status create_context(const struct grid *grid, MPI_Comm communicator,
                                    struct attachment *attachment)
{
    toroid_options options = {.grid_rows = grid->size[0],
                              .grid_columns = grid->size[1],
                              .method = grid_settings.method,
                              .memory_limit = grid_settings.memory_limit};
    int relation = MPI_UNEQUAL;
    int rank = 0;
    abort_on_mpi_error(MPI_Comm_compare(communicator, MPI_COMM_WORLD, &relation));
    abort_on_mpi_error(MPI_Comm_rank(communicator, &rank));
    const int torus_rank = relation == MPI_CONGRUENT ? embed_in_torus(grid, rank, &options) : -1;
    MPI_Comm ordered = MPI_COMM_NULL;
    abort_on_mpi_error(
        MPI_Comm_split(communicator, 0, torus_rank >= 0 ? torus_rank : rank, &ordered));
    /* If attachment is NULL on any rank, the NULL output argument fails the call on all. */
    const toroid_status status = toroid_context_create(
        ordered, &options, attachment != nullptr ? &attachment->context : nullptr);
    if (attachment != nullptr) {
        abort_on_mpi_error(MPI_Comm_rank(ordered, &attachment->rank));
        toroid_context_set_overlap(attachment->context, grid_settings.overlap);
    }
    abort_on_mpi_error(MPI_Comm_free(&ordered));
    return status;
}

const struct attachment *grid_get_attachment(const struct grid *grid)
{
    MPI_Comm communicator = grid_get_communicator(grid);
    struct attachment *attachment = nullptr;
    int found = 0;
    abort_on_mpi_error(MPI_Comm_get_attr(communicator, keyval, &attachment, &found));
    if (found) {
        return attachment;
    }
    attachment = calloc(1, sizeof *attachment);
    const toroid_status status = create_context(grid, communicator, attachment);
    if (status != TOROID_SUCCESS || attachment == nullptr) {
        free(attachment);
        return nullptr;
    }
    attachment->communicator = communicator;
    LIST_INSERT_HEAD(&attachments, attachment, links);
    abort_on_mpi_error(MPI_Comm_set_attr(communicator, keyval, attachment));
    return attachment;
}
