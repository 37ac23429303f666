// The elementary functions of users' formulas. They cover the whole range of doubles, give the same bits on every
// processor, and ignore the sign of a zero. Except for the reduction of a huge angle they have no branches, so loops
// over them vectorize.
#pragma once

#include "kernels/math/wide.h"

#include <float.h>

#define HALF_PI_HIGH 0x1.921fb54442d18p+0
#define HALF_PI_MIDDLE 0x1.1a62633145c07p-54
#define HALF_PI_LOW (-0x1.f1976b7ed8fbcp-110)
#define NEAR_ANGLE 0x1p30

// An angle as `quarters` * pi/2 + `rest`, where |rest| is at most about pi/4. Only `quarters` modulo 4 is meaningful.
typedef struct {
    uint64_t quarters;
    double rest;
} ReducedAngle;

PORTABLE bool angle_is_far(double angle) {
    return fabs(angle) > NEAR_ANGLE && fabs(angle) <= DBL_MAX;
}

// Cody-Waite range reduction. Adding 1.5 * 2^52 leaves the nearest integer in the lowest bits of the double.
PORTABLE ReducedAngle angle_reduce_near(double angle) {
    const double shifted = fma(angle, 2 / REAL_PI, 0x1.8p52);
    const double quarters = shifted - 0x1.8p52;
    const ReducedAngle reduced = {
        real_bits(shifted),
        fma(-quarters, HALF_PI_LOW, fma(-quarters, HALF_PI_MIDDLE, fma(-quarters, HALF_PI_HIGH, angle)))};
    return reduced;
}

// Payne-Hanek range reduction: multiplies the mantissa by the 192 bits of 2/pi that matter at the angle's exponent.
PORTABLE ReducedAngle angle_reduce_far(double angle) {
    __extension__ typedef unsigned __int128 Product;
    static const uint64_t digits[] = {0,
                                      0xa2f9836e4e441529,
                                      0xfc2757d1f534ddc0,
                                      0xdb6295993c439041,
                                      0xfe5163abdebbc561,
                                      0xb7246e3a424dd2e0,
                                      0x06492eea09d1921c,
                                      0xfe1deb1cb129a73e,
                                      0xe88235f52ebb4484,
                                      0xe99c7026b45f7e41,
                                      0x3991d639835339f4,
                                      0x9c845f8bbdf9283b,
                                      0x1ff897ffde05980f,
                                      0xef2f118b5a0a6d1f,
                                      0x6d367ecf27cb09b7,
                                      0x4f463f669e5fea2d,
                                      0x7527bac7ebe5f17b,
                                      0x3d0739f78a5292ea,
                                      0x6bfb5fb11f8d5d08,
                                      0x56033046fc7b6bab};
    const uint64_t mantissa = (real_bits(angle) & 0xfffffffffffffULL) | 1ULL << 52;
    const int first = real_exponent(angle) - 52 - 2 + 64;
    uint64_t words[3];
    UNROLL
    for (int i = 0; i < 3; i++) {
        words[i] = digits[first / 64 + i] << first % 64 | digits[first / 64 + i + 1] >> 1 >> (63 - first % 64);
    }
    const Product size =
        ((Product)(mantissa * words[0]) << 64) + (Product)mantissa * words[1] + ((Product)mantissa * words[2] >> 64);
    const Product turns = angle < 0 ? 0 - size : size;
    const int64_t high = (int64_t)(uint64_t)(turns >> 62);
    const double rounded = (double)(high >> 11) * 0x1p-53;
    const double lost = fma((double)(uint64_t)(turns << 2), 0x1p-64, (double)(high & 0x7ff)) * 0x1p-64;
    const bool is_tiny = high >> 52 == 0 || high >> 52 == -1;
    const double upper = is_tiny ? (double)high * 0x1p-64 : rounded;
    const double lower = is_tiny ? (double)(uint64_t)(turns << 2) * 0x1p-128 : lost;
    const ReducedAngle reduced = {(uint64_t)(turns >> 126) + (high < 0),
                                  fma(upper, HALF_PI_HIGH, fma(lower, HALF_PI_HIGH, upper * HALF_PI_MIDDLE))};
    return reduced;
}

