// The functions of elementary.h in floats, with the same arguments and results. They give the same bits on every
// processor, and their error is a few units in the last place of the result's modulus.
#pragma once

#include "kernels/math/elementary.h"

#define FLOAT_LN2_HIGH 0x1.62e43p-1F
#define FLOAT_LN2_LOW (-0x1.05c61p-29F)
#define FLOAT_HALF_PI_HIGH 0x1.921fb6p+0F
#define FLOAT_HALF_PI_MIDDLE (-0x1.777a5cp-25F)
// Adding this number leaves the nearest integer in the lowest bits of a float.
#define FLOAT_ROUNDER 0x1.8p23F

typedef struct {
    float re, im;
} FloatPair;

// Evaluates a polynomial whose coefficients go from the highest power to the lowest.
PORTABLE float float_polynomial(float x, const float *coefficients, const int count) {
    float sum = coefficients[0];
    UNROLL
    for (int i = 1; i < count; i++) {
        sum = fmaf(sum, x, coefficients[i]);
    }
    return sum;
}

// Subtracts whole turns in doubles. The result is accurate for angles up to 1e15, and is bounded for any finite angle.
PORTABLE float float_without_turns(float angle) {
    const double turns = rint((double)angle * (0.5 / REAL_PI));
    const double rest = fma(-turns, 4 * HALF_PI_MIDDLE, fma(-turns, 4 * HALF_PI_HIGH, (double)angle));
    return fabs(rest) > 8 ? 0 : (float)rest;
}

// Cody-Waite range reduction, and Taylor series.
PORTABLE FloatPair float_cis(float a, float b, float c) {
    (void)b, (void)c;
    const float cosine_terms[] = {1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1};
    const float sine_terms[] = {1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6};
    const float angle = __builtin_expect(fabsf(a) > 0x1p17F, 0) ? float_without_turns(a) : a;
    const float shifted = fmaf(angle, (float)(2 / REAL_PI), FLOAT_ROUNDER);
    const float back = FLOAT_ROUNDER - shifted;
    const float rest = fmaf(back, FLOAT_HALF_PI_MIDDLE, fmaf(back, FLOAT_HALF_PI_HIGH, angle));
    const float square = rest * rest;
    const float cosine = float_polynomial(square, cosine_terms, COUNT(cosine_terms));
    const float sine = fmaf(square * rest, float_polynomial(square, sine_terms, COUNT(sine_terms)), rest);
    const uint32_t quarters = float_bits(shifted);
    const uint32_t half_turn = quarters >> 1 << 31;
    const FloatPair cis = {float_from_bits(float_bits(quarters & 1 ? -sine : cosine) ^ half_turn),
                           float_from_bits(float_bits(quarters & 1 ? cosine : sine) ^ half_turn)};
    return cis;
}

