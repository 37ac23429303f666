// Complex numbers with a separate integer exponent, like WideComplex in wide.h, but with a mantissa of floats or of
// doubles. Include this header once for each precision, with Real defined as float or double.
#include "kernels/math/wide.h"

#ifndef SCALED_COMMON
#define SCALED_COMMON
// Returns 2^exponent. Below the range of normal floats the result is zero, and above it the largest power of two.
PORTABLE float two_to_float(int exponent) {
    return float_from_bits((uint32_t)clamp_int(exponent + 127, 0, 254) << 23);
}

// These return the value's magnitude if `clears`, and its negative if `flips`. They only touch the sign bit.
PORTABLE float change_sign_float(float value, bool clears, bool flips) {
    return float_from_bits((float_bits(value) & ~((uint32_t)clears << 31)) ^ (uint32_t)flips << 31);
}

PORTABLE double change_sign_double(double value, bool clears, bool flips) {
    return real_from_bits((real_bits(value) & ~((uint64_t)clears << 63)) ^ (uint64_t)flips << 63);
}

// Returns floor(log2 |value|), or LEAST_EXPONENT for zero and subnormal numbers.
PORTABLE int exponent_float(float value) {
    return (int)(float_bits(value) >> 23 & 0xff) - 127;
}
#define two_to_double real_two_to
#define exponent_double real_exponent
#define fabs_float fabsf
#define fabs_double fabs
enum { LEAST_EXPONENT_float = -127, LEAST_EXPONENT_double = -1023 };
#endif

// A plain complex number, with no separate exponent.
typedef struct {
    Real re, im;
} OF_REAL(Cartesian);

// The number mantissa * 2^exponent. It is normalized unless called "loose": the larger of |re| and |im| is in [1, 2),
// or both are zero.
typedef struct {
    OF_REAL(Cartesian) mantissa;
    int exponent;
} OF_REAL(Scaled);

#define Cartesian OF_REAL(Cartesian)
#define Scaled OF_REAL(Scaled)

PORTABLE Cartesian OF_REAL(cartesian)(Real re, Real im) {
    const Cartesian z = {re, im};
    return z;
}

PORTABLE Cartesian OF_REAL(cartesian_shift)(Cartesian z, int exponent) {
    return OF_REAL(cartesian)(z.re * OF_REAL(two_to)(exponent), z.im * OF_REAL(two_to)(exponent));
}

// a * b + c
PORTABLE Cartesian OF_REAL(cartesian_multiply_add)(Cartesian a, Cartesian b, Cartesian c) {
    return OF_REAL(cartesian)(OF_REAL(fma)(-a.im, b.im, OF_REAL(fma)(a.re, b.re, c.re)),
                              OF_REAL(fma)(a.im, b.re, OF_REAL(fma)(a.re, b.im, c.im)));
}

PORTABLE Cartesian OF_REAL(cartesian_multiply)(Cartesian a, Cartesian b) {
    return OF_REAL(cartesian)(OF_REAL(fma)(-a.im, b.im, a.re * b.re), OF_REAL(fma)(a.im, b.re, a.re * b.im));
}

PORTABLE Real OF_REAL(cartesian_norm)(Cartesian z) {
    return OF_REAL(fma)(z.re, z.re, z.im * z.im);
}

PORTABLE int OF_REAL(cartesian_exponent)(Cartesian z) {
    return MAX(OF_REAL(exponent)(z.re), OF_REAL(exponent)(z.im));
}

PORTABLE Scaled OF_REAL(scaled_loose)(Cartesian z, int exponent) {
    const Scaled scaled = {z, exponent};
    return scaled;
}

// Returns z * 2^exponent, normalized. `z` must be finite.
PORTABLE Scaled OF_REAL(scaled)(Cartesian z, int exponent) {
    const int own = OF_REAL(cartesian_exponent)(z);
    return own == OF_REAL(LEAST_EXPONENT) || exponent + own <= WIDE_LEAST
               ? OF_REAL(scaled_loose)(OF_REAL(cartesian)(0, 0), WIDE_LEAST)
               : OF_REAL(scaled_loose)(OF_REAL(cartesian_shift)(z, -own), exponent + own);
}

// Returns the normalized sum. `a` and `b` may be slightly unnormalized, as products are.
PORTABLE Scaled OF_REAL(scaled_add)(Scaled a, Scaled b) {
    const int exponent = MAX(a.exponent, b.exponent);
    const Cartesian one = OF_REAL(cartesian_shift)(a.mantissa, a.exponent - exponent);
    const Cartesian other = OF_REAL(cartesian_shift)(b.mantissa, b.exponent - exponent);
    return OF_REAL(scaled)(OF_REAL(cartesian)(one.re + other.re, one.im + other.im), exponent);
}

// The product is not normalized.
PORTABLE Scaled OF_REAL(scaled_multiply)(Scaled a, Scaled b) {
    return OF_REAL(scaled_loose)(OF_REAL(cartesian_multiply)(a.mantissa, b.mantissa), a.exponent + b.exponent);
}

// Returns floor(log2 |z|^2).
PORTABLE int OF_REAL(scaled_size)(Scaled z) {
    return OF_REAL(exponent)(OF_REAL(cartesian_norm)(z.mantissa)) + 2 * z.exponent;
}

PORTABLE bool OF_REAL(scaled_is_less)(Scaled a, Scaled b) {
    return OF_REAL(cartesian_norm)(a.mantissa) * OF_REAL(two_to)(MIN(2 * (a.exponent - b.exponent), 8)) <
           OF_REAL(cartesian_norm)(b.mantissa);
}

PORTABLE WideComplex OF_REAL(scaled_widen)(Scaled z) {
    const WideComplex wide = {{(double)z.mantissa.re, (double)z.mantissa.im}, z.exponent};
    return wide;
}

PORTABLE Scaled OF_REAL(scaled_narrow)(WideComplex z) {
    return OF_REAL(scaled)(OF_REAL(cartesian)((Real)z.mantissa.re, (Real)z.mantissa.im), z.exponent);
}

#undef Cartesian
#undef Scaled
