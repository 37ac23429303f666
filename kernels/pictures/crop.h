// A buffer moved by a whole number of pixels. Where it has nothing, cells are clear, values zero and pixels
// transparent.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/color.h"

typedef struct {
    View in;
    Point at; // The input's pixel that goes to (0, 0).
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
    return rect_holds(crop->in.rect, x + crop->at.x, y + crop->at.y)
               ? *image_at(&crop->in, x + crop->at.x, y + crop->at.y)
               : pixel_transparent();
}

EACH_WORD(crop_cells, Crop)
EACH_VALUE(crop_field, Crop)
EACH_PIXEL(crop_image, Crop)

// Every plane of `out`. One that the input lacks is cleared.
static inline void crop_planes(Device *device, View in, Point at, View out) {
    for (int plane = 0; plane < cells_planes(out.states); plane++) {
        Crop crop = {cells_plane(in, plane), at};
        crop.in.rect.height *= plane < cells_planes(in.states);
        RUN_KERNEL(crop_cells, device, &crop, cells_plane(out, plane));
    }
}
