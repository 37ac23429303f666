// Values to colours, through a curve and a ramp.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/color.h"
#include "kernels/math/resample.h"

typedef enum { TRANSFER_LINEAR, TRANSFER_SQRT, TRANSFER_LOG } Transfer;

typedef struct {
    View in;
    Ramp ramp;
    const Pixel *long_ramp; // If not NULL, the colours that ramp.count counts.
    Pixel inside;
    Transfer curve;
    bool cyclic;
    double start, length; // The stretch of curved values that the ramp covers.
    double shift;
    Pixel grid;
    Axis across, down; // From cells to pixels.
} Colorize;

// Both curves are odd, so that negative values keep their order.
PORTABLE double transfer_apply(Transfer curve, double value) {
    if (curve == TRANSFER_LINEAR) {
        return value;
    }
    const double curved = curve == TRANSFER_SQRT ? sqrt(fabs(value)) : real_log(1 + fabs(value));
    return value < 0 ? -curved : curved;
}

PORTABLE Pixel colorize_at(const Colorize *colorize, int x, int y) {
    const View *const in = &colorize->in;
    const double value = in->kind == KIND_FIELD ? *field_at(in, x, y) : cell_level(in, x, y);
    if (value == (double)INFINITY) {
        return colorize->inside;
    }
    const double place =
        (transfer_apply(colorize->curve, value) - colorize->start) / colorize->length + colorize->shift;
    return ramp_color(colorize->long_ramp ? colorize->long_ramp : colorize->ramp.colors, colorize->ramp.count, place,
                      colorize->cyclic);
}

enum { GRID_LEAST_PIXELS = 3, GRID_LINES_IN_CELL = 10 };

// A line takes a cell's first pixels: a tenth of them, and at least one.
PORTABLE bool is_on_grid_line(Axis axis, int at) {
    return axis_nearest(axis, at) != axis_nearest(axis, at - MAX(1, axis.target / axis.source / GRID_LINES_IN_CELL));
}

PORTABLE Pixel colorize_with_grid_at(const Colorize *colorize, int x, int y) {
    const Pixel color = colorize_at(colorize, x, y);
    Pixel line = colorize->grid;
    line.alpha = CHANNEL_MAX;
    return is_on_grid_line(colorize->across, x) || is_on_grid_line(colorize->down, y)
               ? pixel_mix(color, line, (double)colorize->grid.alpha / CHANNEL_MAX)
               : color;
}

EACH_PIXEL(colorize, Colorize)
EACH_PIXEL(colorize_with_grid, Colorize)
