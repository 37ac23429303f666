// One config with its overrides, and the folder that it writes to: what is there already, the run, and its record.
#pragma once

#include "pipeline/folder/lock.h"
#include "pipeline/record/record.h"
#include "pipeline/run/run.h"

typedef struct {
    Config config;
    Plan plan;
    Provenance provenance;
    Store store;
    const char *folder;
    bool folder_is_default;
    bool in_sweep; // The job is part of a sweep, whose record already has the status "running".

    RunOptions options;
    Lock lock;
    json_t *record;     // run.json as it was found, without its lists of files.
    Need *needs;        // By node.
    const char *reason; // Why the job has to run. NULL once the job is found to be up to date.
    Device *device;
    const char *remedy; // Optional: an option that would make the job much faster on this machine's GPU, whose doubles
                        // are slow.
    bool started;       // The job has begun to write to the folder.
    RunOwner owner;
    Run *on_demand; // For a source that is run on demand: the open run, once job_run has begun it.
    RunReport report;
    double began;
} Job;

// Checks and plans the job, and writes nothing. The job must be closed whether or not this succeeds. Later errors go to
// `error` too. A dry run needs no folder, and neither does a run that writes to a stream.
bool job_open(Job *job, const Source *source, const Override *overrides, int override_count, const char *folder,
              Error *error);
void job_close(Job *job);

// Locks the folder if it exists, and finds what work is left. A job that is up to date is then done, with no device.
bool job_assess(Job *job, const RunOptions *options);
// After job_assess and run_prepare. The device must outlast the job. A run on demand is only begun.
bool job_run(Job *job, Device *device);

// Returns the table whose last row becomes this job's row in a sweep's summary.csv, or NULL.
const Node *job_summary(const Job *job);
// The files that an output writes in this shard of a run of `frames` frames, as a phrase. NULL if there are none.
const char *job_files(Job *job, const Node *output, int frames, Shard shard);
