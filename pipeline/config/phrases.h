// Describes options in words, for help and for errors: what an option accepts, and what value it holds.
#pragma once

#include "pipeline/config/option.h"

// Returns a phrase such as "a number from 0 to 1".
const char *option_accepts(Pool *pool, const Option *option);

// Sets an error at the value's place that says what the option accepts. Returns false.
bool option_refuse(const Option *option, const Value *value, Error *error);

// Returns the current value of an option that can be animated, as a config would write it. `options` is the struct.
const char *option_text(Pool *pool, const Option *option, const void *options);

// Like option_text, for a value that has a curve, in a frame and at scale 1. Returns NULL after an error.
const char *option_value_text(Pool *pool, const Option *option, const OptionValue *value, int frame, Error *error);

// Formats a number with up to `digits` significant digits.
const char *wide_text(Pool *pool, Wide number, int digits);
