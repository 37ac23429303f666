// Places a box at an edge, at a corner or in the middle of a picture.
#pragma once

#include "stages/option.h"

// The index of one of ANCHOR_CHOICES, which go row by row.
typedef int Anchor;
#define ANCHOR_CHOICES                                                                                                 \
    CHOICES("top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right")

// Returns the top left corner of a box of this `size`. `margin` is the gap to the edge, as a share of the picture's
// height.
static inline Pair anchor_corner(Anchor anchor, double margin, Size picture, Pair size) {
    const double gap = margin * picture.height;
    const int column = anchor % 3;
    const int row = anchor / 3;
    return (Pair){gap + 0.5 * column * (picture.width - 2 * gap - size.x),
                  gap + 0.5 * row * (picture.height - 2 * gap - size.y)};
}
