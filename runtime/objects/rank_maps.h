/* Grids on an explicit list of a context's ranks. */
#ifndef RUNTIME_OBJECTS_RANK_MAPS_H
#define RUNTIME_OBJECTS_RANK_MAPS_H

#include "runtime/objects/context.h"

/* For a layout with `ranks` set. Equal lists give equal grids, which the context owns. */
toroid_status rank_maps_make_grid(toroid_context *context, const toroid_layout *layout,
                                  struct grid *grid);

#endif
