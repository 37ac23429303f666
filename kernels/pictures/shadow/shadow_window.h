// Prepares the inputs of the shadow's running sum: the window, which is an aligned and padded copy of the cells, and
// the taps, which are the outline of the disc.
#pragma once

#include "kernels/core/each.h"
#include "kernels/pictures/shadow/shadow.h"

// Returns the largest integer w with w^2 + j^2 < radius^2.
PORTABLE int disc_half_width(double radius, int j) {
    const double limit = radius * radius - (double)j * j;
    const int guess = (int)sqrt(limit);
    return guess > 0 && (double)guess * guess >= limit ? guess - 1 : guess;
}

PORTABLE ShadowTap shadow_tap(const Shadow *shadow, int row) {
    ShadowTap tap = {0, 0, 0, 0};
    if (row <= 2 * shadow->reach) {
        const int half = disc_half_width(shadow->radius, row - shadow->reach);
        const uint32_t start = (uint32_t)row * (uint32_t)shadow->stride;
        const uint32_t gain = (uint32_t)(shadow->reach + 1 + half);
        const uint32_t loss = (uint32_t)(shadow->reach - half);
        const ShadowTap edges = {start + gain / 32, gain % 32, start + loss / 32, loss % 32};
        tap = edges;
    }
    return tap;
}

PORTABLE void shadow_window_at(const Shadow *shadow, int word, int row) {
    if (row < shadow->window_rows) {
        shadow->window[(size_t)row * (size_t)shadow->stride + (size_t)word] =
            word < shadow->lead_words ? 0
                                      : cells_from(&shadow->in, shadow->origin.x + 32 * word, shadow->origin.y + row);
    }
    if (word == 0 && row < shadow->tap_count) {
        shadow->taps[row] = shadow_tap(shadow, row);
    }
}

EACH_ITEM(shadow_window, Shadow)
