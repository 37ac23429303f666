// What every CUDA launch needs.
#pragma once

#include "kernels/core/dispatch.h"

enum { WARP = 32, GRID_MAX_ROWS = 65535 };
#define ALL_LANES 0xffffffffu

#define LAUNCH(kernel, device, grid, block, ...) LAUNCH_SHARING(kernel, device, grid, block, 0, __VA_ARGS__)
// With so many bytes of dynamic shared memory.
#define LAUNCH_SHARING(kernel, device, grid, block, bytes, ...)                                                        \
    do {                                                                                                               \
        kernel<<<grid, block, bytes, (cudaStream_t)(device)->stream>>>(__VA_ARGS__);                                   \
        device_cuda_ok(device, cudaGetLastError());                                                                    \
    } while (0)

// The sum over a whole warp, in its first lane.
template <typename Number> static __device__ __forceinline__ Number warp_sum(Number value) {
    UNROLL
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        value += __shfl_down_sync(ALL_LANES, value, distance);
    }
    return value;
}

// Adds the values of a whole warp to a sum in memory.
static __device__ __forceinline__ void warp_add(uint64_t *sum, uint64_t value) {
    value = warp_sum(value);
    if (threadIdx.x % WARP == 0 && value != 0) {
        atomicAdd((unsigned long long *)sum, (unsigned long long)value);
    }
}
