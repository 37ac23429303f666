// Values to colours, through a curve and a ramp.
#pragma once

#include "kernels/core/each.h"
#include "kernels/math/color.h"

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

EACH_PIXEL(colorize, Colorize)
