// Rewrites a value so that it gives the same bits from less: with no seed, or with only the keys that a frame needs.
// The value has been read before, at scale 1. `exact_bits` is the precision at which the stage reads a complex option,
// or zero for doubles. The results live in reading->pool, and are NULL after an error.
#pragma once

#include "pipeline/config/reading.h"

// Each {random} becomes what it has drawn.
const Value *pin_draws(const Reading *reading, const Option *option, const Value *value, int exact_bits);
// It is in every frame what it is at reading->frame.
const Value *pin_frame(const Reading *reading, const Option *option, const Value *value, int exact_bits);
// It is the same up to this frame, and has no keys past the next.
const Value *pin_until(Pool *pool, const Value *value, int frame);
