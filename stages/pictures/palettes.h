// The built-in palettes.
#pragma once

#include "kernels/math/color.h"

#include <jansson.h>

// Ends with NULL.
extern const char *const PALETTE_NAMES[];

// Returns the palette with this index in PALETTE_NAMES. Each palette is a loop, and most run from dark to light and
// back. Unless `cyclic` is set, only the first half is returned.
Ramp palette_ramp(int index, bool cyclic);

// For the preview. Returns up to `most` evenly spaced samples of the colours, each as #rrggbbaa.
json_t *palette_json(const Pixel *colors, int count, int most);
// Returns a few such samples of each built-in palette, by its name.
json_t *palette_swatches(bool cyclic);
