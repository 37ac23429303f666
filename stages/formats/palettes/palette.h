// Palette files, known by their content: Fractint's .map, and GIMP's .ggr gradients.
#pragma once

#include "kernels/math/color.h"
#include "stages/formats/lines.h"

enum { PALETTE_MAX_COLORS = 65536 };

// Evenly spaced colours.
typedef struct {
    Pixel *colors; // The caller frees them, whether or not reading succeeds.
    int count;
} Palette;

extern const InputFormat PALETTE_FORMAT;

// A gradient is sampled to suit a ramp that is `cyclic` or not.
bool palette_read(FileBytes *file, bool cyclic, Palette *palette, Error *error);

// For palette_read: a gradient, from just past its signature.
bool gradient_read(Lines *lines, bool cyclic, Palette *palette);
