// random_words and random_below for Words: a SIMD vector of counters on the CPU, and one counter on the GPU. The CPU's
// forms are vectorized by hand, because the compiler's versions spend most of each round on shuffles.
#pragma once

#include "kernels/core/words.h"
#include "kernels/math/random.h"

#ifdef __CUDACC__
WORDS_FUNCTION void random_lanes(uint64_t key, Words a, Words b, uint32_t c, uint32_t d, Words *random) {
    const RandomWords words = random_words(key, a, b, c, d);
    UNROLL
    for (int i = 0; i < 4; i++) {
        random[i] = words.v[i];
    }
}

WORDS_FUNCTION Words random_lanes_below(uint32_t count, Words high, Words low) {
    return random_below(count, high, low);
}
#else
#ifdef __SSE2__
#include <emmintrin.h>
#endif

// 64-bit lanes with a word in each low half. The high halves hold garbage, which the multiplication ignores.
typedef uint64_t Halves __attribute__((vector_size(sizeof(Words))));

PORTABLE Halves halves_multiply(Halves halves, uint32_t factor) {
#if defined(__AVX512F__)
    return (Halves)_mm512_mul_epu32((__m512i)halves, _mm512_set1_epi64(factor));
#elif defined(__AVX2__)
    return (Halves)_mm256_mul_epu32((__m256i)halves, _mm256_set1_epi64x(factor));
#elif defined(__SSE2__)
    return (Halves)_mm_mul_epu32((__m128i)halves, _mm_set1_epi64x(factor));
#else
    return (halves & UINT32_MAX) * factor;
#endif
}

// Like random_lanes, with a third word that differs by lane.
PORTABLE void random_lanes_of_three(uint64_t key, Words a, Words b, Words c, uint32_t d, Words *random) {
    const Halves zero = {0};
    Halves even_and_odd[2][4] = {{(Halves)a, (Halves)b, (Halves)c, zero + d},
                                 {(Halves)a >> 32, (Halves)b >> 32, (Halves)c >> 32, zero + d}};
    UNROLL
    for (uint32_t turn = 0; turn < 2 * RANDOM_ROUNDS; turn++) {
        Halves *const words = even_and_odd[turn % 2];
        const Halves first = halves_multiply(words[0], PHILOX_M4x32_0);
        const Halves second = halves_multiply(words[2], PHILOX_M4x32_1);
        words[0] = second >> 32 ^ words[1] ^ ((uint32_t)key + turn / 2 * PHILOX_W32_0);
        words[1] = second;
        words[2] = first >> 32 ^ words[3] ^ ((uint32_t)(key >> 32) + turn / 2 * PHILOX_W32_1);
        words[3] = first;
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        random[i] = (Words)((even_and_odd[0][i] & UINT32_MAX) | even_and_odd[1][i] << 32);
    }
}

PORTABLE void random_lanes(uint64_t key, Words a, Words b, uint32_t c, uint32_t d, Words *random) {
    random_lanes_of_three(key, a, b, words_all(c), d, random);
}

PORTABLE Words random_lanes_below(uint32_t count, Words high, Words low) {
    const Halves even = halves_multiply((Halves)high, count) + (halves_multiply((Halves)low, count) >> 32);
    const Halves odd = halves_multiply((Halves)high >> 32, count) + (halves_multiply((Halves)low >> 32, count) >> 32);
    return (Words)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX));
}
#endif
