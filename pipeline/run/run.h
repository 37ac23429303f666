// Carries out a plan on a device.
#pragma once

#include "pipeline/plan/plan.h"

typedef struct {
    double share; // Of the whole run.
    double cell_updates;
} Progress;

// Numbers `index`, `index` + `count` and so on. A count of zero stands for all.
typedef struct {
    int index, count;
} Shard;

static inline bool shard_holds(Shard shard, int number) {
    return shard.count == 0 || number % shard.count == shard.index;
}

typedef struct {
    const char *folder;
    Shard shard;   // Of the frames.
    size_t memory; // A cap on buffers. Zero leaves it to what the device has free.
    bool timed;    // Fills in each node's seconds.
    void (*on_progress)(void *context, const Progress *progress); // Optional, and called often.
    void *context;
    // For tests: more strips than memory calls for, and an allocation for each buffer, filled with rubbish, so that a
    // memory checker sees a kernel leave its own.
    int least_strips;
    bool separate_buffers;
} RunOptions;

typedef struct {
    int frames; // Fewer than planned if a lattice repeated.
    // The step at which it did, and the frames since it was last so. Zero frames if none did.
    uint64_t repeat_step;
    int repeat_frames;
    double write_seconds;
} RunReport;

// Refuses a plan whose frames cannot be shared among several runs.
bool run_check_shards(const Plan *plan, int count);

// The stages' work on the host. It needs no device, and finds what is wrong with the inputs.
bool run_prepare(Plan *plan, int threads);

// After run_prepare. Errors go to plan->error.
bool run_plan(Plan *plan, Device *device, const RunOptions *options, RunReport *report);
