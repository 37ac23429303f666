// Ties one curve to another, its pacer: between two of its keys, it covers its way in proportion to the distance that
// the pacer has travelled, up and down alike.
#pragma once

#include "pipeline/config/curve.h"

// NULL after an error.
const Pace *pace_measure(Pool *pool, const Curve *pacer, const Curve *paced, Error *error);
// The shares of the way that are done and left at a frame between two keys. Each keeps its digits however small it is.
// Both are zero if the pacer stands still from one key to the next.
bool pace_shares(const Pace *pace, int frame, Wide *done, Wide *left, Error *error);
