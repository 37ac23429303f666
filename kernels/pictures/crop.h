// Copies a buffer, shifted by a whole number of pixels. Outside the input, cells are dead, field values are zero and
// pixels are transparent.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/color.h"

typedef struct {
    View in;
    Point at;  // The input's pixel that goes to (0, 0).
    Rect kept; // The part of an image that is copied, which lies within in.rect.
} Crop;

PORTABLE uint32_t crop_cells_at(const Crop *crop, int x, int y) {
    return cells_from(&crop->in, x + crop->at.x, y + crop->at.y);
}

PORTABLE double crop_field_at(const Crop *crop, int x, int y) {
    return rect_holds(crop->in.rect, x + crop->at.x, y + crop->at.y)
               ? *field_at(&crop->in, x + crop->at.x, y + crop->at.y)
               : 0;
}

PORTABLE Pixel crop_image_at(const Crop *crop, int x, int y) {
    return rect_holds(crop->kept, x + crop->at.x, y + crop->at.y) ? *image_at(&crop->in, x + crop->at.x, y + crop->at.y)
                                                                  : pixel_transparent();
}

EACH_WORD(crop_cells, Crop)
EACH_VALUE(crop_field, Crop)
EACH_PIXEL(crop_image, Crop)
