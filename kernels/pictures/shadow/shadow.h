// The shadow at a pixel is the fraction of a disc around the pixel that set cells cover.
//
// When the disc slides one pixel right, each of its rows gains a cell and loses a cell. The change in the count is a
// sum of single bits, so bit-sliced carry-save adders find it for 32 pixels at once, and a running sum along the row
// gives the count. That costs about 0.6 operations per pixel for each unit of radius, whatever the cells are, and the
// count is exact.
//
// The cells are first copied to a scratch window. Each row of the window begins with a lead-in of dead cells, so that
// the running sum can start from zero.
#pragma once

#include "kernels/core/dispatch.h"
#include "kernels/core/view.h"
#include "kernels/math/real.h"

enum {
    SHADOW_MAX_RADIUS = 16000, // Up to this radius, the change in the count fits in SHADOW_PLANES bits.
    SHADOW_PLANES = 16,
    SHADOW_ROW_GROUP = 8
};

// The positions of the cell that one row of the disc gains and of the cell that it loses. Each is a word offset in the
// window and a bit of that word.
typedef struct __attribute__((aligned(16))) {
    uint32_t gain_word, gain_bit, loss_word, loss_bit;
} ShadowTap;

typedef struct {
    View in;
    double radius, area;
    int reach;      // The disc spans 2 * reach + 1 cells.
    int tap_count;  // The disc's rows, padded with empty rows to a multiple of SHADOW_ROW_GROUP.
    int lead_words; // The length of the lead-in.
    int words;      // The length of the running sum, including the lead-in.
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