// Returns the sum of x^(k-1) / (2k + odd)! for k from 1 to 9. For |x| <= 1, this is the tail of the Taylor series of
// cos, sin, cosh and sinh.
PORTABLE double factorial_series(double x, const bool odd) {
    const double terms[2][9] = {{1.0 / 6402373705728000, 1.0 / 20922789888000, 1.0 / 87178291200, 1.0 / 479001600,
                                 1.0 / 3628800, 1.0 / 40320, 1.0 / 720, 1.0 / 24, 1.0 / 2},
                                {1 / 121645100408832000.0, 1.0 / 355687428096000, 1.0 / 1307674368000, 1.0 / 6227020800,
                                 1.0 / 39916800, 1.0 / 362880, 1.0 / 5040, 1.0 / 120, 1.0 / 6}};
    double sum = terms[odd][0];
    UNROLL
    for (int i = 1; i < COUNT(terms[0]); i++) {
        sum = fma(sum, x, terms[odd][i]);
    }
    return sum;
}

// Returns the cosine in `re` and the sine in `im`.
PORTABLE Complex angle_cis(ReducedAngle angle) {
    const double square = -(angle.rest * angle.rest);
    const double cosine = fma(square, factorial_series(square, false), 1.0);
    const double sine = fma(square * angle.rest, factorial_series(square, true), angle.rest);
    const double re = angle.quarters & 1 ? -sine : cosine;
    const double im = angle.quarters & 1 ? cosine : sine;
    const Complex cis = {angle.quarters & 2 ? -re : re, angle.quarters & 2 ? -im : im};
    return cis;
}

// Returns e^x as mantissa * 2^exponent. The range is wide enough for every x at which e^x times a double can be a
// finite, nonzero double.
PORTABLE Wide exp_wide(double x) {
    double exponent = 0;
    const double mantissa = real_exp_mantissa(real_clamp(x, -1500, 1500), &exponent);
    const Wide wide = {isnan(x) ? x : mantissa, (int)exponent};
    return wide;
}

PORTABLE double wide_times(Wide wide, double factor) {
    const int third = wide.exponent / 3;
    return factor * real_two_to(third) * wide.mantissa * real_two_to(third) * real_two_to(wide.exponent - 2 * third);
}

// Returns an even exponent n, which may be 0, such that the squared modulus of (re + i im) * 2^n neither overflows nor
// underflows.
PORTABLE int safe_shift(double re, double im) {
    const double size = MAX(fabs(re), fabs(im));
    return size > 0x1p400 ? -600 : size < 0x1p-400 ? 600 : 0;
}

// All function_* have one signature: three real arguments and two real results. A function may leave some unused.

// (cos a, sin a)
PORTABLE Complex function_cis(double a, double b, double c) {
    (void)b, (void)c;
    return angle_cis(angle_is_far(a) ? angle_reduce_far(a) : angle_reduce_near(a));
}

// (b e^a, c e^a)
PORTABLE Complex function_exp(double a, double b, double c) {
    const Wide power = exp_wide(a);
    const Complex result = {wide_times(power, b), wide_times(power, c)};
    return result;
}

// (b sinh a, c cosh a)
PORTABLE Complex function_hyperbolic(double a, double b, double c) {
    Wide half = exp_wide(fabs(a));
    const double inverse = real_two_to(-2 * half.exponent) / half.mantissa;
    half.exponent--;
    const Wide difference = {half.mantissa - inverse, half.exponent};
    const Wide sum = {half.mantissa + inverse, half.exponent};
    const double small = b * fma(a * a * a, factorial_series(a * a, true), a);
    const Complex result = {fabs(a) < 1 ? small : wide_times(difference, a < 0 ? -b : b), wide_times(sum, c)};
    return result;
}

// tanh(a + iy), where b and c are the cosine and the sine of y.
PORTABLE Complex function_tanh(double a, double b, double c) {
    const Complex both = function_hyperbolic(a, 1, 1);
    const bool is_far = fabs(a) > 20;
    const double tanh = is_far ? (a < 0 ? -1 : 1) : both.re / both.im;
    const double divisor = fma(both.re, both.re, b * b);
    const Complex result = {is_far || c == 0 ? tanh : both.re * both.im / divisor, b * c / divisor};
    return result;
}

// ln |a + ib|. The rounding error of a^2 + b^2 is added back, because it matters when the modulus is near 1.
PORTABLE Complex function_log(double a, double b, double c) {
    (void)c;
    const int shift = safe_shift(a, b);
    const double u = a * real_two_to(shift);
    const double v = b * real_two_to(shift);
    const double norm = u * u + v * v;
    const double lost = MIN(u * u, v * v) - (norm - MAX(u * u, v * v)) + fma(u, u, -(u * u)) + fma(v, v, -(v * v));
    const double log = fma((double)-shift, REAL_LN2_HIGH, 0.5 * (real_log(norm) + lost / norm));
    const Complex result = {norm == 0 ? -(double)INFINITY : norm <= DBL_MAX ? log : norm, 0};
    return result;
}

