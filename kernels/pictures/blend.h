// One image on another. The mode gives the colour where both cover; elsewhere each shows as it is.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/color.h"

typedef enum { BLEND_OVER, BLEND_ADD, BLEND_MULTIPLY, BLEND_SCREEN } BlendMode;

typedef struct {
    View front, back;
    BlendMode mode;
    double opacity;
} Blend;

PORTABLE double blend_channel(BlendMode mode, double front, double back) {
    const double product = front * back * (1.0 / CHANNEL_MAX);
    return mode == BLEND_OVER       ? front
           : mode == BLEND_ADD      ? front + back
           : mode == BLEND_MULTIPLY ? product
                                    : front + back - product;
}

PORTABLE Pixel blend_at(const Blend *blend, int x, int y) {
    Pixel front = *image_at(&blend->front, x, y);
    Pixel back = *image_at(&blend->back, x, y);
    const Pixel both = pixel_round(blend_channel(blend->mode, front.red, back.red),
                                   blend_channel(blend->mode, front.green, back.green),
                                   blend_channel(blend->mode, front.blue, back.blue), CHANNEL_MAX);
    const double over = front.alpha * (1.0 / CHANNEL_MAX) * blend->opacity;
    const double under = back.alpha * (1.0 / CHANNEL_MAX);
    front.alpha = back.alpha = CHANNEL_MAX;
    ColorSum sum = color_sum_empty();
    color_sum_add(&sum, both, over * under);
    color_sum_add(&sum, front, over * (1 - under));
    color_sum_add(&sum, back, (1 - over) * under);
    sum.weight = 1;
    return color_sum_mean(&sum);
}

EACH_PIXEL(blend, Blend)
