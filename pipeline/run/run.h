// Carries out a plan on a device, and puts the results in the store.
#pragma once

#include "pipeline/record/entries.h"
#include "pipeline/run/needs.h"

typedef struct {
    Shard shard;
    size_t memory;             // A cap on buffers. Zero leaves it to what the device has free.
    double checkpoint_seconds; // Zero saves the state only at a signal and at the end.
    bool force;                // Takes nothing from an earlier run, whose saved work is set aside.
    bool timed;                // Fills in each node's seconds.
    // Where the results go, if not to the output folder. A dry run writes nothing, and puts digests in the store.
    FILE *stream;
    bool dry;
    const json_t *cuts; // Optional, for a dry run: by an output's path, the `cuts` of the film that is to be verified.
    const Cancel *cancel; // Optional. Once it is raised, the run saves its state and fails.
    Cache *cache;         // Optional: results that this job shares with others.
    void (*on_progress)(void *context, const Progress *progress); // Optional, and called often.
    WarningListener on_warning; // Optional, for warnings that cannot wait for the run's end.
    void *context;
    // For tests: more strips than memory calls for, and an allocation for each buffer, filled with rubbish, so that a
    // memory checker sees a kernel leave its own buffer.
    int least_strips;
    bool separate_buffers;
} RunOptions;

typedef struct {
    int first_frame; // The frame of the saved state that the run went on from, or zero.
    int frames;      // Fewer than planned if the run was stopped, or a monitor ended it.
    bool has_ended;  // `frames` is all that the run has.
    json_t *ending;  // The facts that the monitor gave, if one ended the run. The store owns them.
    double write_seconds;
} RunReport;

// What the job holds for its run.
typedef struct {
    const Provenance *provenance;
    Store *store;
    const Need *needs; // By node.
    // Both get `context`. `on_start` is called once the memory is allocated and before anything is written, and may
    // change the store and the needs. `on_checkpoint` is called before each checkpoint, except the last one of a short
    // run.
    bool (*on_start)(void *context);
    bool (*on_checkpoint)(void *context);
    void *context;
} RunOwner;

// Runs the stages' `prepare`. It needs no device, and finds what is wrong with the inputs. A picture that `cache` may
// already hold is prepared later, and only if it has to be computed. `cache` may be NULL.
bool run_prepare(Plan *plan, int threads, const Cache *cache);

// After run_prepare. Errors go to plan->error.
bool run_plan(Plan *plan, Device *device, const RunOptions *options, const RunOwner *owner, RunReport *report);

// on_demand.c: in place of run_plan, for a source whose selection `is_on_demand`. The run stays open between calls, so
// its simulations stay on the device.
typedef struct Run Run;
// Sets *run, which lives in the plan's pool and must be ended even after a failure.
bool on_demand_begin(Run **run, Plan *plan, Device *device, const RunOptions *options, const RunOwner *owner,
                     RunReport *report);
// Whether this run is the shortest way to the frame: no simulation is past that frame, or has a later state in the
// cache.
bool on_demand_reaches(const Run *run, int frame);
// Packs all the rows of an output's frame into `rows`, on the device, and waits for them. After a failure the run can
// only be ended.
bool on_demand_fill(Run *run, const Node *output, int frame, void *rows);
// Leaves the simulations' states in the cache, for a later run to go on from.
void on_demand_save(Run *run);
void on_demand_end(Run *run);
