// The change in a disc's count as it slides over a word of pixels.
#pragma once

#include "kernels/core/words.h"
#include "kernels/pictures/shadow/shadow.h"

// Adds two bits to a plane, and gives the carry.
WORDS_FUNCTION Words slide_add(Words *plane, Words a, Words b) {
    const Words carry = words_majority(*plane, a, b);
    *plane = words_parity(*plane, a, b);
    return carry;
}

// A row adds gain + (1 - loss), which is never negative.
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

// One plane for each binary digit of the change plus tap_count. `plane_count` is a constant, 8 or 16.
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

// Each real row adds at most 2, and each row of padding adds 1.
PORTABLE bool slide_fits_a_byte(const Shadow *shadow) {
    return shadow->tap_count + 2 * shadow->reach + 1 < 256;
}

// Eight planes as bytes: byte k of the result belongs to pixel 8k + `bit`.
WORDS_FUNCTION Words slide_bytes(const Words *planes, int bit) {
    Words bytes = words_all(0);
    UNROLL
    for (int p = 0; p < 8; p++) {
        bytes |= (bit > p ? planes[p] >> (bit - p) : planes[p] << (p - bit)) & (0x01010101U << p);
    }
    return bytes;
}

// The count at each of a word's pixels, less the count just before the word.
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
