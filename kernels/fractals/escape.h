// Escape time of z -> z^2 + c. The plain loop over `orbit_step` in orbit.h defines the result, and both back ends take
// two shortcuts that cannot change it:
//   - They test for escape once in a block of steps, and replay the block that escaped. An orbit that has left never
//     comes back, provided that |c| keeps clear of the largest value that the bailout allows (`safe_norm`).
//   - They stop when the orbit equals an earlier point of itself exactly (Brent's cycle detection), which proves that
//   it is inside.
// The count may have a smaller bailout than the other values. One orbit then gives it first, and goes on for the rest.
#pragma once

#include "kernels/core/dispatch.h"
#include "kernels/core/view.h"
#include "kernels/math/real.h"

typedef enum { ESCAPE_COUNT, ESCAPE_SMOOTH, ESCAPE_DISTANCE, ESCAPE_VALUES } EscapeValue;
typedef enum { VARIANT_NONE, VARIANT_BURNING_SHIP, VARIANT_TRICORN } Variant;

typedef struct {
    double *fields[ESCAPE_VALUES]; // NULL for a value that is not wanted.
    Rect rect;                     // That they hold.
    Complex center;
    Complex half;  // The pixel that shows the centre.
    Complex pitch; // From one pixel to the next, along each axis.
    Complex turn;
    bool julia;
    Complex c;
    bool single;
    uint32_t iterations;
    int power;
    Variant variant;
    double per_log_power; // 1 / ln(power)
    double unit;          // The width of a pixel at scale 1, in which distances are given.
    double first_limit;   // The least bailout of the values that are wanted, squared.
    double limit;         // The greatest.
    double log_limit;     // Its logarithm.
    double safe_norm;     // The largest |c|^2 for which blocks of steps may go untested.
} Escape;

enum {
    ESCAPE_BLOCK = 16,
    ESCAPE_FIRST_PASS = 512,      // Iterations that the GPU runs before it gathers the pixels that are left.
    ESCAPE_QUEUE_BYTES = 96 << 20 // It gathers about this much of them at a time.
};

// An orbit that is still running.
typedef struct {
    double x, y;
    int column, row;
} Survivor;

PORTABLE void escape_set_bailouts(Escape *escape, double first, double last) {
    // |z| > bailout gives |z^2 + c| > 1.001 |z|: a margin far above any rounding error.
    const double safe = first * (first - 1.001);
    escape->first_limit = first * first;
    escape->limit = last * last;
    escape->log_limit = real_log(escape->limit);
    escape->safe_norm = safe * safe;
}

// From the centre.
PORTABLE Complex escape_offset(const Escape *escape, int x, int y) {
    const double u = (x - escape->half.re) * escape->pitch.re;
    const double v = (y - escape->half.im) * escape->pitch.im;
    const Complex offset = {fma(u, escape->turn.re, -(v * escape->turn.im)),
                            fma(u, escape->turn.im, v * escape->turn.re)};
    return offset;
}

PORTABLE Complex escape_point(const Escape *escape, int x, int y) {
    const Complex offset = escape_offset(escape, x, y);
    const Complex point = {escape->center.re + offset.re, escape->center.im + offset.im};
    return point;
}

PORTABLE void escape_put(const Escape *escape, EscapeValue which, int x, int y, double value) {
    if (escape->fields[which]) {
        escape->fields[which][(size_t)(unsigned)(y - escape->rect.y) * (unsigned)escape->rect.width +
                              (unsigned)(x - escape->rect.x)] = value;
    }
}

// Of a pixel whose orbit first passed the bailout at step `count`, with |z|^2 = `norm`.
PORTABLE double escape_smooth(const Escape *escape, uint32_t count, double norm) {
    // An overflow leaves infinity or NaN, and either is as far out as can be.
    const double log_norm = real_log(norm <= 1e300 ? norm : 1e300);
    return real_clamp(count + 1.0 - real_log(log_norm / escape->log_limit) * escape->per_log_power, 0, 0x1p32);
}

// |z| ln |z| / |dz|, where dz is the steepest change of z over one unit. An overflow of dz gives zero.
PORTABLE double escape_distance(double norm, double change) {
    return real_clamp(0.5 * sqrt(norm) * real_log(norm) / change, 0, 1e12);
}

PORTABLE int escape_band_pixels(size_t orbit_bytes) {
    return (int)(ESCAPE_QUEUE_BYTES / orbit_bytes);
}

// On a GPU: two queues of orbits, and one more entry for their counters.
PORTABLE size_t escape_scratch_bytes(uint32_t iterations, size_t orbit_bytes, Rect rect) {
    const size_t band = MIN(rect_area(rect), (size_t)MAX(escape_band_pixels(orbit_bytes), rect.width));
    return iterations > ESCAPE_FIRST_PASS ? (2 * band + 1) * orbit_bytes : 0;
}

// For a power of 2 with no variant, and no distance.
DECLARE_KERNEL(escape, const Escape *escape, void *scratch);
