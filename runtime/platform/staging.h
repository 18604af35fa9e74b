/* Tile transfers that overlap a CUDA device's computation, even from pageable memory. */
#ifndef RUNTIME_PLATFORM_STAGING_H
#define RUNTIME_PLATFORM_STAGING_H

#include <starpu.h>

/* For starpu_data_register: StarPU's matrix interface, with these transfers where CUDA is built. */
struct starpu_data_interface_ops *staging_get_interface(void);

/* Call after all tiles are unregistered. */
void staging_close(void);

#endif
