/* An LD_PRELOAD shim that logs, and injects faults into, the writing of `.toroid-*` files.
 *
 * SHIM_LOG         a file to which it appends a line "RANK EVENT" for each call
 * SHIM_RANK        the rank that the next two apply to; default 0
 * SHIM_SIGNAL      a signal to raise in the first fsync of a temporary file
 * SHIM_FSYNC_ERROR makes that fsync fail with EIO
 *
 * fallocate always fails with EOPNOTSUPP, as on NFS 3. SIGTERM starts with a handler, as it does
 * once MPI_Init has loaded PoCL. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(function) ((typeof(&(function)))dlsym(RTLD_NEXT, #function))

static void raise_with_default_action(int signal_number)
{
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

[[gnu::constructor]] static void install_foreign_handler(void)
{
    signal(SIGTERM, raise_with_default_action);
}

static int get_integer_variable(const char *name)
{
    const char *value = getenv(name);
    return value != nullptr ? (int)strtol(value, nullptr, 10) : 0;
}

static void log_event(const char *event)
{
    const char *path = getenv("SHIM_LOG");
    FILE *stream = path != nullptr ? fopen(path, "ae") : nullptr;
    if (stream != nullptr) {
        fprintf(stream, "%d %s\n", get_integer_variable("OMPI_COMM_WORLD_RANK"), event);
        fclose(stream);
    }
}

static bool is_temporary_file(int descriptor)
{
    char descriptor_path[32];
    char buffer[PATH_MAX] = "";
    snprintf(descriptor_path, sizeof descriptor_path, "/proc/self/fd/%d", descriptor);
    return readlink(descriptor_path, buffer, sizeof buffer - 1) > 0 &&
           strstr(buffer, "/.toroid-") != nullptr;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter) */
int fsync(int descriptor)
{
    struct stat metadata;
    if (fstat(descriptor, &metadata) == 0 && S_ISDIR(metadata.st_mode)) {
        log_event("fsync-directory");
    } else if (is_temporary_file(descriptor)) {
        log_event("fsync-file");
        if (get_integer_variable("SHIM_RANK") == get_integer_variable("OMPI_COMM_WORLD_RANK")) {
            raise(get_integer_variable("SHIM_SIGNAL"));
            if (getenv("SHIM_FSYNC_ERROR") != nullptr) {
                errno = EIO;
                return -1;
            }
        }
    }
    return NEXT(fsync)(descriptor);
}

int rename(const char *old_path, const char *new_path)
{
    if (strstr(old_path, ".toroid-") != nullptr) {
        log_event("rename");
    }
    return NEXT(rename)(old_path, new_path);
}

int fallocate(int, int, off_t, off_t)
{
    errno = EOPNOTSUPP;
    return -1;
}

int posix_fallocate(int descriptor, off_t offset, off_t length)
{
    if (is_temporary_file(descriptor)) {
        log_event("posix_fallocate");
    }
    return NEXT(posix_fallocate)(descriptor, offset, length);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter) */
