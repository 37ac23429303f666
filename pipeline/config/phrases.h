// Options in words: what one accepts, and what one holds.
#pragma once

#include "pipeline/config/tree.h"
#include "stages/option.h"

// Such as "a number from 0 to 1".
const char *option_accepts(Pool *pool, const Option *option);

// Fails with that, at the value's place.
bool option_refuse(const Option *option, const Value *value, Error *error);

// The value of an option that can move, as a config would state it. `options` is the stage's own struct.
const char *option_text(Pool *pool, const Option *option, const void *options);

// Up to so many digits.
const char *wide_text(Pool *pool, Wide number, int digits);
