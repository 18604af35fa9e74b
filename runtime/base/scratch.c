/* Creates, removes and restores StarPU's scratch directory. */
#include "runtime/base/scratch.h"

#include <argz.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/status.h"

/* Well above the size of StarPU's files. */
constexpr off_t MIN_FREE_BYTES = 256 << 10;

static char path[PATH_MAX];
static bool exists;

/* The directories that were removed, parents first, as an argz vector. */
static char *directories;
static size_t directories_size;

/* Returns an errno value. */
static int check_free_space(void)
{
    char probe_path[sizeof path + sizeof "/probe"];
    snprintf(probe_path, sizeof probe_path, "%s/probe", path);
    const int descriptor = open(probe_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        return errno;
    }
    const int error = posix_fallocate(descriptor, 0, MIN_FREE_BYTES);
    close(descriptor);
    unlink(probe_path);
    return error;
}

const char *scratch_create(void)
{
    const char *parent = getenv("TMPDIR");
    parent = parent != nullptr && access(parent, W_OK) == 0 ? parent : P_tmpdir;
    /* The program may change its working directory before StarPU stops. */
    char *resolved = realpath(parent, nullptr);
    snprintf(path, sizeof path, "%s/toroid-XXXXXX", resolved != nullptr ? resolved : parent);
    free(resolved);
    exists = mkdtemp(path) != nullptr;
    const int error = exists ? check_free_space() : errno;
    if (error != 0) {
        scratch_remove();
        set_message("%s: cannot make a scratch directory for StarPU: %s; set TMPDIR to another",
                    parent, strerror(error));
        return nullptr;
    }
    return path;
}

static int remove_entry(const char *entry_path, const struct stat *, int type, struct FTW *)
{
    if (type == FTW_DP) {
        argz_insert(&directories, &directories_size, directories, entry_path);
    }
    return remove(entry_path);
}

void scratch_remove(void)
{
    if (exists) {
        free(directories);
        directories = nullptr;
        directories_size = 0;
        nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
        exists = false;
    }
}

bool scratch_restore(void)
{
    const char *directory = nullptr;
    while ((directory = argz_next(directories, directories_size, directory)) != nullptr) {
        /* If the path exists, it belongs to another process. */
        if (mkdir(directory, 0700) != 0) {
            return false;
        }
        exists = true;
    }
    return exists;
}
