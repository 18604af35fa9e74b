/* Launches axpby.cl on a CUDA stream. */
#include "codelets/devices/cuda_axpby.h"

#define GLOBAL
#define FUNCTION template <typename REAL> static __device__
#include "codelets/devices/axpby.cl"

template <typename REAL>
static __global__ void axpby(struct axpby_task task, const void *source, void *target,
                             const void *offsets)
{
    update_element(task, static_cast<const REAL *>(source), static_cast<REAL *>(target),
                   static_cast<const long *>(offsets), blockIdx.x, threadIdx.x);
}

cudaError_t cuda_run_axpby(const struct axpby_task *task, int single, const void *source,
                           void *target, const void *offsets, size_t groups, cudaStream_t stream)
{
    const auto kernel = single ? axpby<float> : axpby<double>;
    kernel<<<groups, GROUP_SIZE, 0, stream>>>(*task, source, target, offsets);
    return cudaGetLastError();
}
