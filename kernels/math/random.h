// Random bits: Philox4x32-10, counted by place and step and never by thread, so they are the same however work is
// split.
#pragma once

#include "kernels/core/portable.h"

#ifdef __CUDACC__
#define R123_CUDA_DEVICE __host__ __device__
#endif
// From the default, a 64-bit product, nvcc 13 makes a multiplication and an addition of zero.
#ifdef __CUDA_ARCH__
#define R123_USE_64BIT 0
#define R123_USE_MULHILO32_MULHI_INTRIN 1
#define R123_MULHILO32_MULHI_INTRIN __umulhi
#endif
#define R123_USE_SSE 0
#include <Random123/philox.h>

enum { RANDOM_ROUNDS = 10 };

typedef philox4x32_ctr_t RandomWords;

PORTABLE RandomWords random_words(uint64_t key, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    const philox4x32_key_t halves = {{(uint32_t)key, (uint32_t)(key >> 32)}};
    const philox4x32_ctr_t counter = {{a, b, c, d}};
    return philox4x32_R(RANDOM_ROUNDS, counter, halves);
}
