// Sets runs of cells in planes of bits.
#include "stages/formats/patterns/pattern.h"

static void paint_row(const View *plane, int x, int y, int count) {
    uint32_t *const row = cells_row(plane, y);
    for (int at = x - plane->rect.x, left = count; left > 0;) {
        const int taken = MIN(left, 32 - (at & 31));
        row[at >> 5] |= low_bits(taken) << (at & 31);
        at += taken;
        left -= taken;
    }
}

void pattern_paint(View cells, Rect rect, int state) {
    const int planes = state == 1 ? 1 : (state - 1) << 1;
    for (int p = 0; planes >> p; p++) {
        const View plane = cells_plane(cells, p);
        for (int y = rect.y; planes >> p & 1 && y < rect.y + rect.height; y++) {
            paint_row(&plane, rect.x, y, rect.width);
        }
    }
}
