// Gradient noise (Perlin, "Improving noise", 2002), with gradients that are hashed from a key and so never repeat.
// It has no branches and no tables, so loops over it vectorize.
#pragma once

#include "kernels/math/real.h"

// The two lattice planes on either side of a coordinate.
typedef struct {
    uint32_t hashes[2];
    double offsets[2]; // From each plane to the coordinate.
    double share;      // The weight of the second plane.
} NoiseAxis;

// A permutation of the 32-bit words in which every bit of the result depends on every bit of `word`.
PORTABLE uint32_t noise_hash(uint32_t word) {
    word = (word ^ word >> 16) * 0x7feb352dU;
    word = (word ^ word >> 15) * 0x846ca68bU;
    return word ^ word >> 16;
}

// The planes need only a light hash, since each corner is hashed again. Adding 1.5 * 2^52 to a whole number leaves the
// number in the lowest bits of the double.
PORTABLE NoiseAxis noise_axis(double coordinate, uint32_t salt) {
    const double plane = floor(coordinate);
    const double t = coordinate - plane;
    const uint32_t first = ((uint32_t)real_bits(plane + 0x1.8p52) + salt) * 0x9e3779b1U;
    const uint32_t second = first + 0x9e3779b1U;
    const NoiseAxis axis = {
        {first ^ first >> 15, second ^ second >> 15}, {t, t - 1}, t * t * t * fma(t, fma(t, 6.0, -15.0), 10.0)};
    return axis;
}

// Returns a part of a gradient, from -1/2 to 1/2, made from bits 10 to 19 of `bits`.
PORTABLE double noise_slope(uint32_t bits) {
    return real_from_bits((uint64_t)((bits & 0xffc00U) | 0x3ff00200U) << 32) - 1.5;
}

// Interpolates the four gradients of the lattice plane `k` along the third axis.
PORTABLE double noise_plane(const NoiseAxis *x, const NoiseAxis *y, const NoiseAxis *z, const int k,
                            const bool is_solid) {
    double rows[2];
    UNROLL
    for (int j = 0; j < 2; j++) {
        double corners[2];
        UNROLL
        for (int i = 0; i < 2; i++) {
            const uint32_t hash = noise_hash(x->hashes[i] ^ y->hashes[j] ^ z->hashes[k]);
            const double flat = fma(noise_slope(hash), x->offsets[i], noise_slope(hash >> 12) * y->offsets[j]);
            corners[i] = is_solid ? fma(noise_slope(hash << 10), z->offsets[k], flat) : flat;
        }
        rows[j] = fma(x->share, corners[1] - corners[0], corners[0]);
    }
    return fma(y->share, rows[1] - rows[0], rows[0]);
}

// Returns the noise at (x, y, z), from -1 to 1. If `is_solid` is false, z must be 0, and half of the work is spared.
PORTABLE double noise_at(uint64_t key, double x, double y, double z, const bool is_solid) {
    const NoiseAxis across = noise_axis(x, (uint32_t)key);
    const NoiseAxis down = noise_axis(y, (uint32_t)(key >> 32));
    const NoiseAxis deep = noise_axis(z, (uint32_t)(key >> 16));
    const double near = noise_plane(&across, &down, &deep, 0, is_solid);
    const double sum = is_solid ? fma(deep.share, noise_plane(&across, &down, &deep, 1, true) - near, near) : near;
    // Each axis adds at most 1/4 to the sum, which is seldom near that bound. The cubic v(3 - v^2)/2 maps the range
    // from -1 to 1 onto itself, and raises the contrast.
    const double scaled = sum * (4.0 / 3);
    const double once = scaled * fma(scaled * scaled, -0.5, 1.5);
    return once * fma(once * once, -0.5, 1.5);
}
