// The update of 32 spins of one colour, on a lattice that is split as ising.h describes.
//
// The word draws eight random words. The first of them in which a spin's bit is set picks that binary digit of the
// spin's chance, and the digit decides. One spin in 256 has no bit set, and compares a word of its own with the next 32
// digits. That is exact to 2^-40, for a little over two Philox calls a word.
#pragma once

#include "kernels/math/random.h"
#include "kernels/spins/ising.h"

enum { EVEN_BITS = 0x55555555, COLOR_SHIFT = 20, DRAW_SHIFT = 21 };

// One colour's turn in one sweep.
typedef struct {
    uint32_t *cells;
    int width, words, pairs;
    uint32_t color;
    uint64_t step; // Counted from 0.
} Turn;

PORTABLE Turn turn_of(const Lattice *lattice, uint64_t step) {
    const Rect rect = lattice->cells.rect;
    const Turn turn = {(uint32_t *)lattice->cells.data, rect.width, cells_words(rect.width), rect.height / 2, 0, step};
    return turn;
}

// Where a column of words finds its side neighbours on the torus, and what brings their bit into place.
typedef struct {
    int west, east;
    uint32_t west_lift, east_lift;
    uint32_t on_lattice;
} Column;

PORTABLE Column column_of(const Turn *turn, int word) {
    const bool last = word == turn->words - 1;
    const Column column = {word ? word - 1 : turn->words - 1, last ? 0 : word + 1, word ? 1 : 1U << (-turn->width & 31),
                           1U << (last ? (turn->width - 1) & 31 : 31), low_bits(turn->width - 32 * word)};
    return column;
}

PORTABLE uint32_t *turn_row(const Turn *turn, int pair, uint32_t color) {
    return turn->cells + (size_t)(2 * (uint32_t)pair + color) * (uint32_t)turn->words;
}

// Splits a word of a pair of rows, or joins it again.
PORTABLE void turn_exchange(const Turn *turn, int pair, int word) {
    uint32_t *const upper = turn_row(turn, pair, 0) + word;
    uint32_t *const lower = turn_row(turn, pair, 1) + word;
    const uint32_t differing = (*upper ^ *lower) & ~(uint32_t)EVEN_BITS;
    *upper ^= differing;
    *lower ^= differing;
}

PORTABLE uint32_t bits_select(uint32_t which, uint32_t set, uint32_t clear) {
#ifdef __CUDA_ARCH__
    asm("lop3.b32 %0, %0, %1, %2, 0xca;" : "+r"(which) : "r"(set), "r"(clear));
    return which;
#else
    return (which & set) | (~which & clear);
#endif
}

typedef struct {
    uint32_t inner, outer; // Above or below: within the pair of rows, and beyond it.
    uint32_t west, east;
} Neighbors;

// From the other colour's words: in the pairs above and below, and three of its own pair.
PORTABLE Neighbors neighbors_from(const Turn *turn, const Column *column, uint32_t above, uint32_t below, uint32_t west,
                                  uint32_t middle, uint32_t east) {
    const Neighbors around = {middle, bits_select((uint32_t)EVEN_BITS << turn->color, above, below),
                              middle << 1 | west * column->west_lift >> 31, (middle >> 1) + east * column->east_lift};
    return around;
}

PORTABLE Neighbors neighbors_at(const Turn *turn, int pair, int word) {
    const Column column = column_of(turn, word);
    const uint32_t other = turn->color ^ 1;
    const uint32_t *const row = turn_row(turn, pair, other);
    return neighbors_from(turn, &column, turn_row(turn, pair ? pair - 1 : turn->pairs - 1, other)[word],
                          turn_row(turn, pair + 1 < turn->pairs ? pair + 1 : 0, other)[word], row[column.west],
                          row[word], row[column.east]);
}

// Every bond has one end of each colour, so one colour's turn sees them all.
PORTABLE void turn_count(const Turn *turn, int pair, int word, uint32_t *population, uint32_t *bonds) {
    const uint32_t spins = turn_row(turn, pair, turn->color)[word];
    const uint32_t on_lattice = low_bits(turn->width - 32 * word);
    const Neighbors around = neighbors_at(turn, pair, word);
    *population += (uint32_t)(count_bits(spins) + count_bits(around.inner));
    *bonds +=
        (uint32_t)(count_bits(spins ^ around.inner) + count_bits(spins ^ around.outer) +
                   count_bits((spins ^ around.west) & on_lattice) + count_bits((spins ^ around.east) & on_lattice));
}

