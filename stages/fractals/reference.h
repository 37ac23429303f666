// The reference orbits for kernels/escape/deep.h, computed with many digits, and their tables of skips.
#pragma once

#include "kernels/escape/deep.h"
#include "stages/stage.h"

// For each orbit, of device memory, and for a while of the host's too.
size_t reference_bytes(uint32_t iterations);

// Those of one stage, at task->resident, and what they were computed for. Starts as zeros.
typedef struct {
    DeepReference orbits[2];
    bool has_digits;
    Exact center, c;
    double limit;
} References;

// Computes again those whose point or bailout has moved, at the precision of `center`. For the Mandelbrot set `c` is
// NULL, and there is one orbit. `limit` is the bailout's square. Only the points and the limit may differ between
// calls.
bool references_refresh(References *references, const Task *task, const Exact *center, const Exact *c,
                        uint32_t iterations, double limit);
void references_release(References *references);
