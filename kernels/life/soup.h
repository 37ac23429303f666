// Random cells, in any number of layers and replicas.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/random.h"

typedef struct {
    View out; // Its rect has no negative column.
    int layers;
    uint64_t first_replica;
    uint64_t key;
    Chance density; // For two states. More are drawn evenly.
} Soup;

PORTABLE RandomWords soup_random(const Soup *soup, int column, int y, int sheet, uint32_t draw) {
    const uint64_t replica = soup->first_replica + (uint64_t)(sheet / soup->layers);
    return random_words(soup->key + (replica >> 32), (uint32_t)column, (uint32_t)y,
                        draw | (uint32_t)(sheet % soup->layers) << 8, (uint32_t)replica);
}

PORTABLE uint32_t soup_word(const Soup *soup, int word, int y, int sheet) {
    Trials trials = trials_of(soup->density, ~0U);
    for (uint32_t draw = 0; trials_go_on(&trials); draw++) {
        trials_compare(&trials, soup_random(soup, word, y, sheet, draw));
    }
    return trials.won;
}

// Rows are counted through the sheets.
PORTABLE void soup_at(const Soup *soup, int word, int row) {
    const Rect rect = soup->out.rect;
    const int sheet = row / rect.height;
    const int x = rect.x + 32 * word;
    const int y = rect.y + row % rect.height;
    const int count = MIN(32, rect.width - 32 * word);
    uint32_t planes[MAX_PLANES] = {0};
    if (soup->out.states == 2) {
        planes[0] = soup_word(soup, x >> 5, y, sheet) >> (x & 31);
        planes[0] |= x & 31 ? soup_word(soup, (x >> 5) + 1, y, sheet) << (32 - (x & 31)) : 0;
    }
    for (int bit = 0; soup->out.states > 2 && bit < count; bit++) {
        const RandomWords random = soup_random(soup, x + bit, y, sheet, 0);
        cells_set_state(planes, bit, random_below((uint32_t)soup->out.states, random.v[0], random.v[1]));
    }
    UNROLL
    for (int p = 0; p < MAX_PLANES; p++) {
        if (p < cells_planes(soup->out.states)) {
            const View plane = cells_plane(cells_sheet(soup->out, (size_t)sheet), p);
            cells_row(&plane, y)[word] = planes[p] & low_bits(count);
        }
    }
}

EACH_ITEM(soup, Soup)
