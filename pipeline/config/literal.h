// An option's value as a plain one that reads back to the same bits.
#pragma once

#include "pipeline/config/reading.h"

// With as few digits as that takes.
const char *literal_number(Pool *pool, Wide number);
// What a value that has been read before is at reading->frame. A complex number is given to `exact_bits`, unless that
// is zero. NULL after an error.
const Value *literal_of(const Reading *reading, const Option *option, const Value *value, int exact_bits);
