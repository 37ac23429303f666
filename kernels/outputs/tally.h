// Sums over a whole lattice. All are integers, so the order of adding does not matter.
#pragma once

#include "kernels/core/dispatch.h"
#include "kernels/core/lattice.h"
#include "kernels/math/random.h"

typedef struct {
    View cells; // Its rect begins at (0, 0).
    bool bonds, hash;
} TallyJob;

enum { TALLY_GROUP = 4 };

// Adds a group of words of one row. Its hash is Philox of the words, keyed by their place.
PORTABLE void tally_group(const TallyJob *job, int first, int y, Tally *tally) {
    const View *const cells = &job->cells;
    const int width = cells->rect.width;
    const int end = MIN(first + TALLY_GROUP, cells_words(width));
    const uint32_t *const row = cells_row(cells, y);
    const uint32_t *const below = cells_row(cells, y + 1 < cells->rect.height ? y + 1 : 0);
    for (int word = first; word < end; word++) {
        tally->population += (uint64_t)count_bits(row[word]);
        uint32_t dying = 0;
        for (int p = 1; p < cells_planes(cells->states); p++) {
            const View plane = cells_plane(*cells, p);
            dying |= cells_row(&plane, y)[word];
        }
        tally->dying += (uint64_t)count_bits(dying);
        if (job->bonds) {
            const bool last = 32 * word + 32 >= width;
            const uint32_t east = row[word] >> 1 | (last ? (row[0] & 1) << ((width - 1) & 31) : row[word + 1] << 31);
            tally->bonds += (uint64_t)(count_bits(row[word] ^ east) + count_bits(row[word] ^ below[word]));
        }
    }
    for (int p = 0; job->hash && p < cells_planes(cells->states); p++) {
        const View plane = cells_plane(*cells, p);
        uint32_t words[TALLY_GROUP];
        UNROLL
        for (int i = 0; i < TALLY_GROUP; i++) {
            words[i] = first + i < end ? cells_row(&plane, y)[first + i] : 0;
        }
        if (words[0] | words[1] | words[2] | words[3]) {
            const RandomWords mixed = random_words((uint64_t)y << 32 | (uint32_t)(first * MAX_PLANES + p), words[0],
                                                   words[1], words[2], words[3]);
            tally->hash[0] += (uint64_t)mixed.v[0] << 32 | mixed.v[1];
            tally->hash[1] += (uint64_t)mixed.v[2] << 32 | mixed.v[3];
        }
    }
}

// Adds to *tally, which is in the device's memory.
DECLARE_KERNEL(tally, const TallyJob *job, Tally *tally);
