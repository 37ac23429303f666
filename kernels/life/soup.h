// Random cells. Each cell compares a random 64-bit fraction with the density, one binary digit at a time for a whole
// word of cells, until all 32 are decided.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/random.h"

typedef struct {
    uint64_t key;
    uint64_t threshold; // The density times 2^64.
    bool full;          // A density of 1, which the threshold cannot hold.
} Soup;

PORTABLE uint32_t soup_word(const Soup *soup, int word, int y) {
    uint32_t live = soup->full ? ~0U : 0;
    uint32_t undecided = ~live;
    uint64_t digits = soup->threshold;
    for (uint32_t draw = 0; undecided && digits; draw++) {
        const RandomWords random = random_words(soup->key, (uint32_t)word, (uint32_t)y, draw, 0);
        UNROLL
        for (int i = 0; i < 4; i++, digits <<= 1) {
            const uint32_t digit = digits >> 63 ? ~0U : 0;
            live |= undecided & digit & ~random.v[i];
            undecided &= ~(digit ^ random.v[i]);
        }
    }
    return live;
}

PORTABLE uint32_t soup_at(const Soup *soup, int x, int y) {
    const uint32_t low = soup_word(soup, x >> 5, y);
    return x & 31 ? low >> (x & 31) | soup_word(soup, (x >> 5) + 1, y) << (32 - (x & 31)) : low;
}

EACH_WORD(soup, Soup)
