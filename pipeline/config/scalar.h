// Numbers, sizes and colours as people write them. Each reader takes the whole text or gives false.
#pragma once

#include "kernels/math/color.h"
#include "stages/exact.h"

// 12, -1.5, .5, 1e3, 1_000, 010 (ten), 0x1f. Never NaN; infinite if it is too large for a double.
bool scalar_number(const char *text, double *number);
// The same, but only if 15 digits of the double spell exactly the same number.
bool scalar_short(const char *text, double *number);
// The same, however near to zero.
bool scalar_wide(const char *text, Wide *number);
// The same, but exact up to 2^64 - 1, and only if it is whole and not negative.
bool scalar_whole(const char *text, uint64_t *whole);
// 1, 2i, -i, 1+2i, 1 - 2j.
bool scalar_complex(const char *text, Complex *number);
// A text that scalar_number or scalar_complex has taken, with all its digits.
void scalar_exact(const char *text, Exact *number);
// Its real or its imaginary part, in one spelling for each value. The caller frees it.
char *scalar_digits(const char *text, int part);
// 640x480, 640 X 480. The sides are not checked.
bool scalar_size(const char *text, double *width, double *height);
bool scalar_boolean(const char *text, bool *truth);
bool scalar_color(const char *text, Pixel *color);
