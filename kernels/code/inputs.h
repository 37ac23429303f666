// How a compiled program reads its input pictures: at a pixel, or between pixels by bilinear interpolation. A pixel is
// fetched as a 64-bit word, which holds a Pixel, or the bits of a double for a field or a cell's state.
#pragma once

#include "kernels/math/color.h"

typedef enum { EDGE_CLAMP, EDGE_WRAP, EDGE_MIRROR, EDGE_ZERO } EdgeMode;

// One axis of an input.
typedef struct {
    // The picture repeats after `period` pixels, and is mirrored past half of `mirror`. `per_period` is zero if the
    // picture does not repeat, and `mirror` is infinite if it is not mirrored.
    double period, per_period, mirror;
    int length;
    int first, count; // The pixels that are read as they are. The edge mode decides what lies outside.
    int has_zeros;    // Whether that mode is EDGE_ZERO.
} InputAxis;

typedef struct {
    View view;
    size_t slice_bytes; // From one slice to the next, or zero if one slice serves them all.
    InputAxis across, down;
} InputPicture;

PORTABLE InputAxis input_axis(int length, int first, int count, EdgeMode edges) {
    const double period = edges == EDGE_MIRROR ? 2.0 * length : length;
    const InputAxis axis = {period,
                            edges == EDGE_WRAP || edges == EDGE_MIRROR ? 1 / period : 0,
                            edges == EDGE_MIRROR ? period - 1 : (double)INFINITY,
                            length,
                            first,
                            count,
                            edges == EDGE_ZERO};
    return axis;
}

// The results of a program's call: a colour's red, green, blue and alpha from 0 to 1, or fewer numbers.
typedef struct {
    double parts[4];
} Quad;

PORTABLE bool axis_holds(const InputAxis *axis, int at) {
    return (unsigned)at - (unsigned)axis->first < (unsigned)axis->count;
}

enum { NO_PIXEL = INT32_MIN };

// Returns the column or the row that stands for the whole number `at`, or NO_PIXEL where there is a zero. The quotient
// is of the pixel's middle, so that its rounding cannot matter. Any `at`, even NaN, gives a pixel that can be read.
PORTABLE int axis_fold(const InputAxis *axis, double at) {
    const double rest = fma(-floor((at + 0.5) * axis->per_period), axis->period, at);
    const double folded = real_clamp(MIN(axis->mirror - rest, rest), axis->first, axis->first + axis->count - 1);
    const int pixel = (int)folded;
    const bool is_outside = folded != at;
    return (axis->has_zeros & is_outside) ? (int)NO_PIXEL : pixel;
}

PORTABLE uint64_t input_load(const InputPicture *input, int slice, int x, int y) {
    View view = input->view;
    view.data = (char *)view.data + (size_t)(unsigned)slice * input->slice_bytes;
    if (view.kind == KIND_CELLS) {
        return real_bits(cell_state(&view, x, y));
    }
    const uint64_t *const word = (const uint64_t *)view.data + view_index(&view, x, y);
#ifdef __CUDA_ARCH__
    return __ldg((const unsigned long long *)word);
#else
    uint64_t copy;
    memcpy(&copy, word, sizeof copy);
    return copy;
#endif
}

// Takes a column and a row from axis_fold.
PORTABLE uint64_t input_folded(const InputPicture *input, int slice, int x, int y) {
    return x == NO_PIXEL || y == NO_PIXEL ? 0 : input_load(input, slice, x, y);
}

PORTABLE uint64_t input_at(const InputPicture *input, int slice, int x, int y) {
    const bool holds_column = axis_holds(&input->across, x);
    const bool holds_row = axis_holds(&input->down, y);
    if (!(holds_column & holds_row)) {
        x = axis_fold(&input->across, x);
        y = axis_fold(&input->down, y);
        if (x == NO_PIXEL || y == NO_PIXEL) {
            return 0;
        }
    }
    return input_load(input, slice, x, y);
}

PORTABLE double word_channel(uint64_t word, int channel) {
    return (double)(int32_t)((uint32_t)(word >> 16 * channel) & CHANNEL_MAX);
}

PORTABLE Quad word_color(uint64_t word) {
    const Quad color = {{channel_share(word_channel(word, 0)), channel_share(word_channel(word, 1)),
                         channel_share(word_channel(word, 2)), channel_share(word_channel(word, 3))}};
    return color;
}

// Where a sample lies along one axis: `share` of the way from the first of two folded pixels to the second.
typedef struct {
    int first, second;
    double share;
} SamplePlace;

// `place` is 0 in the middle of the side, and the picture's shorter side runs from -1 to 1. The position is rounded to
// 2^-26 pixels, so that a pixel's own centre takes nothing from its neighbours, which may be infinite.
PORTABLE SamplePlace input_locate(const InputPicture *input, const InputAxis *axis, double place) {
    const double half = 0.5 * MIN(input->across.length, input->down.length);
    const double position = fma(place, half, 0.5 * (axis->length - 1)) + 0x1.8p26 - 0x1.8p26;
    const bool is_nearest = input->view.kind == KIND_CELLS;
    const double first = floor(is_nearest ? position + 0.5 : position);
    const SamplePlace located = {axis_fold(axis, first), axis_fold(axis, first + 1), is_nearest ? 0 : position - first};
    return located;
}

// The four pixels around a sample, row by row.
typedef struct {
    uint64_t words[4];
} Corners;

PORTABLE Corners input_corners(const InputPicture *input, int slice, SamplePlace x, SamplePlace y) {
    Corners corners;
    UNROLL
    for (int i = 0; i < 4; i++) {
        corners.words[i] = input_folded(input, slice, i % 2 ? x.second : x.first, i / 2 ? y.second : y.first);
    }
    return corners;
}

// A value with no weight is left out, since it may be infinite.
PORTABLE double sample_mix(double from, double to, double share) {
    return share == 0 ? from : fma(share, to, (1 - share) * from);
}

PORTABLE double corners_number(Corners corners, double across, double down) {
    return sample_mix(sample_mix(real_from_bits(corners.words[0]), real_from_bits(corners.words[1]), across),
                      sample_mix(real_from_bits(corners.words[2]), real_from_bits(corners.words[3]), across), down);
}

// The colours are weighted by their alpha.
PORTABLE Quad corners_color(Corners corners, double across, double down) {
    double sums[4] = {0, 0, 0, 0};
    UNROLL
    for (int i = 0; i < 4; i++) {
        const double cover =
            (i % 2 ? across : 1 - across) * (i / 2 ? down : 1 - down) * word_channel(corners.words[i], 3);
        UNROLL
        for (int channel = 0; channel < 3; channel++) {
            sums[channel] = fma(cover, word_channel(corners.words[i], channel), sums[channel]);
        }
        sums[3] += cover;
    }
    const double scale = 1 / (CHANNEL_MAX * (sums[3] > 0 ? sums[3] : 1));
    const Quad color = {{sums[0] * scale, sums[1] * scale, sums[2] * scale, channel_share(sums[3])}};
    return color;
}
