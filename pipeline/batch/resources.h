// What a task on a cluster should ask for, to run a plan.
#pragma once

#include "pipeline/plan/plan.h"

// More cores than this wait longer in a queue than they save.
enum { MOST_CORES = 8 };

typedef struct {
    int cores;
    size_t buffer_bytes; // On the device.
    size_t host_bytes;   // Beside those: decoded inputs, encoders and the record.
} Resources;

// Raises each to what the plan takes. `memory` is the user's cap on buffers, or zero.
bool resources_add(Resources *resources, Plan *plan, size_t memory);
// The host memory for so many such jobs at a time.
size_t resources_memory(const Resources *resources, int jobs, bool buffers_on_host);
