// Deep zoom for the count and the other values at once. A bailout decides which skips hold and how a step near it is
// rounded, so each value is defined by a walk of its own. The two walks are one until they might differ, which is
// mostly a few steps before their ends, and each goes on from there.
#pragma once

#include "kernels/fractals/deep.h"

typedef struct {
    Deep outer; // For all but the count.
    Deep inner; // For the count alone.
} DeepPair;

typedef struct {
    DeepOrbit outer, inner;
    int column, row;
    bool parted, outer_stored, inner_stored;
} DeepPairOrbit;

PORTABLE DeepPairOrbit deep_pair_start(const DeepPair *pair, int column, int row) {
    const DeepOrbit start = deep_start(&pair->outer, column, row);
    const DeepPairOrbit orbit = {start, start, column, row, false, false, false};
    return orbit;
}

PORTABLE bool deep_pair_advance(const DeepPair *pair, DeepPairOrbit *orbit, uint32_t steps) {
    if (!orbit->parted) {
        const DeepEnd end = deep_follow(&pair->outer, &pair->inner, &orbit->outer, &steps);
        if (end == DEEP_STORED) {
            escape_put(&pair->inner.escape, ESCAPE_COUNT, orbit->column, orbit->row, (double)INFINITY);
        }
        if (end != DEEP_PARTED) {
            return end == DEEP_STORED;
        }
        orbit->inner = orbit->outer;
        orbit->parted = true;
    }
    orbit->inner_stored = orbit->inner_stored || deep_advance(&pair->inner, &orbit->inner, steps);
    orbit->outer_stored = orbit->outer_stored || deep_advance(&pair->outer, &orbit->outer, steps);
    return orbit->inner_stored && orbit->outer_stored;
}

WALKER(deep_pair, DeepPair, DeepPairOrbit)
