// The device memory behind a plan's blocks.
#pragma once

#include "pipeline/plan/plan.h"

typedef struct {
    void **allocations;
    int count;
} Memory;

// Sets every block's `data`. The memory must be released whether or not this succeeds.
bool memory_allocate(Memory *memory, Plan *plan, Device *device, bool separately);
void memory_release(const Memory *memory, Device *device);
