// Ties one moving option to another, its pacer: between two of its keys, it covers its way in proportion to the
// distance that the pacer has travelled, up and down alike.
#pragma once

#include "pipeline/config/reading.h"

typedef struct Pace Pace;

// For a motion whose keys are at these frames, in order. It lives in the timeline's pool. NULL after an error.
const Pace *pace_measure(const Reading *reading, const int *frames, int count);
// The shares of the way that are done and left at reading->frame, which lies between two keys. Each keeps its digits
// however small it is. Both are zero if the pacer stands still from one key to the next.
bool pace_shares(const Reading *reading, const Pace *pace, Wide *done, Wide *left);
// The pacer's value at a frame.
bool pacer_at(const Reading *reading, int frame, Wide *value);
