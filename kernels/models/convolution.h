// A convolution kernel, as a list of taps. The order of its sum is fixed, so that every form of it gives the same bits:
//
// - If the weights are the same at dx and -dx, a tap with dx > 0 stands for both, and their two values are added first.
//   If the same holds for dz, the sums at dz and -dz are then added.
// - The taps with one dy are a row. A row is summed by fused multiply-adds, from zero, in the order of dz and then dx.
// - The rows are added up from zero, in the order of dy.
//
// Where the weights are also the same at dy and -dy, a GPU sums such a pair of rows once. With all the symmetry of a
// disc, that leaves a quarter of the multiplications.
#pragma once

#include "kernels/models/grid.h"

enum { MOST_KERNELS = 8 };

typedef struct {
    double weight; // Rounded to the model's precision.
    float single;  // The weight as a float.
    int8_t offset[AXES];
    bool ends_row;
} Tap;

typedef struct {
    Tap *taps; // On the host.
    int count;
    int reach[AXES];
    bool is_even[AXES]; // The weights are the same at opposite offsets along the axis.
    bool moves;         // The weights can change from frame to frame, so code must not have them as constants.
} Convolution;

// Defines a function that convolves one replica of a plane at a site. `evens` has a bit for each axis.
#define DEFINE_CONVOLVE(name, Scalar, member, fused)                                                                   \
    PORTABLE Scalar name##_pair(const Scalar *replica, const SiteGrid *grid, int64_t row, int x, int dx,               \
                                bool is_even) {                                                                        \
        const int first = row < 0 ? (int)PAST_EDGE : edge_fold(x + dx, grid->sides[AXIS_X], grid->edges);              \
        const Scalar value = first == PAST_EDGE ? 0 : replica[row + first];                                            \
        if (!is_even || dx == 0) {                                                                                     \
            return value;                                                                                              \
        }                                                                                                              \
        const int second = row < 0 ? (int)PAST_EDGE : edge_fold(x - dx, grid->sides[AXIS_X], grid->edges);             \
        return value + (second == PAST_EDGE ? 0 : replica[row + second]);                                              \
    }                                                                                                                  \
                                                                                                                       \
    PORTABLE Scalar name(const Scalar *replica, const SiteGrid *grid, const Tap *taps, int count, unsigned evens,      \
                         int x, int y, int z) {                                                                        \
        Scalar total = 0;                                                                                              \
        Scalar sum = 0;                                                                                                \
        NO_UNROLL                                                                                                      \
        for (const Tap *tap = taps; tap < taps + count; tap++) {                                                       \
            const int row = y + tap->offset[AXIS_Y];                                                                   \
            Scalar value = name##_pair(replica, grid, grid_row_start(grid, row, z + tap->offset[AXIS_Z]), x,           \
                                       tap->offset[AXIS_X], evens >> AXIS_X & 1);                                      \
            if (evens >> AXIS_Z & 1 && tap->offset[AXIS_Z]) {                                                          \
                value += name##_pair(replica, grid, grid_row_start(grid, row, z - tap->offset[AXIS_Z]), x,             \
                                     tap->offset[AXIS_X], evens >> AXIS_X & 1);                                        \
            }                                                                                                          \
            sum = fused(tap->member, value, sum);                                                                      \
            total = tap->ends_row ? total + sum : total;                                                               \
            sum = tap->ends_row ? 0 : sum;                                                                             \
        }                                                                                                              \
        return total;                                                                                                  \
    }

DEFINE_CONVOLVE(convolve_float, float, single, fmaf)
DEFINE_CONVOLVE(convolve_double, double, weight, fma)

PORTABLE unsigned convolution_evens(const Convolution *convolution) {
    return (unsigned)convolution->is_even[AXIS_X] << AXIS_X | (unsigned)convolution->is_even[AXIS_Y] << AXIS_Y |
           (unsigned)convolution->is_even[AXIS_Z] << AXIS_Z;
}
