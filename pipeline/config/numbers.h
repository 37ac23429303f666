// Options of one number or two: integers, reals, complex numbers, pairs, extents, points and sizes.
#pragma once

#include "pipeline/config/reading.h"

bool numbers_read(const Reading *reading, const Option *option, const Value *value, void *member);
