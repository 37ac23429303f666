// One picture through the holes of another, darkened by a shadow. Only the picture that shows is read.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/color.h"

typedef struct {
    View mask, front, back, shadow;
    double intensity, sharpness;
} Composite;

PORTABLE Pixel composite_at(const Composite *composite, int x, int y) {
    if (cell_at(&composite->mask, x, y)) {
        return *image_at(&composite->front, x, y);
    }
    const Pixel back = *image_at(&composite->back, x, y);
    if (composite->shadow.kind == KIND_NONE) {
        return back;
    }
    const double depth = real_clamp(*field_at(&composite->shadow, x, y), -1e300, 1e300);
    const double tone = 1 - composite->intensity + composite->intensity * real_exp(-composite->sharpness * depth);
    const Pixel dark = {channel_round(back.red * tone), channel_round(back.green * tone),
                        channel_round(back.blue * tone), back.alpha};
    return dark;
}

EACH_PIXEL(composite, Composite)
