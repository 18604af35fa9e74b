/* axpby.cl, compiled by nvcc. */
#ifndef CODELETS_DEVICES_CUDA_AXPBY_H
#define CODELETS_DEVICES_CUDA_AXPBY_H

#include <cuda_runtime_api.h>

#include "codelets/devices/axpby.h"

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cuda_run_axpby(const struct axpby_task *task, int single, const void *source,
                           void *target, const void *offsets, size_t groups, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
