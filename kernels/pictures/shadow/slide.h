// Computes how the number of set cells under the shadow's disc changes as the disc slides over 32 pixels. The
// arithmetic is bit-sliced: plane p holds binary digit p of all 32 sums.
#pragma once

#include "kernels/core/words.h"
#include "kernels/pictures/shadow/shadow.h"

// A full adder: adds `a` and `b` to *plane, and returns the carry.
WORDS_FUNCTION Words slide_add(Words *plane, Words a, Words b) {
    const Words carry = words_majority(*plane, a, b);
    *plane = words_parity(*plane, a, b);
    return carry;
}

// Adds one row of the disc and returns the carry. The row adds gain + (1 - loss) in place of gain - loss, so that no
// sum is negative.
WORDS_FUNCTION Words slide_row(Words *planes, const uint32_t *window, ShadowTap tap) {
    const uint32_t *const gain = window + tap.gain_word;
    const uint32_t *const loss = window + tap.loss_word;
    return slide_add(&planes[0], words_funnel(words_load(gain), words_load(gain + 1), (int)tap.gain_bit),
                     ~words_funnel(words_load(loss), words_load(loss + 1), (int)tap.loss_bit));
}

WORDS_FUNCTION Words slide_four_rows(Words *planes, const uint32_t *window, const ShadowTap *taps) {
    Words fours[2];
    UNROLL
    for (int i = 0; i < 4; i += 2) {
        const Words first = slide_row(planes, window, taps[i]);
        fours[i / 2] = slide_add(&planes[1], first, slide_row(planes, window, taps[i + 1]));
    }
    return slide_add(&planes[2], fours[0], fours[1]);
}

// Fills `planes` with the binary digits of the change in the count plus tap_count. `plane_count` must be a compile-time
// constant, 8 or 16.
WORDS_FUNCTION void slide_sum(const Shadow *shadow, const uint32_t *window, Words *planes, const int plane_count) {
    UNROLL
    for (int p = 0; p < plane_count; p++) {
        planes[p] = words_all(0);
    }
    for (int row = 0; row < shadow->tap_count; row += SHADOW_ROW_GROUP) {
        const Words first = slide_four_rows(planes, window, shadow->taps + row);
        Words carry = slide_add(&planes[3], first, slide_four_rows(planes, window, shadow->taps + row + 4));
        UNROLL
        for (int p = 4; p < plane_count; p++) {
            carry = slide_add(&planes[p], carry, words_all(0));
        }
    }
}

// Returns whether eight planes are enough. Each row of the disc adds at most 2, and each padding row adds 1.
PORTABLE bool slide_fits_a_byte(const Shadow *shadow) {
    return shadow->tap_count + 2 * shadow->reach + 1 < 256;
}

// Transposes eight planes into bytes: byte k of the result is the sum for pixel 8k + `bit`.
WORDS_FUNCTION Words slide_bytes(const Words *planes, int bit) {
    Words bytes = words_all(0);
    UNROLL
    for (int p = 0; p < 8; p++) {
        bytes |= (bit > p ? planes[p] >> (bit - p) : planes[p] << (p - bit)) & (0x01010101U << p);
    }
    return bytes;
}

// Sets counts[i] to the count at pixel i of the word, minus the count at the pixel just before the word.
WORDS_FUNCTION void slide_counts(const Shadow *shadow, const uint32_t *window, Words *counts, const int plane_count) {
    Words planes[SHADOW_PLANES];
    slide_sum(shadow, window, planes, plane_count);
    UNROLL
    for (int bit = 0; bit < 8; bit++) {
        const Words low = slide_bytes(planes, bit);
        const Words high = plane_count > 8 ? slide_bytes(planes + 8, bit) : words_all(0);
        UNROLL
        for (int shift = 0; shift < 32; shift += 8) {
            counts[shift + bit] = ((low >> shift & 255) | (high >> shift & 255) << 8) - (uint32_t)shadow->tap_count;
        }
    }
    UNROLL
    for (int i = 1; i < 32; i++) {
        counts[i] += counts[i - 1];
    }
}
