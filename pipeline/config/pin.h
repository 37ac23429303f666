// Writes a curve as a value that gives the same bits from less: with no seed, or with only the keys that a frame needs.
#pragma once

#include "pipeline/config/curve.h"

typedef struct {
    Pool *pool; // Takes the results, which are NULL after an error.
    int frame;
    bool is_complex;
    int exact_bits; // The precision at which the stage reads a complex option, or zero for doubles.
    Error *error;
} Pinning;

// Each {random} becomes what it has drawn.
const Value *pin_draws(const Pinning *pinning, const Curve *curve);
// It is in every frame what it is in this one.
const Value *pin_frame(const Pinning *pinning, const Curve *curve);
// The same, for an extent.
const Value *pin_extent(const Pinning *pinning, const Curve *curve);
// It is the same up to this frame, and has no keys past the next.
const Value *pin_until(const Pinning *pinning, const Curve *curve);

// The curve's value, with each curve within it written by `rewrite`. It has room for one more entry.
Value *pin_within(const Pinning *pinning, const Curve *curve, const Value *(*rewrite)(const Pinning *, const Curve *));
// With as few digits as it takes to read the same number back.
const Value *pin_number(Pool *pool, const Value *place, Wide number);
