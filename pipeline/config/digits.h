// A complex option once more, with all its digits. numbers_read has already checked it.
#pragma once

#include "pipeline/config/reading.h"
#include "stages/exact.h"

bool digits_read(const Reading *reading, const Value *value, Exact *exact);
