// The share of a disc that is covered by set cells.
//
// When the disc slides one pixel right, each of its rows gains a cell and loses one. That change is a sum of single
// bits, so carry-save adders find it for 32 pixels at once, and a running sum along the row gives the count. It costs
// about 0.6 operations for each pixel and unit of radius, whatever the cells are, and is exact in integers.
//
// The cells are first copied to a window with a clear lead-in, where the running sum can start from zero.
#pragma once

#include "kernels/core/dispatch.h"
#include "kernels/core/view.h"
#include "kernels/math/real.h"

enum {
    SHADOW_MAX_RADIUS = 16000, // The change fits in SHADOW_PLANES bits.
    SHADOW_PLANES = 16,
    SHADOW_ROW_GROUP = 8
};

// Where one row of the disc gains and loses its cell: a word of the window, and a bit of that word.
typedef struct __attribute__((aligned(16))) {
    uint32_t gain_word, gain_bit, loss_word, loss_bit;
} ShadowTap;

typedef struct {
    View in;
    double radius, area;
    int reach;      // The disc spans 2 * reach + 1 cells.
    int tap_count;  // Its rows, padded to whole groups with rows of no width.
    int lead_words; // Of the lead-in.
    int words;      // Of the running sum, lead-in included.
    int left;       // The column of the first pixel after the lead-in.
    Point origin;   // The cell at the window's top left.
    int stride, window_rows;
    ShadowTap *taps;
    uint32_t *window;
} Shadow;

PORTABLE int shadow_reach(double radius) {
    return (int)ceil(radius) - 1;
}

size_t shadow_scratch_bytes(double radius, Rect rect);
void shadow_run(Device *device, View in, View out, double radius, Point offset, void *scratch);

DECLARE_KERNEL(shadow_sum, const Shadow *shadow, View out);
