// Carries out a plan on a device.
#pragma once

#include "pipeline/record/entries.h"

typedef struct {
    Shard shard;               // Of the frames.
    size_t memory;             // A cap on buffers. Zero leaves it to what the device has free.
    double checkpoint_seconds; // Zero for none but at a signal and at the end.
    bool force;                // Takes nothing from an earlier run.
    bool dry;                  // Writes nothing, but puts digests in the ledger.
    bool timed;                // Fills in each node's seconds.
    void (*on_progress)(void *context, const Progress *progress); // Optional, and called often.
    void *context;
    // For tests: more strips than memory calls for, and an allocation for each buffer, filled with rubbish, so that a
    // memory checker sees a kernel leave its own.
    int least_strips;
    bool separate_buffers;
} RunOptions;

typedef struct {
    int first_frame; // Above zero if the run went on from a checkpoint.
    int frames;      // Fewer than planned if a lattice repeated.
    // The step at which it did, and the frames since it was last so. Zero frames if none did.
    uint64_t repeat_step;
    int repeat_frames;
    double write_seconds;
} RunReport;

// What the owner of a run keeps for it.
typedef struct {
    const Provenance *provenance;
    Ledger *ledger;
    const Lock *lock;
    // Both get `context`. One is called when the memory is there and before anything is written, and may fill the
    // ledger. The other is called at each checkpoint that the run goes on from.
    bool (*on_start)(void *context);
    bool (*on_checkpoint)(void *context);
    void *context;
    // After on_start: whether it replaces the results of another config, and so their checkpoint.
    const bool *supersedes;
    // And the identity that an earlier release gave to the same job, and so to its checkpoint, or zero.
    const Digest *former_identity;
} Keeper;

// Refuses a plan whose frames cannot be shared among several runs.
bool run_check_shards(const Plan *plan, int count);

// The stages' work on the host. It needs no device, and finds what is wrong with the inputs.
bool run_prepare(Plan *plan, int threads);

// After run_prepare. Errors go to plan->error.
bool run_plan(Plan *plan, Device *device, const RunOptions *options, const Keeper *keeper, RunReport *report);