// The power of two is applied in two halves, so that e^a may lie outside the range of floats.
PORTABLE FloatPair float_exp(float a, float b, float c) {
    const float terms[] = {1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
    const float x = a < -174 ? -174 : a > 174 ? 174 : a;
    const float shifted = fmaf(x, (float)(1 / REAL_LN2_HIGH), FLOAT_ROUNDER);
    const float back = FLOAT_ROUNDER - shifted;
    const float mantissa =
        float_polynomial(fmaf(back, FLOAT_LN2_LOW, fmaf(back, FLOAT_LN2_HIGH, x)), terms, COUNT(terms));
    const uint32_t biased = float_bits(shifted) - float_bits(FLOAT_ROUNDER) + 2 * 127;
    const float first = float_from_bits(biased >> 1 << 23);
    const float second = float_from_bits((biased - (biased >> 1)) << 23);
    const FloatPair result = {b * first * mantissa * second, c * first * mantissa * second};
    return result;
}

PORTABLE FloatPair float_hyperbolic(float a, float b, float c) {
    const float terms[] = {1.0F / 362880, 1.0F / 5040, 1.0F / 120, 1.0F / 6};
    const float half = float_exp(fabsf(a), 0.5F, 0).re;
    const float inverse = 0.25F / half;
    const float small = fmaf(a * a * a, float_polynomial(a * a, terms, COUNT(terms)), a);
    const float sinh = fabsf(a) < 1 ? small : a < 0 ? inverse - half : half - inverse;
    const FloatPair result = {b == 0 ? b : b * sinh, c == 0 ? c : c * (half + inverse)};
    return result;
}

PORTABLE FloatPair float_tanh(float a, float b, float c) {
    const FloatPair both = float_hyperbolic(a, 1, 1);
    const bool is_far = fabsf(a) > 10;
    const float divisor = fmaf(both.re, both.re, b * b);
    const float ratio = (c == 0 ? both.re : both.re * both.im) / (c == 0 ? both.im : divisor);
    const FloatPair result = {is_far ? (a < 0 ? -1.0F : 1.0F) : ratio, b * c / divisor};
    return result;
}

// Returns ln(x * 2^shift) for a normal x, from ln m = 2 atanh((m - 1) / (m + 1)) with m between sqrt(1/2) and sqrt(2).
PORTABLE float float_normal_log(float x, float shift) {
    const float terms[] = {2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2};
    const uint32_t least = 0x3f3504f3;
    const int32_t above = (int32_t)(float_bits(x) - least);
    const float mantissa = float_from_bits(((uint32_t)above & 0x7fffff) + least);
    const float exponent = (float)(above >> 23) + shift;
    const float ratio = (mantissa - 1) / (mantissa + 1);
    return fmaf(exponent, FLOAT_LN2_HIGH,
                fmaf(exponent, FLOAT_LN2_LOW, float_polynomial(ratio * ratio, terms, COUNT(terms)) * ratio));
}

// Returns a power of two by which a and b can be multiplied, so that the sum of their squares is a normal float.
PORTABLE float float_safe_scale(float a, float b) {
    const float size = MAX(fabsf(a), fabsf(b));
    return size > 0x1p40F ? 0x1p-90F : size < 0x1p-40F ? 0x1p90F : 1;
}

PORTABLE FloatPair float_log(float a, float b, float c) {
    (void)c;
    const float scale = float_safe_scale(a, b);
    const float shift = scale < 1 ? 90.0F : scale > 1 ? -90.0F : 0.0F;
    const float u = a * scale;
    const float v = b * scale;
    const float size = b == 0 ? fabsf(u) : fmaf(u, u, v * v);
    const float log = float_normal_log(size, b == 0 ? shift : 2 * shift) * (b == 0 ? 1 : 0.5F);
    const FloatPair result = {size == 0 ? -INFINITY : size <= FLT_MAX ? log : size, 0};
    return result;
}

PORTABLE FloatPair float_arg(float a, float b, float c) {
    (void)c;
    const float terms[] = {1.0F / 17, -1.0F / 15, 1.0F / 13, -1.0F / 11, 1.0F / 9, -1.0F / 7, 1.0F / 5, -1.0F / 3};
    const bool is_steep = fabsf(b) > fabsf(a);
    const float scale = fabsf(is_steep ? b : a) > 0x1p120F ? 0.25F : 1;
    const float high = fabsf(is_steep ? b : a) * scale;
    const float low = fabsf(is_steep ? a : b) * scale;
    const bool is_turned = low > 0.41421356F * high;
    const float slope = (is_turned ? low - high : low) / (is_turned ? low + high : high == 0 ? 1 : high);
    const float rest = fmaf(slope * slope * slope, float_polynomial(slope * slope, terms, COUNT(terms)), slope);
    // The angle is `eighths` eighths of a turn, plus or minus `rest`.
    const float first = is_steep ? (is_turned ? 1.0F : 2.0F) : (is_turned ? 1.0F : 0.0F);
    const float eighths = a < 0 ? 4 - first : first;
    const float angle = fmaf(eighths, FLOAT_HALF_PI_HIGH / 2,
                             fmaf(eighths, FLOAT_HALF_PI_MIDDLE / 2, is_steep != (a < 0) ? -rest : rest));
    const FloatPair result = {b < 0 ? -angle : angle, 0};
    return result;
}

PORTABLE FloatPair float_sqrt(float a, float b, float c) {
    (void)c;
    const float scale = float_safe_scale(a, b);
    const float u = a * scale;
    const float v = b * scale;
    const float back = scale < 1 ? 0x1p45F : scale > 1 ? 0x1p-45F : 1;
    const float larger = sqrtf(0.5F * (fabsf(u) + sqrtf(fmaf(u, u, v * v)))) * back;
    const float smaller = larger == 0 ? 0 : b / (2 * larger);
    const FloatPair result = {a < 0 ? fabsf(smaller) : larger, a < 0 ? (b < 0 ? -larger : larger) : smaller};
    return result;
}

// Returns ln(1 + x) for a finite x that is not negative.
PORTABLE float float_log_one_plus(float x) {
    const float sum = 1 + x;
    return float_normal_log(sum, 0) + (x - (sum - 1)) / sum;
}

PORTABLE FloatPair float_asinh(float a, float b, float c) {
    (void)b, (void)c;
    const float size = fabsf(a);
    const bool is_large = size > 0x1p13F;
    const float log =
        float_log_one_plus(is_large ? size - 1 : size + size * size / (1 + sqrtf(fmaf(size, size, 1.0F)))) +
        (is_large ? FLOAT_LN2_HIGH : 0);
    const FloatPair result = {size <= FLT_MAX ? (a < 0 ? -log : log) : a, 0};
    return result;
}

// The result is infinite within 1e-19 of the poles at i and -i.
PORTABLE FloatPair float_atan_imaginary(float a, float b, float c) {
    (void)c;
    const float size = fabsf(b);
    const float divisor = fmaf(a, a, (1 - size) * (1 - size));
    const float ratio = divisor > FLT_MAX ? 0 : 4 * size / divisor;
    const float part = ratio <= FLT_MAX ? 0.25F * float_log_one_plus(ratio) : ratio;
    const FloatPair result = {b < 0 ? -part : part, 0};
    return result;
}
