// The options with which a source of a lattice states its layers and replicas.
#pragma once

#include "stages/stage.h"

typedef struct {
    int64_t depth, replicas, first_replica;
} SliceOptions;

// clang-format off
// `base` is the offset of the SliceOptions within the stage's options.
#define SLICE_OPTIONS(base, replicas_help) \
    {PART(base, SliceOptions, depth, INTEGER), .fallback = "1", RANGE(1, MAX_SIDE), CHOICES("cube"), \
     .flags = OPTION_FIXED | OPTION_DERIVED, .help = "The number of layers. cube is as many as a square canvas has columns"}, \
    {PART(base, SliceOptions, replicas, INTEGER), .fallback = "1", RANGE(1, 1e15), .flags = OPTION_FIXED | OPTION_DERIVED, \
     .help = (replicas_help)}, \
    {PART(base, SliceOptions, first_replica, INTEGER), .fallback = "0", RANGE(0, 1e15), .flags = OPTION_FIXED, \
     .help = "The first one's number. A replica depends on its own number alone"}
// clang-format on

// Gives `type`, which has its size, the layers and the replicas of the options.
bool slices_describe(const Task *task, const SliceOptions *options, BufferType *type);
// Fails if a buffer of all the slices would have too many rows.
bool slices_check_rows(const Task *task, const BufferType *type);
