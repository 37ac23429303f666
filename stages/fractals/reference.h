// A reference orbit for kernels/escape/deep.h, computed with many digits, and its table of skips.
#pragma once

#include "kernels/escape/deep.h"
#include "stages/stage.h"

// Of device memory, and for a while of the host's too.
size_t reference_bytes(uint32_t iterations);

// Follows z -> z^2 + c from `start`, at the precision of `start`, and uploads the result to `to`. It ends early if it
// passes the bailout, whose square is `limit`.
bool reference_compute(const Task *task, const Exact *start, const Exact *c, uint32_t iterations, double limit,
                       void *to, DeepReference *reference);
