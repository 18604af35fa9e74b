/* One kernel call on one rank, with its arguments. */
#ifndef CODELETS_KERNEL_KERNEL_CALL_H
#define CODELETS_KERNEL_KERNEL_CALL_H

#include "algos/layout/blocking.h"
#include "algos/layout/mask.h"
#include "algos/layout/run.h"
#include "algos/schedule/kernel.h"

struct tile_pointer {
    char *data;
    int64_t ld;
    void *memory; /* on a device, the buffer that the data is in */
};

/* An array stored as separate tiles, which are listed in column-major order. */
struct tiled_array {
    int64_t size[2], ld;
    struct tile_pointer *tiles;
};

struct array {
    void *data;
    int64_t ld;
    bool transposed, conjugated;
    bool packed; /* holds the runs contiguously, ignoring their `from` or `to` */
    const struct tiled_array *tiled; /* if set, replaces data and ld */
    int64_t corner[2];               /* the array's first row and column in `tiled` */
    void *memory;                    /* on a device, the buffer that the data is in */
};

/* Points the array at element `corner` of the one that starts at `base`. */
static inline void array_set_data(struct array *array, char *base, const int64_t *corner,
                                  int element_size)
{
    array->data = base + (corner[0] + corner[1] * array->ld) * element_size;
}

/* A product with up to this many columns may run as GEMVs, and needs their `blocking`. */
enum { MAX_GEMV_COLUMNS = 3 };

struct kernel_call {
    enum kernel_id kind;
    enum precision precision;
    int64_t m, n, k; /* the target is m by n */
    struct array a, b, target;
    double _Complex alpha, beta; /* a beta of zero never reads the target */
    const struct run *runs[2];   /* for the target's rows and columns, adding up to m and n */
    struct blocking blocking;    /* for vectors */
    bool nontemporal;            /* use nontemporal stores: the target is not reused while cached */
    int stage_bytes; /* if positive, the approximate size of a transposition's staging buffer */

    /* Optional. Row i of the masked argument after its op, or a run's `to`, is the mask's local row
     * origin[ROWS] + i, and likewise for columns. */
    const struct mask *mask;
    enum masked_argument masked;
    int64_t origin[2];
    double skipped; /* as in kernel_shape */
};

static inline int kernel_call_get_element_size(const struct kernel_call *call)
{
    return precision_get_bytes(call->precision);
}

/* The stride of b, as a vector. */
static inline int64_t kernel_call_get_increment(const struct kernel_call *call)
{
    return call->b.transposed ? call->b.ld : 1;
}

static inline struct kernel_shape kernel_call_get_shape(const struct kernel_call *call)
{
    return (struct kernel_shape){call->kind, call->precision, call->m,
                                 call->n,    call->k,         call->skipped};
}

#endif
