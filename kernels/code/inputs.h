// How a compiled program reads its input pictures: at a pixel, or between pixels by bilinear interpolation. A pixel is
// fetched as a 64-bit word, which holds a Pixel, or the bits of a double for a field or a cell's state.
#pragma once

#include "kernels/math/color.h"

typedef enum { EDGE_CLAMP, EDGE_WRAP, EDGE_MIRROR, EDGE_ZERO } EdgeMode;

typedef struct {
    View view;
    size_t slice_bytes; // From one slice to the next, or zero if one slice serves them all.
    Size size;
    Rect direct; // The part of the view that is read as it is. `edges` decides what lies outside.
    EdgeMode edges;
} InputPicture;

// The results of a program's call: a colour's red, green, blue and alpha from 0 to 1, or fewer numbers.
typedef struct {
    double parts[4];
} Quad;

// Returns the column or the row that stands for `at` on a side of `length` pixels.
PORTABLE int edge_fold(int at, int length, EdgeMode edges) {
    if ((unsigned)at < (unsigned)length || edges == EDGE_ZERO) {
        return at;
    }
    if (edges == EDGE_CLAMP) {
        return at < 0 ? 0 : length - 1;
    }
    const int rest = modulo(at, edges == EDGE_WRAP ? length : 2 * length);
    return rest < length ? rest : 2 * length - 1 - rest;
}

// Returns zero outside input->direct.
PORTABLE uint64_t input_word(const InputPicture *input, int slice, int x, int y) {
    if (!rect_holds(input->direct, x, y)) {
        return 0;
    }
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

PORTABLE uint64_t input_at(const InputPicture *input, int slice, int x, int y) {
    if (!rect_holds(input->direct, x, y)) {
        x = edge_fold(x, input->size.width, input->edges);
        y = edge_fold(y, input->size.height, input->edges);
    }
    return input_word(input, slice, x, y);
}

PORTABLE double word_channel(uint64_t word, int channel) {
    return (double)(int32_t)((uint32_t)(word >> 16 * channel) & CHANNEL_MAX);
}

PORTABLE Quad word_color(uint64_t word) {
    const Quad color = {{channel_share(word_channel(word, 0)), channel_share(word_channel(word, 1)),
                         channel_share(word_channel(word, 2)), channel_share(word_channel(word, 3))}};
    return color;
}

// Where a sample lies along one axis: `share` of the way from the pixel `first`, a whole number, to the next.
typedef struct {
    double first, share;
} SamplePlace;

// `place` is 0 in the middle of the side, and the picture's shorter side runs from -1 to 1. The position is rounded to
// 2^-26 pixels, so that a pixel's own centre takes nothing from its neighbours, which may be infinite.
PORTABLE SamplePlace input_locate(const InputPicture *input, double place, int length) {
    const double half = 0.5 * MIN(input->size.width, input->size.height);
    const double position = fma(place, half, 0.5 * (length - 1)) + 0x1.8p26 - 0x1.8p26;
    const bool is_nearest = input->view.kind == KIND_CELLS;
    const double first = floor(is_nearest ? position + 0.5 : position);
    const SamplePlace located = {first, is_nearest ? 0 : position - first};
    return located;
}

// Converts a whole number of any size to an int that `edges` treats alike.
PORTABLE int edge_reduce(double at, int length, EdgeMode edges) {
    if (fabs(at) < 0x1p30) {
        return (int)at;
    }
    return edges == EDGE_WRAP || edges == EDGE_MIRROR ? (int)((int64_t)real_clamp(at, -0x1p62, 0x1p62) % (2 * length))
           : at > 0                                   ? 1 << 30
                                                      : -(1 << 30);
}

// The four pixels around a sample, row by row.
typedef struct {
    uint64_t words[4];
} Corners;

PORTABLE Corners input_corners(const InputPicture *input, int slice, double left, double top) {
    const int x = edge_reduce(left, input->size.width, input->edges);
    const int y = edge_reduce(top, input->size.height, input->edges);
    const int columns[] = {edge_fold(x, input->size.width, input->edges),
                           edge_fold(x + 1, input->size.width, input->edges)};
    const int rows[] = {edge_fold(y, input->size.height, input->edges),
                        edge_fold(y + 1, input->size.height, input->edges)};
    Corners corners;
    UNROLL
    for (int i = 0; i < 4; i++) {
        corners.words[i] = input_word(input, slice, columns[i % 2], rows[i / 2]);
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
