// Mixes colours in Björn Ottosson's Oklab colour space. The last step of converting to Oklab is linear, so we skip it
// and mix the cube roots of the three cone responses (L, M and S), with the same result.
#pragma once

#include "kernels/math/color.h"

typedef struct {
    double roots[3];
} Cones;

PORTABLE Cones cones_of(Pixel pixel) {
    const double from_rgb[3][3] = {{0.4122214708, 0.5363325363, 0.0514459929},
                                   {0.2119034982, 0.6806995451, 0.1073969566},
                                   {0.0883024619, 0.2817188376, 0.6299787005}};
    const double red = srgb_to_linear((double)pixel.red / CHANNEL_MAX);
    const double green = srgb_to_linear((double)pixel.green / CHANNEL_MAX);
    const double blue = srgb_to_linear((double)pixel.blue / CHANNEL_MAX);
    Cones cones;
    for (int i = 0; i < 3; i++) {
        cones.roots[i] = real_power(from_rgb[i][0] * red + from_rgb[i][1] * green + from_rgb[i][2] * blue, 1.0 / 3);
    }
    return cones;
}

// Red, green and blue in linear light. Within the sRGB gamut they run from 0 to 1.
typedef struct {
    double channels[3];
} LinearRgb;

// The matrix from the cone responses to a LinearRgb.
// clang-format off
#define CONES_TO_RGB {{4.0767416621, -3.3077115913, 0.2309699292}, \
                      {-1.2684380046, 2.6097574011, -0.3413193965}, \
                      {-0.0041960863, -0.7034186147, 1.7076147010}}
// clang-format on

// Interpolates from `from` at a `share` of 0 to `to` at 1.
PORTABLE LinearRgb cones_mix(const Cones *from, const Cones *to, double share) {
    const double to_rgb[3][3] = CONES_TO_RGB;
    double cones[3];
    LinearRgb light;
    UNROLL
    for (int i = 0; i < 3; i++) {
        const double root = fma(share, to->roots[i] - from->roots[i], from->roots[i]);
        cones[i] = root * root * root;
    }
    UNROLL
    for (int i = 0; i < 3; i++) {
        light.channels[i] = to_rgb[i][0] * cones[0] + to_rgb[i][1] * cones[1] + to_rgb[i][2] * cones[2];
    }
    return light;
}
