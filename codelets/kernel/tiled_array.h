/* Kernel calls on arrays whose tiles are separate allocations. */
#ifndef CODELETS_KERNEL_TILED_ARRAY_H
#define CODELETS_KERNEL_TILED_ARRAY_H

#include "codelets/kernel/kernel_call.h"

enum { MAX_BATCH_RUNS = 256 };

struct kernel_callback {
    void (*run)(const void *user_data, const struct kernel_call *call);
    const void *user_data;
};

/* Passes the callback one call for each intersection of tiles, on arrays without tile layout. An
 * indivisible kernel is passed on whole. A masked copy is split even without tile layout, so that
 * no array is packed and each list has up to MAX_BATCH_RUNS runs, without loops, in order of `to`.
 */
void split_at_tile_boundaries(const struct kernel_call *call, struct kernel_callback callback);

#endif