// arg(a + ib), above -pi and up to pi.
PORTABLE Complex function_arg(double a, double b, double c) {
    (void)c;
    const double scale = MAX(fabs(a), fabs(b)) > 0x1p1000 ? 0.25 : 1;
    const bool is_steep = fabs(b) > fabs(a);
    const double high = fabs(is_steep ? b : a) * scale;
    const double low = fabs(is_steep ? a : b) * scale;
    const bool is_turned = low > 0.41421356237309503 * high;
    const double slope = (is_turned ? low - high : low) / (is_turned ? low + high : high == 0 ? 1 : high);
    const double square = -(slope * slope);
    double sum = 0;
    UNROLL
    for (int power = 41; power >= 3; power -= 2) {
        sum = fma(sum, square, 1.0 / power);
    }
    // The angle is `eighths` eighths of a turn, plus or minus the arctangent of `slope`.
    const double first = is_steep ? 2.0 - is_turned : is_turned;
    const double eighths = a < 0 ? 4 - first : first;
    const double rest = fma(square * slope, sum, slope);
    const double angle =
        fma(eighths, HALF_PI_HIGH / 2, fma(eighths, HALF_PI_MIDDLE / 2, is_steep != (a < 0) ? -rest : rest));
    const Complex result = {b < 0 ? -angle : angle, 0};
    return result;
}

// The principal square root of a + ib, whose real part is not negative.
PORTABLE Complex function_sqrt(double a, double b, double c) {
    (void)c;
    const int shift = safe_shift(a, b);
    const Complex z = {a * real_two_to(shift), b * real_two_to(shift)};
    const double larger = sqrt(0.5 * (fabs(z.re) + sqrt(complex_norm(z)))) * real_two_to(-shift / 2);
    const double smaller = larger == 0 ? 0 : b / (2 * larger);
    const Complex result = {a < 0 ? fabs(smaller) : larger, a < 0 ? (b < 0 ? -larger : larger) : smaller};
    return result;
}

// Returns ln(1 + x) for a finite x that is not negative. The rounding error of the sum is added back.
PORTABLE double log_one_plus(double x) {
    const double sum = 1 + x;
    return real_log(sum) + (x - (sum - 1)) / sum;
}

// asinh a, which is ln(a + sqrt(a^2 + 1)). For a large a, that is ln 2a.
PORTABLE Complex function_asinh(double a, double b, double c) {
    (void)b, (void)c;
    const double size = fabs(a);
    const bool is_large = size > 0x1p28;
    const double log = log_one_plus(is_large ? size - 1 : size + size * size / (1 + sqrt(fma(size, size, 1.0)))) +
                       (is_large ? REAL_LN2_HIGH : 0);
    const Complex result = {size <= DBL_MAX ? (a < 0 ? -log : log) : a, 0};
    return result;
}

// The imaginary part of atan(a + ib), which is ln(1 + 4b / (a^2 + (1 - b)^2)) / 4 where b is positive. Beside the pole
// at i the divisor would underflow, so a is scaled up there, and the scale's logarithm is added.
PORTABLE Complex function_atan_imaginary(double a, double b, double c) {
    (void)c;
    const double size = fabs(b);
    const int shift = size != 1 || fabs(a) > 0x1p-400 ? 0 : fabs(a) > 0x1p-700 ? 300 : 600;
    const double across = a * real_two_to(shift);
    const double divisor = fma(across, across, (1 - size) * (1 - size));
    const double ratio = divisor > DBL_MAX ? 0 : 4 * size / divisor;
    const double part = ratio <= DBL_MAX ? fma((double)shift, REAL_LN2_HIGH / 2, 0.25 * log_one_plus(ratio)) : ratio;
    const Complex result = {b < 0 ? -part : part, 0};
    return result;
}

// Lists each function with its approximate number of operations.
// clang-format off
#define FUNCTION_TABLE(DO) \
    DO(cis, 30) DO(exp, 30) DO(hyperbolic, 55) DO(tanh, 85) DO(log, 55) DO(arg, 45) DO(sqrt, 40) DO(asinh, 70) \
    DO(atan_imaginary, 65)
// clang-format on

#define FUNCTION_CONSTANT(name, cost) FUNCTION_##name,
typedef enum { FUNCTION_TABLE(FUNCTION_CONSTANT) } Function;
