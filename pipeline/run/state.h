// A run in progress, as the files of this folder share it.
#pragma once

#include "pipeline/run/courier.h"
#include "pipeline/run/repeats.h"
#include "pipeline/run/run.h"
#include "pipeline/run/tallies.h"

// How far one node has come.
typedef struct {
    int frame;     // The last that it has reached, or -1.
    uint64_t step; // It may be part of the way to the next.
    Tallies tallies;
    Repeats repeats;
} Track;

typedef struct {
    Plan *plan;
    Device *device;
    const RunOptions *options;
    RunReport *report;
    const Keeper *keeper;
    Outbox outbox;
    Track *tracks; // By step.
    Courier courier;
    Progress progress;
    int frame; // The one in hand. Its passes can be run again from any point at which the run may stop.
    double saved_at;

    // Keeps the device's queue short. Work is counted in cells times steps.
    double quantum, queued, paced_at;
    int pace_fence;
} Run;

// A point at which the run may stop, or save its state. False, with the error set, once a signal has come or the device
// has failed.
bool run_may_go_on(Run *run);
// Notes that this share of the whole run is done.
void run_progress(Run *run, double share);
void run_start_timer(const Run *run);
void run_stop_timer(const Run *run, Node *node);

// lattice.c: takes the lattice's first state if it has none, and steps it to the frame, with the tallies on the way.
bool lattice_reach(Run *run, Node *node, int frame);
// frames.c
bool run_frames(Run *run);

// checkpoint.c. Both do nothing for a run that has no state, or that could not go on from it.
// Sets run->frame, and opens the tables. Does neither if the folder has no checkpoint that serves.
bool checkpoint_load(Run *run);
// All that was sent has been written. If `midway`, the tables' drafts are part of the checkpoint.
bool checkpoint_save(Run *run, bool midway);
