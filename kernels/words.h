// Bit-sliced arithmetic. `Words` is one 32-bit word on the GPU and a vector of them on the CPU, so a kernel's logic is
// written once for both.
#pragma once

#include "kernels/portable.h"

#include <string.h>

// Rows that are read as Words are padded to this many words, whatever reads them.
enum { WORDS_MAX_LANES = 16 };

#ifdef __CUDACC__
typedef uint32_t Words;
#define WORDS_FUNCTION static __device__ __forceinline__

WORDS_FUNCTION Words words_load(const uint32_t *from) {
    return *from;
}

// The 32 bits that begin `shift` (0 to 31) places into the pair.
WORDS_FUNCTION Words words_funnel(Words low, Words high, int shift) {
    return __funnelshift_r(low, high, shift);
}
#else
#if defined(__AVX512F__)
enum { WORDS_LANES = 16 };
#elif defined(__AVX2__)
enum { WORDS_LANES = 8 };
#else
enum { WORDS_LANES = 4 };
#endif
typedef uint32_t Words __attribute__((vector_size(WORDS_LANES * sizeof(uint32_t))));
#define WORDS_FUNCTION PORTABLE

WORDS_FUNCTION Words words_load(const uint32_t *from) {
    Words words;
    memcpy(&words, from, sizeof words);
    return words;
}

WORDS_FUNCTION Words words_funnel(Words low, Words high, int shift) {
    return low >> shift | high << 1 << (31 - shift);
}
#endif

WORDS_FUNCTION Words words_all(uint32_t word) {
    const Words zero = {0};
    return zero | word;
}

WORDS_FUNCTION Words words_parity(Words a, Words b, Words c) {
    return a ^ b ^ c;
}

WORDS_FUNCTION Words words_majority(Words a, Words b, Words c) {
    return (a & b) | (c & (a | b));
}
