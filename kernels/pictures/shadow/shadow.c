// Lays out the shadow's window, and runs its two kernels.
#include "kernels/pictures/shadow/shadow.h"

#include "kernels/core/words.h"
#include "kernels/pictures/shadow/shadow_window.h"

// Wider outputs are computed in pieces, so that a tap's word offset fits in 32 bits.
enum { PIECE_WIDTH = 1 << 21 };

static Shadow lay_out(double radius, Rect rect) {
    Shadow shadow = {.radius = radius, .area = REAL_PI * radius * radius, .reach = shadow_reach(radius)};
    const int diameter = 2 * shadow.reach + 1;
    shadow.tap_count = divide_up(diameter, SHADOW_ROW_GROUP) * SHADOW_ROW_GROUP;
    shadow.lead_words = cells_words(diameter);
    shadow.words = shadow.lead_words + cells_words(MIN(rect.width, (int)PIECE_WIDTH));
    shadow.stride = (int)round_up((size_t)shadow.words + (size_t)shadow.lead_words + WORDS_MAX_LANES, WORDS_MAX_LANES);
    shadow.window_rows = rect.height + diameter - 1;
    return shadow;
}

size_t shadow_scratch_bytes(double radius, Rect rect) {
    const Shadow shadow = lay_out(radius, rect);
    return (size_t)shadow.tap_count * sizeof(ShadowTap) +
           (size_t)shadow.window_rows * (size_t)shadow.stride * sizeof(uint32_t);
}

void shadow_run(Device *device, View in, View out, double radius, Point offset, void *scratch) {
    for (int left = 0; left < out.rect.width; left += PIECE_WIDTH) {
        const Rect piece = {out.rect.x + left, out.rect.y, out.rect.width - left, out.rect.height};
        Shadow shadow = lay_out(radius, piece);
        shadow.in = in;
        shadow.left = piece.x;
        shadow.origin =
            (Point){piece.x - offset.x - 32 * shadow.lead_words - shadow.reach - 1, piece.y - offset.y - shadow.reach};
        shadow.taps = scratch;
        shadow.window = (uint32_t *)(shadow.taps + shadow.tap_count);
        RUN_KERNEL(shadow_window, device, &shadow,
                   each_range(shadow.stride, MAX(shadow.window_rows, shadow.tap_count)));
        RUN_KERNEL(shadow_sum, device, &shadow, out);
    }
}