// Joins a word's number in the first word of its counter.
PORTABLE uint32_t turn_draw(const Turn *turn, uint32_t draw) {
    return turn->color << COLOR_SHIFT | draw << DRAW_SHIFT;
}

PORTABLE RandomWords turn_random(const Ising *ising, const Turn *turn, uint32_t pair, uint32_t word, uint32_t draw) {
    return random_words(ising->key, word | turn_draw(turn, draw), pair, (uint32_t)turn->step,
                        (uint32_t)(turn->step >> 32));
}

PORTABLE uint32_t picked_digits(const uint32_t *digits, const uint32_t *random) {
    uint32_t picked = random[ISING_DIGITS - 1] & digits[ISING_DIGITS - 1];
    UNROLL
    for (int digit = ISING_DIGITS - 2; digit >= 0; digit--) {
        picked = bits_select(random[digit], digits[digit], picked);
    }
    return picked;
}

// The spins after their turn, given the words of draws 0 and 1. Those in *undecided are left as they were, for
// ising_settle. `symmetric` is a constant.
PORTABLE uint32_t ising_decide(const Ising *ising, const uint32_t *random, uint32_t spins, Neighbors around,
                               const bool symmetric, uint32_t *undecided) {
    *undecided = ~(random[0] | random[1] | random[2] | random[3] | random[4] | random[5] | random[6] | random[7]);
    // The class is some_ones + east + 2 * some_twos.
    const uint32_t some_ones = around.inner ^ around.outer ^ around.west;
    const uint32_t some_twos = bits_select(around.inner ^ around.outer, around.west, around.inner);
    const uint32_t odd = some_ones ^ around.east;
    const uint32_t twos = some_twos ^ (some_ones & around.east);
    uint32_t against = 0;
    uint32_t favoured = 0;
    if (symmetric) {
        // A tie has a chance of one half, or under Metropolis of 1.
        const uint32_t tie = random[0] | ~ising->heat_bath;
        against = bits_select(odd, picked_digits(ising->digits[1], random),
                              bits_select(twos, tie, picked_digits(ising->digits[0], random)));
        favoured = bits_select(some_twos, ising->favoured[4], ising->favoured[0]) & (odd | ~twos);
    } else {
        uint32_t picked[ISING_CLASSES];
        UNROLL
        for (int up = 0; up < ISING_CLASSES; up++) {
            picked[up] = picked_digits(ising->digits[up], random);
        }
#define BY_CLASS(of)                                                                                                   \
    bits_select(odd, bits_select(some_twos, (of)[3], (of)[1]),                                                         \
                bits_select(twos, (of)[2], bits_select(some_twos, (of)[4], (of)[0])))
        against = BY_CLASS(picked);
        favoured = BY_CLASS(ising->favoured);
#undef BY_CLASS
    }
    // Under Metropolis, a spin that is against the favoured direction always turns.
    const uint32_t may = ising->heat_bath | ~(spins ^ favoured);
    return bits_select(*undecided, spins, favoured ^ (against & may));
}

// Gives one undecided spin its turn. The result is its bit if it flips, and else zero.
PORTABLE uint32_t ising_settle(const Ising *ising, const Turn *turn, int pair, int word, int bit) {
    const uint32_t spins = turn_row(turn, pair, turn->color)[word];
    const Neighbors around = neighbors_at(turn, pair, word);
    const uint32_t up =
        (around.inner >> bit & 1) + (around.outer >> bit & 1) + (around.west >> bit & 1) + (around.east >> bit & 1);
    const uint32_t random = turn_random(ising, turn, (uint32_t)pair, (uint32_t)word, 2 + (uint32_t)bit).v[0];
    const uint32_t may = ising->heat_bath | ~(spins ^ ising->favoured[up]);
    return (spins ^ ising->favoured[up] ^ (random < ising->rest[up] ? may : 0)) & 1U << bit;
}
