/* Elementwise kernel calls whose target has a mask. */
#ifndef CODELETS_KERNEL_MASKED_TARGET_H
#define CODELETS_KERNEL_MASKED_TARGET_H

#include "codelets/kernel/tiled_array.h"

/* Passes the callback calls without a mask that cover each selected element once. `call` is one
 * that split_at_tile_boundaries has produced. */
void split_at_mask(const struct kernel_call *call, struct kernel_callback callback);

#endif
