/* This host's processor parameters, for the GEMV model. */
#ifndef RUNTIME_PLATFORM_PROCESSOR_H
#define RUNTIME_PLATFORM_PROCESSOR_H

#include <hwloc.h>

#include "algos/model/processor.h"

struct processor detect_processor(hwloc_topology_t topology);

#endif
