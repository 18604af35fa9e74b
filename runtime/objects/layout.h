/* Conversion between the user's layouts and the views that schedules read. */
#ifndef RUNTIME_OBJECTS_LAYOUT_H
#define RUNTIME_OBJECTS_LAYOUT_H

#include "runtime/objects/context.h"

/* Checks the layout and fills in its defaults. */
toroid_status layout_resolve(toroid_context *context, const toroid_layout *layout,
                             toroid_precision *precision, struct view *view);

/* Fails unless the window lies within the view. */
toroid_status restrict_to_window(struct view *view, toroid_window window);

toroid_layout make_public_layout(toroid_precision precision, const struct view *view);

#endif
