// Live cells at 1, over what is left of the frame before.
#pragma once

#include "kernels/core/each.h"

typedef struct {
    View cells, before; // `before` is the output itself.
    double decay;
    bool first;
} Trail;

PORTABLE double trail_at(const Trail *trail, int x, int y) {
    const double faded = trail->first ? 0 : *field_at(&trail->before, x, y) * trail->decay;
    // Subnormal numbers are slow on a CPU, and a value would never leave them.
    return cell_at(&trail->cells, x, y) ? 1 : faded < 0x1p-1000 ? 0 : faded;
}

EACH_VALUE(trail, Trail)
