/* Converts the user's options to the planner's. */
#ifndef RUNTIME_OBJECTS_OPTIONS_H
#define RUNTIME_OBJECTS_OPTIONS_H

#include "runtime/objects/context.h"

/* Checks `options` and `settings`, which may be NULL, and sets the context's grid and planner
 * options for `context->size` ranks. */
toroid_status options_parse(toroid_context *context, const toroid_options *options,
                            const char *settings);

uint64_t options_compute_digest(const toroid_context *context);

#endif
