// The built-in palettes.
#pragma once

#include "kernels/math/color.h"

// Ends with NULL.
extern const char *const PALETTE_NAMES[];

// Each palette is a loop. One that is not wanted as `cyclic` is cut at its lightest colour, and so runs dark to light.
Ramp palette_ramp(int index, bool cyclic);
