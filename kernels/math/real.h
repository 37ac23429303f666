// Elementary functions that give the same bits on every processor, unlike the functions of libm and CUDA. They use only
// operations that IEEE 754 requires to be correctly rounded. Each is accurate to a few units in the last place.
#pragma once

#include "kernels/core/portable.h"

#include <math.h>
#include <string.h>

// Appends the current precision to a name. For headers that are included once for each precision, with Real defined as
// the type.
#define OF_REAL(name) JOIN(JOIN(name, _), Real)
#define fma_float fmaf
#define fma_double fma

#define REAL_PI 3.14159265358979323846
#define REAL_LN2_HIGH 0x1.62e42fefa39efp-1
#define REAL_LN2_LOW 0x1.abc9e3b39803fp-56

typedef struct {
    double re, im;
} Complex;

// Returns `low` for a NaN.
PORTABLE double real_clamp(double value, double low, double high) {
    return value > low ? (value < high ? value : high) : low;
}

PORTABLE double real_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE uint64_t real_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Returns m and sets *exponent such that e^x = m * 2^*exponent.
PORTABLE double real_exp_mantissa(double x, double *exponent) {
    *exponent = rint(x * (1 / REAL_LN2_HIGH));
    const double rest = fma(-*exponent, REAL_LN2_LOW, fma(-*exponent, REAL_LN2_HIGH, x));
    const double terms[] = {
        1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720,
        1.0 / 120,       1.0 / 24,       1.0 / 6,       1.0 / 2,      1,           1};
    double sum = 1.0 / 6227020800;
    UNROLL
    for (int i = 0; i < COUNT(terms); i++) {
        sum = fma(sum, rest, terms[i]);
    }
    return sum;
}

// Returns e^x. The result is zero for x below -708, and stays finite however large x is.
PORTABLE double real_exp(double x) {
    if (!(x >= -708)) {
        return 0;
    }
    double exponent = 0;
    const double mantissa = real_exp_mantissa(MIN(x, 709.0), &exponent);
    return mantissa * real_from_bits((uint64_t)((int)exponent + 1023) << 52);
}

// The argument is first clamped to the positive normal numbers, so the result is always finite.
PORTABLE double real_log(double x) {
    const uint64_t bits = real_bits(real_clamp(x, 0x1p-1022, 0x1.fffffffffffffp1023));
    double exponent = (double)((int)(bits >> 52) - 1023);
    double mantissa = real_from_bits((bits & 0xfffffffffffffULL) | 0x3ffULL << 52);
    if (mantissa > 1.4142135623730951) {
        mantissa *= 0.5;
        exponent += 1;
    }
    // ln m = 2 atanh((m - 1) / (m + 1))
    const double ratio = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    UNROLL
    for (int power = 21; power >= 1; power -= 2) {
        sum = fma(sum, ratio * ratio, 2.0 / power);
    }
    return fma(exponent, REAL_LN2_HIGH, fma(exponent, REAL_LN2_LOW, sum * ratio));
}

PORTABLE double real_power(double base, double exponent) {
    return base > 0 ? real_exp(exponent * real_log(base)) : 0;
}

// Returns the cosine in `re` and the sine in `im`. Both are exact at multiples of 90 degrees.
PORTABLE Complex real_turn(double degrees) {
    const double quarters = rint(degrees / 90);
    const double angle = fma(-quarters, 90.0, degrees) * (REAL_PI / 180);
    double cosine = 1;
    double sine = 1;
    for (int n = 18; n >= 2; n -= 2) {
        cosine = fma(-angle * angle / (n * (n - 1)), cosine, 1.0);
        sine = fma(-angle * angle / (n * (n + 1)), sine, 1.0);
    }
    Complex turned = {cosine, sine * angle};
    for (int left = (int)(quarters - 4 * floor(quarters / 4)); left > 0; left--) {
        const Complex next = {0 - turned.im, turned.re};
        turned = next;
    }
    return turned;
}

PORTABLE double complex_norm(Complex z) {
    return fma(z.re, z.re, z.im * z.im);
}

PORTABLE double complex_abs(Complex z) {
    return sqrt(z.re * z.re + z.im * z.im);
}

// a * b + c
PORTABLE Complex complex_multiply_add(Complex a, Complex b, Complex c) {
    const Complex result = {fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
    return result;
}
