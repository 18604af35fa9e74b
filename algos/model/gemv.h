/* The analytical GEMV model of Akimova and Gareev (DOI 10.14529/cmse200105). Nothing is timed. */
#ifndef ALGOS_MODEL_GEMV_H
#define ALGOS_MODEL_GEMV_H

#include <stdint.h>

#include "algos/layout/blocking.h"
#include "algos/model/processor.h"

/* The formulas as published, or reconstructed where the text is damaged. */
struct blocking gemv_get_published_blocking(const struct processor *processor, int element_size);

/* The local matrix, as it is stored. */
struct gemv_shape {
    int64_t rows, columns;
    int element_size;
    bool one_pass; /* for the normal operator */
};

/* The kernels' blocking: the same, except where parameter sweeps found a formula poor. */
struct blocking gemv_get_blocking(const struct processor *processor, struct gemv_shape shape);

#endif
