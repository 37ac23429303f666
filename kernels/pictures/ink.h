// Paints one colour through a rectangle of coverage, such as a caption's letters. All else is transparent.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/color.h"

typedef struct {
    const uint16_t *coverage; // For each pixel of `rect`, from 0 to CHANNEL_MAX.
    Rect rect;
    Pixel color;
} Ink;

PORTABLE Pixel ink_at(const Ink *ink, int x, int y) {
    if (!rect_holds(ink->rect, x, y)) {
        return pixel_transparent();
    }
    const uint32_t covered =
        ink->coverage[(size_t)(y - ink->rect.y) * (size_t)ink->rect.width + (size_t)(x - ink->rect.x)];
    Pixel pixel = ink->color;
    pixel.alpha = (uint16_t)((covered * pixel.alpha + CHANNEL_MAX / 2) / CHANNEL_MAX);
    return pixel.alpha > 0 ? pixel : pixel_transparent();
}

EACH_PIXEL(ink, Ink)
