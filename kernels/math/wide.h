// Reals with a double's precision and an exponent of their own, for spans far below 1e-308. Within a double's range
// each operation rounds exactly as the double's does.
#pragma once

#include "kernels/math/real.h"

// Zero has this exponent, and what would fall below it becomes zero. A few of them still add up within an int.
enum { WIDE_LEAST = -(1 << 28) };

typedef struct {
    double mantissa; // From 1 to below 2 in magnitude, or zero.
    int exponent;
} Wide;

// 2^exponent: zero below the normal numbers, and finite above them.
PORTABLE double real_two_to(int exponent) {
    return real_from_bits((uint64_t)clamp_int(exponent + 1023, 0, 2046) * (UINT64_C(1) << 52));
}

// The floor of log2 |value|, and -1023 below the normal numbers.
PORTABLE int real_exponent(double value) {
    return (int)(real_bits(value) >> 52 & 0x7ff) - 1023;
}

// A finite value times 2^exponent.
PORTABLE Wide wide_scaled(double value, int exponent) {
    const int own = real_exponent(value);
    const Wide zero = {0, WIDE_LEAST};
    const Wide wide = {real_from_bits((real_bits(value) & ~(0x7ffULL << 52)) | 0x3ffULL << 52), exponent + own};
    return own == -1023 || wide.exponent <= WIDE_LEAST ? zero : wide;
}

PORTABLE Wide wide_of(double value) {
    return wide_scaled(value, 0);
}

PORTABLE double wide_real(Wide wide) {
    return wide.mantissa * real_two_to(wide.exponent);
}

PORTABLE Wide wide_add(Wide a, Wide b) {
    const int exponent = MAX(a.exponent, b.exponent);
    return wide_scaled(
        a.mantissa * real_two_to(a.exponent - exponent) + b.mantissa * real_two_to(b.exponent - exponent), exponent);
}

PORTABLE Wide wide_subtract(Wide a, Wide b) {
    b.mantissa = -b.mantissa;
    return wide_add(a, b);
}

PORTABLE Wide wide_multiply(Wide a, Wide b) {
    return wide_scaled(a.mantissa * b.mantissa, a.exponent + b.exponent);
}

// The divisor is not zero.
PORTABLE Wide wide_divide(Wide a, Wide b) {
    return wide_scaled(a.mantissa / b.mantissa, a.exponent - b.exponent);
}

PORTABLE bool wide_less(Wide a, Wide b) {
    return wide_subtract(a, b).mantissa < 0;
}

PORTABLE Wide wide_clamp(Wide value, Wide one_end, Wide other_end) {
    const bool rising = wide_less(one_end, other_end);
    const Wide low = rising ? one_end : other_end;
    const Wide high = rising ? other_end : one_end;
    return wide_less(value, low) ? low : wide_less(high, value) ? high : value;
}

// Of the magnitude.
PORTABLE double wide_log2(Wide wide) {
    return wide.exponent + real_log(fabs(wide.mantissa)) * (1 / REAL_LN2_HIGH);
}

PORTABLE Wide wide_exp2(double power) {
    const double whole = floor(power);
    return wide_scaled(real_exp((power - whole) * REAL_LN2_HIGH), (int)whole);
}

// The two parts share one exponent. Unless it is said to be loose, the larger is from 1 to below 2 in magnitude, or
// zero.
typedef struct {
    Complex mantissa;
    int exponent;
} WideComplex;

PORTABLE Complex complex_shift(Complex z, int exponent) {
    const Complex shifted = {z.re * real_two_to(exponent), z.im * real_two_to(exponent)};
    return shifted;
}

// A finite number times 2^exponent.
PORTABLE WideComplex wide_complex(Complex z, int exponent) {
    const int own = MAX(real_exponent(z.re), real_exponent(z.im));
    const WideComplex zero = {{0, 0}, WIDE_LEAST};
    const WideComplex wide = {complex_shift(z, -own), exponent + own};
    return own == -1023 || wide.exponent <= WIDE_LEAST ? zero : wide;
}

PORTABLE Complex wide_complex_plain(WideComplex z) {
    return complex_shift(z.mantissa, z.exponent);
}

// The terms may be a little loose, as products are.
PORTABLE WideComplex wide_complex_add(WideComplex a, WideComplex b) {
    const int exponent = MAX(a.exponent, b.exponent);
    const Complex one = complex_shift(a.mantissa, a.exponent - exponent);
    const Complex other = complex_shift(b.mantissa, b.exponent - exponent);
    const Complex sum = {one.re + other.re, one.im + other.im};
    return wide_complex(sum, exponent);
}

// Loose.
PORTABLE WideComplex wide_complex_multiply(WideComplex a, WideComplex b) {
    const Complex zero = {0, 0};
    const WideComplex product = {complex_multiply_add(a.mantissa, b.mantissa, zero), a.exponent + b.exponent};
    return product;
}

PORTABLE Wide wide_complex_norm(WideComplex z) {
    return wide_scaled(complex_norm(z.mantissa), 2 * z.exponent);
}
