/* CUDA's runtime, whose errors end the program as they do inside StarPU. */
#ifndef CODELETS_DEVICES_CUDA_H
#define CODELETS_DEVICES_CUDA_H

#include <starpu.h>

static inline void cuda_check(cudaError_t error)
{
    if (error != cudaSuccess) {
        STARPU_CUDA_REPORT_ERROR(error);
    }
}

#endif
