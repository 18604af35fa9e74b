/* What CUDA and OpenCL each provide. Work is queued on the calling StarPU worker's stream.
 *
 * An array on a device has its buffer as `memory`, and as `data` that pointer plus an offset in
 * bytes. A device that fails ends the program, as it would inside StarPU. */
#ifndef CODELETS_DEVICES_BACKEND_H
#define CODELETS_DEVICES_BACKEND_H

#include <starpu.h>

#include "codelets/devices/axpby.h"
#include "codelets/kernel/kernel_call.h"

enum { MAX_DEVICES = 16 };

struct device {
    unsigned number; /* StarPU's */
    int64_t bytes;
    uint64_t identity; /* the same for all ranks that see it, and not zero */
};

struct device_list {
    int count;
    bool on_cpus; /* there is no accelerator, and these are OpenCL CPU devices */
    struct device devices[MAX_DEVICES];
};

struct backend {
    const char *name;
    enum starpu_worker_archtype worker;
    uint32_t where;
    const char *memory_variable;    /* sets StarPU's device memory limit */
    int64_t reserved_bytes;         /* bytes of that limit that StarPU's allocator may withhold */
    const char *unavailable_reason; /* the message for an empty device list */

    /* Called before StarPU starts. Only devices with double precision are listed. */
    void (*count)(struct device_list *list);
    void (*configure)(struct starpu_conf *configuration, const struct device_list *chosen);

    /* With `content` NULL, the bytes are left unset. Memory may be released while work uses it. */
    void *(*allocate)(const void *content, size_t bytes);
    void (*release)(void *memory);
    void (*copy)(struct array to, struct array from, size_t bytes);

    /* As in BLAS. In GEMV, b is not conjugated and beta is not zero. */
    void (*gemm)(const struct kernel_call *call);
    void (*gemv)(const struct kernel_call *call);

    /* Runs axpby.cl on `groups` work groups. */
    void (*axpby)(const struct axpby_task *task, bool single, void *source, void *target,
                  void *offsets, size_t groups);

    void (*wait)(void);
    void (*close)(void *unused); /* on each worker, before StarPU stops */
};

/* A backend that was not built has only `name` and `unavailable_reason`. */
extern const struct backend backend_cuda, backend_opencl;

/* Expands to, for example, CALL(cublasDgemm, d), in the call's precision. */
#define IN_PRECISION(call, CALL, library, routine)                                                 \
    ((call)->precision == PRECISION_S   ? CALL(library##S##routine, s)                             \
     : (call)->precision == PRECISION_D ? CALL(library##D##routine, d)                             \
     : (call)->precision == PRECISION_C ? CALL(library##C##routine, c)                             \
                                        : CALL(library##Z##routine, z))

static inline size_t get_byte_offset(const struct array *array)
{
    return (size_t)((char *)array->data - (char *)array->memory);
}

#endif
