// Options of one number or two: integers, reals, complex numbers, pairs, extents, points and sizes.
#pragma once

#include "pipeline/config/reading.h"

bool numbers_read(const Reading *reading, const Option *option, const Value *value, void *member);
// One number, however near to zero, and not scaled.
bool number_read_wide(const Reading *reading, const Option *option, const Value *value, Wide *number);
// The least positive number that a value writes, in any key of a motion, or 1.
Wide numbers_least(const Value *value);
