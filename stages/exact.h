// Numbers with many digits, in MPFR.
#pragma once

#include "kernels/math/wide.h"

#include <stdio.h>

#include <mpfr.h>

// A number's text is at most this long.
enum { NUMBER_MAX_DIGITS = 1000000 };

// A complex number with as many digits as its parts were initialized for.
typedef struct {
    mpfr_t re, im;
} Exact;

static inline Wide wide_from(const mpfr_t number) {
    long exponent = 0;
    const double mantissa = mpfr_get_d_2exp(&exponent, number, MPFR_RNDN);
    return wide_scaled(mantissa, (int)MAX(MIN(exponent, -2L * WIDE_LEAST), 2L * WIDE_LEAST));
}

static inline void exact_set_wide(mpfr_t number, Wide wide) {
    mpfr_set_d(number, wide.mantissa, MPFR_RNDN);
    mpfr_mul_2si(number, number, wide.exponent, MPFR_RNDN);
}
