/* Validation of toroid_attach's options. */
#ifndef RUNTIME_PLATFORM_ATTACH_OPTIONS_H
#define RUNTIME_PLATFORM_ATTACH_OPTIONS_H

#include <toroid/starpu.h>

#include "runtime/base/status.h"

/* Local. */
toroid_status check_attach_options(const toroid_grant *grant, int thread_level);

#endif
