// The device functions that a model's kernels can call. The kernels themselves are generated whole.
#include "kernels/code/functions.cuh"
#include "kernels/models/convolution.h"

// `plane` points to the site's replica.
#define CONVOLVE_DEFINE(Scalar, Result, result)                                                                        \
    extern "C" __device__ Result call_convolve_##Scalar(uint64_t plane, uint64_t taps, uint32_t count, uint32_t evens, \
                                                        uint32_t width, uint32_t height, uint32_t depth,               \
                                                        uint32_t edges, uint32_t x, uint32_t y, uint32_t z) {          \
        const SiteGrid grid = {{(int)whole(width), (int)whole(height), (int)whole(depth)}, 1, (EdgeMode)whole(edges)}; \
        const Scalar sum =                                                                                             \
            convolve_##Scalar((const Scalar *)whole(plane), &grid, (const Tap *)whole(taps), (int)whole(count),        \
                              whole(evens), (int)whole(x), (int)whole(y), (int)whole(z));                              \
        return result;                                                                                                 \
    }

CONVOLVE_DEFINE(float, TwoFloats, TwoFloats{float_word(sum, 0)})
CONVOLVE_DEFINE(double, Complex, (Complex{sum, 0}))
