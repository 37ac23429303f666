// What every CUDA launch needs.
#pragma once

#include "kernels/dispatch.h"

enum { WARP = 32, GRID_MAX_ROWS = 65535 };
#define ALL_LANES 0xffffffffu

#define LAUNCH(kernel, device, grid, block, ...)                                                                       \
    do {                                                                                                               \
        kernel<<<grid, block, 0, (cudaStream_t)(device)->stream>>>(__VA_ARGS__);                                       \
        device_cuda_ok(device, cudaGetLastError());                                                                    \
    } while (0)
