// What decides how a value of the config is read: the scale, the frame and the seed.
#pragma once

#include "pipeline/config/tree.h"
#include "stages/option.h"

// `samples` is more than 1 where an image is computed to be antialiased.
typedef struct {
    double scale;
    int samples;
} Zoom;

// The frames that a stage's options move over, and what reading them has shown.
typedef struct {
    Pool *pool;
    int frames;
    void *motions;  // A search tree of those that have been read, so that each is checked and sorted once.
    bool moved;     // A value that differs from frame to frame has been read.
    bool stretches; // One of them also depends on the number of frames.
} Timeline;

// One option of a stage, with the value that the config gives it.
typedef struct {
    const Option *option;
    const Value *value;
} Stated;

typedef struct {
    Pool *pool;
    Zoom zoom;
    Timeline *timeline; // NULL where nothing may move.
    int frame;
    uint64_t stage_key, key; // Of random numbers: the stage's, and that of this part of this option.
    Stated pacer;            // What the option is paced by, if the config states that.
    Error *error;
} Reading;

uint64_t stage_random_key(const char *name, uint64_t seed);
// The reading of one of the stage's options, and of one part of a value. Each has random numbers of its own.
Reading reading_of_option(const Reading *reading, const Option *option);
Reading reading_of_part(const Reading *reading, int index);

// A side of `length` pixels at scale 1.
double zoom_side(Zoom zoom, int length);

static inline double zoom_factor(Zoom zoom) {
    return zoom.scale * zoom.samples;
}

// Fails with what the option accepts.
bool reading_refuse(const Reading *reading, const Option *option, const Value *value);
