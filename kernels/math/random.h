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

// A number below `count`, from 64 random bits.
PORTABLE uint32_t random_below(uint32_t count, uint32_t high, uint32_t low) {
    return (uint32_t)(((uint64_t)high * count + ((uint64_t)low * count >> 32)) >> 32);
}

typedef struct {
    uint64_t digits; // The chance times 2^64.
    bool certain;    // A chance of 1, which those cannot hold.
} Chance;

PORTABLE Chance chance_of(double chance) {
    const Chance result = {chance < 1 ? (uint64_t)(chance * 0x1p64) : 0, chance >= 1};
    return result;
}

// 32 trials of one chance. Each compares a random fraction with it, one binary digit at a time, until all are decided.
typedef struct {
    uint32_t won, undecided;
    uint64_t digits;
} Trials;

// The bits that are not wanted lose.
PORTABLE Trials trials_of(Chance chance, uint32_t wanted) {
    const Trials trials = {chance.certain ? wanted : 0, chance.certain ? 0 : wanted, chance.digits};
    return trials;
}

PORTABLE bool trials_go_on(const Trials *trials) {
    return trials->undecided && trials->digits;
}

// Each word holds the next digit of all the fractions.
PORTABLE void trials_compare(Trials *trials, RandomWords random) {
    UNROLL
    for (int i = 0; i < 4; i++, trials->digits <<= 1) {
        const uint32_t digit = trials->digits >> 63 ? ~0U : 0;
        trials->won |= trials->undecided & digit & ~random.v[i];
        trials->undecided &= ~(digit ^ random.v[i]);
    }
}
