// A whole lattice, as the kernels that step it see it. It keeps the layout of any other cells, so it is its own output.
#pragma once

#include "kernels/core/view.h"

typedef struct {
    uint64_t population; // Live cells.
    uint64_t bonds;      // Pairs of neighbours, on a torus, that differ.
    uint64_t hash[2];    // Of every state.
    uint64_t dying;      // Cells of the states above 1.
} Tally;

typedef struct {
    View cells; // Its rect begins at (0, 0).
    // As large again, for a kernel that cannot work in place. The kernel leaves the result at cells.data, swapping the
    // two.
    void *spare;
    // For a kernel that takes its own tallies. If not NULL, it adds to the next of these after each period of steps.
    Tally *tallies;
    uint64_t tally_period;
    bool bonds, hash; // Whether those are wanted, beside the population.
} Lattice;

PORTABLE void lattice_swap(Lattice *lattice) {
    void *const stepped = lattice->spare;
    lattice->spare = lattice->cells.data;
    lattice->cells.data = stepped;
}

// The 32 cells from column x rightwards on a row that wraps, as often as its width requires.
PORTABLE uint32_t row_wrapped(const uint32_t *row, int width, int x) {
    uint32_t cells = 0;
    int at = x >= 0 && x < width ? x : modulo(x, width);
    for (int filled = 0; filled < 32;) {
        const int taken = MIN(32 - (at & 31), width - at);
        cells |= row[at >> 5] >> (at & 31) << filled;
        filled += taken;
        at = at + taken == width ? 0 : at + taken;
    }
    return cells;
}

// Which bits of a row's word are on the lattice. Any word may be asked about.
PORTABLE uint32_t word_on_lattice(int width, int word) {
    return word < 0 || 32 * word >= width ? 0 : low_bits(width - 32 * word);
}
