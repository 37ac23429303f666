// A run in progress, as the files of this folder share it.
#pragma once

#include "pipeline/plan/passes.h"
#include "pipeline/run/memory.h"
#include "pipeline/run/run.h"
#include "pipeline/run/writer.h"

// The rows of an array on their way to the tables that read them. The rows collect on the device, and are downloaded
// thousands at a time.
typedef struct {
    Node **readers; // The tables and monitors that are needed, in the plan's order.
    int reader_count;
    int64_t every; // If not zero, the greatest common divisor of the readers' `every`.
    bool at_log;   // Some reader wants the frames that are powers of two.
    bool at_last;  // Some reader wants only the last frame.
    int taken;     // The last frame that has been given a row, or that needs none.
    int count;
    int *frames;       // The frame of each row on the device.
    BufferType *types; // The type of each row, if the node's options are animated.
    uint8_t *rows;     // On the host. NULL if every reader reads on the device.
} Gathering;

// How far one node has come.
typedef struct {
    Need need;
    bool started;
    int frame;      // The last frame that the node has been through, or -1.
    uint64_t step;  // For a simulation. It may be part of the way to the next frame.
    json_t *ending; // For a monitor that has ended the run: its facts.
    bool is_in_lap; // An output that loops, and is now being written.
    uint8_t *rows;  // If not NULL, an output packs its frame into this device memory, and sends nothing to the writers.
    Gathering gathering;
} NodeState;

struct Run {
    Plan *plan;
    Device *device;
    Store *store;
    const RunOptions *options;
    RunReport *report;
    const RunOwner *owner;
    size_t budget; // For the buffers, in bytes.
    Memory memory;
    Captions captions;
    OutputFiles files;
    NodeState *states; // By node.
    Writer writer;
    Progress progress;
    int frames; // Lowered when a monitor ends the run.

    bool looking_ahead;     // A simulation may be past the end, so the run can neither stop nor be saved.
    bool is_between_strips; // An output has only part of a frame, so a checkpoint waits.
    bool is_out_of_memory;  // A simulation could not go on, but its state is sound.
    bool state_is_aside;
    double began, saved_at;

    // These keep the device's queue short. Work is counted in nanoseconds, by the stages' own estimates.
    double quantum, queued, paced_at;
    int pace_fence;
};

// run.c
// Lays out and allocates the memory, and gives the nodes their first states. Call run_close even after a failure.
bool run_begin(Run *run);
void run_close(Run *run);
// Waits for the device, and sets the error if the device has failed. If the work was stopped by a signal or for lack of
// memory, the states are sound and are saved. Returns whether both the work and the device are good.
bool run_settle(Run *run, bool is_work_good);
// A point at which the run may stop, or save its state. False, with the error set, once the run is cancelled or the
// device has failed.
bool run_may_go_on(Run *run);
// Waits for the writers, and saves the record and the state.
bool run_checkpoint(Run *run);
// Notes that this share of the whole run is done.
void run_progress(Run *run, double share);
void run_start_timer(const Run *run);
void run_stop_timer(const Run *run, Node *node);

// frames.c
bool run_frames(Run *run);
// Whether an output, or a picture that is a root, has yet to be computed in this frame.
bool root_is_due(const Run *run, const Node *node, int frame);
// These two implement FramePasses, with the Run as `context`.
bool run_is_due(void *context, const Node *node, PassKind kind, int frame);
bool run_pass(void *context, PassKind kind, int frame, int strip);
// The number of frames, from the first, that every simulation and every output has been through. The writers must be
// idle.
int run_frames_done(const Run *run);

// lap.c: after the last frame, gives the outputs that loop their frames.
bool run_lap(Run *run);

// nodes.c: does one node's part of a pass.
bool run_node(Run *run, Node *node, int frame);

// additive.c
bool search_run(Run *run, Node *node, int frame);
// Gives an additive picture all its units for the frame, from the store as far as possible.
bool additive_picture_fill(Run *run, Node *node, int frame);
// If store_splits_picture: counts this shard's units of each picture, and sets store->finishes_picture.
bool additive_pictures_share(Run *run, int frame);

// simulation.c
// Gives the simulation a saved state.
bool simulation_load(Run *run, Node *node, FILE *file, uint64_t size, uint64_t step);
// Gives it its first state, in the pass that has computed its input.
bool simulation_start(Run *run, Node *node);
// Copies its state to bytes from malloc, and back.
bool simulation_copy(Run *run, Node *node, char **copy, size_t *size);
bool simulation_load_copy(Run *run, Node *node, const char *copy, size_t size, uint64_t step);
// Steps it to the frame, and gathers its array on the way.
bool simulation_reach(Run *run, Node *node, int frame);
// Adds the row of the frame that the simulation is at.
bool simulation_gather(Run *run, Node *node, int frame);
// The number of frames that it can step between two chances to stop.
int simulation_frames_at_once(const Run *run, const Node *node);

// sharing.c: takes a result from the cache, or computes the result and leaves it there.
typedef bool (*NodeWork)(Run *run, Node *node, int frame);
// Fills a picture's ports.
bool share_picture(Run *run, Node *node, int frame, NodeWork compute);
// Brings a simulation to a frame, as simulation_reach does.
bool share_steps(Run *run, Node *node, int frame);

// monitor.c
// Lets the monitors see every frame up to this one, or up to the frame in which they end the run.
bool monitors_watch(Run *run, int frame);
// After a monitor has seen a frame: ends the run there if the monitor has given facts.
void monitor_take_verdict(Run *run, Node *monitor);

// gather.c
void gather_open(Run *run, const Node *node);
// The first frame after this one whose row is still wanted, or INT32_MAX.
int gather_next(const Gathering *gathering, int frame);
// Reserves up to *count zeroed rows, for `frame` and for each `every`th frame after it, and sets *count. NULL after a
// failure.
void *gather_reserve(Run *run, const Node *node, int frame, int every, int *count);
// Takes back the row that was reserved last, because its values are unfinished.
void gather_discard_last(Run *run, const Node *node);
// Waits for the device, and gives the collected rows to the tables and monitors.
bool gather_drain(Run *run, const Node *node);

// checkpoint.c
// Gives each node that is needed its saved state, and starts the tables that have none.
bool checkpoint_load(Run *run);
// The writers must be idle. If `midway`, the tables' temporary files are part of the checkpoint.
bool checkpoint_save(Run *run, bool midway);
