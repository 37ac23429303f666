// Which source pixels make up a pixel of a resized picture, along one axis. Positions and weights are whole numbers, so
// they are the same wherever a rectangle begins.
#pragma once

#include "kernels/core/portable.h"

// `source` pixels become `target` pixels.
typedef struct {
    int source, target;
} Axis;

// Source pixels `first` to `last`. The two at the ends have weights of their own.
typedef struct {
    int first, last;
    double first_weight, middle_weight, last_weight;
} Taps;

// The source pixel under a target pixel's middle.
PORTABLE int axis_nearest(Axis axis, int at) {
    return (int)divide_down((2 * (int64_t)at + 1) * axis.source, 2 * (int64_t)axis.target);
}

// Each source pixel by how much of it the target pixel covers.
PORTABLE Taps taps_by_area(Axis axis, int at) {
    const int64_t begin = (int64_t)at * axis.source;
    const int64_t end = begin + axis.source;
    const int64_t first = divide_down(begin, axis.target);
    const int64_t last = divide_down(end - 1, axis.target);
    const Taps taps = {(int)first, (int)last, (double)(MIN(end, (first + 1) * axis.target) - begin),
                       (double)axis.target, (double)(end - last * axis.target)};
    return taps;
}

// Areas where the picture shrinks; a straight line between the two nearest pixels where it grows.
PORTABLE Taps taps_smooth(Axis axis, int at) {
    if (axis.target == axis.source) {
        const Taps same = {at, at, 1, 1, 1};
        return same;
    }
    if (axis.target < axis.source) {
        return taps_by_area(axis, at);
    }
    const int64_t unit = 2 * (int64_t)axis.target;
    const int64_t middle = (2 * (int64_t)at + 1) * axis.source - axis.target;
    const int64_t first = divide_down(middle, unit);
    const int64_t past = middle - first * unit;
    const Taps taps = {(int)first, (int)first + 1, (double)(unit - past), 0, (double)past};
    return taps;
}

PORTABLE double taps_weight(const Taps *taps, int at) {
    return at == taps->first ? taps->first_weight : at == taps->last ? taps->last_weight : taps->middle_weight;
}
