/* An LD_PRELOAD shim that fails posix_fallocate of Toroid's shared memory object with ENOSPC on
 * rank 1, and records that in the file enospc_injected. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int posix_fallocate(int fd, off_t offset, off_t len)
{
    char path[32];
    char target[64] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (rank != nullptr && strcmp(rank, "1") == 0 &&
        readlink(path, target, sizeof target - 1) > 0 &&
        strstr(target, "/dev/shm/toroid-") == target) {
        close(creat("enospc_injected", 0600));
        return ENOSPC;
    }
    return ((typeof(posix_fallocate) *)dlsym(RTLD_NEXT, "posix_fallocate"))(fd, offset, len);
}
