/* Maps one POSIX shared memory object on all ranks of a host. An MPI window is unsuitable: it
 * commits its memory at once, and a failure to create it can leave the other ranks waiting. */
#include "runtime/platform/shared_segment.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr int64_t MAX_SLOT_BYTES = 8 << 20;

static struct segment {
    char *base; /* NULL if there is none */
    int64_t size, slot_offset, reserved_bytes;
    int descriptor;
} segment;

/* Returns a descriptor, or -1. */
static int create_object(char *name, size_t name_size, int64_t size)
{
    uint64_t suffix = 0;
    struct rlimit limit;
    /* A size past the limit would raise SIGXFSZ. */
    if (getentropy(&suffix, sizeof suffix) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        limit.rlim_cur < (rlim_t)size) {
        return -1;
    }
    snprintf(name, name_size, "/toroid-%016" PRIx64, suffix);
    const int descriptor = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (descriptor >= 0 && ftruncate(descriptor, size) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

void shared_segment_open(MPI_Comm host)
{
    int rank = 0;
    int rank_count = 0;
    MPI_Comm_rank(host, &rank);
    MPI_Comm_size(host, &rank_count);
    if (rank_count == 1) {
        return;
    }
    const int64_t size = rank_count * MAX_SLOT_BYTES;
    char name[32] = "";
    int descriptor = rank == 0 ? create_object(name, sizeof name, size) : -1;
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, host);
    descriptor = rank == 0 ? descriptor : shm_open(name, O_RDWR, 0);
    int all_open = descriptor >= 0;
    MPI_Allreduce(MPI_IN_PLACE, &all_open, 1, MPI_INT, MPI_LAND, host);
    if (rank == 0) {
        shm_unlink(name);
    }
    char *base = all_open ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                          : MAP_FAILED;
    if (base != MAP_FAILED) {
        segment = (struct segment){base, size, rank * MAX_SLOT_BYTES, .descriptor = descriptor};
    } else if (descriptor >= 0) {
        close(descriptor);
    }
}

void shared_segment_close(void)
{
    if (segment.base != nullptr) {
        munmap(segment.base, (size_t)segment.size);
        close(segment.descriptor);
    }
    segment = (struct segment){};
}

char *shared_segment_reserve_slot(int64_t bytes)
{
    if (segment.base == nullptr || bytes > MAX_SLOT_BYTES) {
        return nullptr;
    }
    if (bytes > segment.reserved_bytes) {
        /* Otherwise a full file system would raise SIGBUS at the first write. */
        if (posix_fallocate(segment.descriptor, segment.slot_offset, bytes) != 0) {
            return nullptr;
        }
        segment.reserved_bytes = bytes;
    }
    return segment.base + segment.slot_offset;
}

char *shared_segment_get_base(void)
{
    return segment.base;
}
