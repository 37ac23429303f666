// Carries out a plan on a device.
#pragma once

#include "pipeline/plan/plan.h"

typedef struct {
    const char *folder;
    size_t memory; // A cap on buffers. Zero leaves it to what the device has free.
    bool timed;    // Fills in each node's seconds.
    // For tests: more strips than memory calls for, and an allocation for each buffer, filled with rubbish, so that a
    // memory checker sees a kernel leave its own.
    int least_strips;
    bool separate_buffers;
} RunOptions;

typedef struct {
    double write_seconds;
} RunReport;

// The stages' work on the host. It needs no device, and finds what is wrong with the inputs.
bool run_prepare(Plan *plan, int threads);

// After run_prepare. Errors go to plan->error.
bool run_plan(Plan *plan, Device *device, const RunOptions *options, RunReport *report);
