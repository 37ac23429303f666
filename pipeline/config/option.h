// Reads a value of the config as the type that an option's row names.
#pragma once

#include "pipeline/config/tree.h"
#include "stages/option.h"

typedef struct {
    Pool *pool;
    double scale;
    Error *error;
} Reading;

// Stores the value in the option's member of `options`.
bool option_read(const Reading *reading, const Option *option, const Value *value, void *options);

// Such as "a number from 0 to 1".
const char *option_accepts(Pool *pool, const Option *option);

// Whether a value is its own text, so that an override needs no YAML quoting.
bool option_is_text(const Option *option);

// A side of `length` pixels at scale 1.
double scaled_side(int length, double scale);
