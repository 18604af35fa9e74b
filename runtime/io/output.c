/* Rank 0 creates and renames the temporary file, and all ranks write it. */
#include "runtime/io/output.h"

#include <toroid/cleanup.h>

#include "runtime/base/agreement.h"

static toroid_status agree_on_replacement(const struct output *output, const char *path,
                                          bool succeeded)
{
    const char *message = output->replacement.error_message;
    return agree(output->communicator,
                 succeeded ? TOROID_SUCCESS : file_fail(path, 0, "%s", message), 0);
}

toroid_status output_open(struct output *output, MPI_Comm communicator, const char *path)
{
    *output = (struct output){.communicator = communicator};
    MPI_Comm_rank(communicator, &output->rank);
    const toroid_status status = agree_on_replacement(
        output, path, output->rank != 0 || replacement_open(&output->replacement, path));
    if (status != TOROID_SUCCESS) {
        return status;
    }
    char *temporary_path = output->replacement.temporary_path;
    MPI_Bcast(temporary_path, PATH_MAX, MPI_CHAR, 0, communicator);
    output->temporary = output->rank != 0 ? register_temporary(temporary_path) : nullptr;
    return agree(communicator, file_open_output(&output->file, path, temporary_path), 0);
}

toroid_status output_commit(struct output *output)
{
    const toroid_status status = agree(output->communicator, file_sync_and_close(&output->file), 0);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    return agree_on_replacement(output, output->file.path,
                                output->rank != 0 || replacement_commit(&output->replacement));
}

void output_close(struct output *output)
{
    file_close(&output->file);
    replacement_close(&output->replacement);
    /* If another rank exited first, mpirun would kill rank 0 during its cleanup. */
    agree(output->communicator, TOROID_SUCCESS, 0);
    unregister_temporary(output->temporary);
}

void toroid_remove_temporary_files(void)
{
    remove_temporaries();
}
