// A stream is a GPU kernel that runs several synchronous passes with one trip through memory (temporal blocking).
//
// A warp walks down a strip of the lattice, and each lane holds a few neighbouring columns. In every iteration the warp
// loads one more row, and each pass, now called a stage, computes one row, as far behind as its readings require. The
// rows that later stages still need stay in registers. Values come from other columns by shuffles. They come from other
// layers through shared memory, in which case a block has a warp for each of several layers. The margins of a strip and
// of a block (their halos) are computed twice.
//
// A convolution takes each row once, and adds it to the running sums of all the rows that it reaches.
#pragma once

#include "kernels/device/device.h"
#include "kernels/models/job.h"

enum { STREAM_LANES = 32, STREAM_BLOCK_WARPS = 4 };
enum { MOST_STAGES_OF_STREAM = 32, MOST_SIGNALS = MOST_PLANES + 64, MOST_HELD = 1536, NOT_HELD = -1 };

// What can be chosen.
typedef struct {
    int first_pass, passes, steps; // The stages are these passes, `steps` times over.
    int columns;                   // For each lane: 1, 2 or 4.
    int layers;                    // For each block, or 1 if the warps exchange nothing.
    int band_rows;                 // The rows that a warp stores.
} StreamForm;

// A plane as some stage leaves it. The first MOST_PLANES signals are the planes in memory.
typedef struct {
    int lag; // The rows by which it is behind the newest row that is loaded.
    int halos[AXES];
} Signal;

typedef struct {
    int pass, lag;
    int reads[MOST_PLANES]; // The signal of each plane.
    int gives[MOST_FIELDS]; // The signal of each field that it sets.
} StreamStage;

// A value in a register of each lane: that of a signal `age` iterations ago, at a column counted from the lane's first.
typedef struct {
    int signal, dz, column, age;
} Held;

typedef struct {
    const SiteProgram *program;
    const PassFacts *facts;
    StreamForm form;
    StreamStage stages[MOST_STAGES_OF_STREAM];
    Signal signals[MOST_SIGNALS];
    Held held[MOST_HELD];
    int stage_count, signal_count, held_count;
    // For each held value, the one that it was in the iteration before, or NOT_HELD if it is loaded, received or
    // computed.
    int younger[MOST_HELD];
    int last[MOST_PLANES]; // The signal of each plane after all stages.
    int rows_above;        // The rows that a warp loads above its band.
    int halos[AXES];
    int strips, tiles; // Across a row, and through the layers.
    // The signals and ages that pass between layers.
    Held exchanges[MOST_SIGNALS];
    int exchange_count;
    // These are set by stream_estimate.
    int registers, unrolled;
    bool prefetches; // A row is loaded an iteration before it is needed.
    // A bit for each plane whose rows are also asked into the L2 cache several iterations ahead.
    unsigned far_planes;
} Stream;

static inline bool signal_is_computed(int signal) {
    return signal >= MOST_PLANES;
}

// Whether a stream must itself repeat the values at an edge. With a reach of 1, `mirror` is the same as `clamp`.
static inline bool grid_clamps(const SiteGrid *grid) {
    return grid->edges == EDGE_CLAMP || grid->edges == EDGE_MIRROR;
}

static inline bool held_is_own(const Stream *stream, Held held) {
    return held.dz == 0 && held.column >= 0 && held.column < stream->form.columns;
}

// Whether the stream is one stage that convolves, and has loaded all that it reads before an iteration begins.
static inline bool stream_is_one_convolution(const Stream *stream) {
    return stream->stage_count == 1 && stream->prefetches && stream->facts[stream->stages->pass].taps > 0;
}

// Lays out a stream, all but its band_rows. Returns false if there can be none of this form.
bool stream_plan(Stream *stream, const SiteProgram *program, const PassFacts *facts, StreamForm form);
// Returns the value's index, or NOT_HELD.
int stream_find(const Stream *stream, Held held);
// Returns the value that a stage reads for the lane's column `column`.
Held stream_held_at(const Stream *stream, const StreamStage *stage, int plane, int column, const int *offset);
// Returns whether the load of a value from memory is part of a vector load.
bool stream_loads_vector(const Stream *stream, Held held);
// Returns the number of warps, or of blocks if they have several layers.
int64_t stream_units(const Stream *stream);

// stream_choice.c
// Sets the stream's last members, and its band_rows unless the form states them. Returns the estimated cycles of a
// launch, or infinity if the stream is too large.
double stream_estimate(Stream *stream, const Device *device);
// Plans the fastest stream that has the passes and the steps of `form`, and any other members that are not zero.
// Returns its estimate.
double stream_choose(Stream *stream, const SiteProgram *program, const PassFacts *facts, StreamForm form,
                     const Device *device);
// The cycles that a launch takes at the least.
enum { LAUNCH_CYCLES = 5000 };

// ptx_stream.c
// `functions` is the PTX of models.template.cu. Returns NULL if memory runs out. The caller frees the result.
char *stream_ptx(const char *functions, const Stream *stream);
